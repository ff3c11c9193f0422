import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { absolutePath, isWithin, shellQuote } from "../../base/paths.ts";
import type { Artifact, Change } from "../../core/artifact.ts";
import { Draft } from "../../core/draft.ts";
import { ignoredByGit, initRepository } from "../../edit/kit/git.ts";
import type { LoadedSource } from "../../engine/load_sources.ts";
import { Machine, MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { type Doubt, refusalOf } from "../../gate/doubt.ts";
import type { Consent } from "../../gate/mod.ts";
import { USER } from "../../state/state.ts";
import { carryOut } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { askConsent, gateOf, recordNotSecrets } from "../shared/consent.ts";
import { conflictNotices, importContext, previewImport } from "../shared/differences.ts";
import { type Choice, choose } from "./choose.ts";
import { addDotfile, addNewFiles, type DotfileOptions } from "./dotfiles.ts";
import { artifactsAt, carryEditsBack } from "./hand_edit.ts";
import { type LocalChange, LocalChanges } from "./local_changes.ts";
import { ImportScan, selectsProfile } from "./scan.ts";
import { importSetup } from "./setup.ts";

export interface PathOptions extends DotfileOptions {
  paths: readonly string[];
  consent?: Consent;
}

export interface Installed {
  artifacts: readonly Artifact[];
  sources: readonly LoadedSource[];
}

/** A folder that holds something installed is not added whole, and nobody should think that the rest of it was. */
function passedOver({ disk }: MachineDraft, folder: string, taken: readonly string[]): Notice[] {
  const real = taken.map((path) => disk.real(path));
  const rest = (disk.typeOf(folder) === "folder" ? disk.list(folder) : []).filter((name) => {
    const path = disk.real(`${folder}/${name}`);
    return name !== ".git" && !real.some((each) => isWithin(path, each) || isWithin(each, path));
  });
  const message = `holds installed files, so these were not added: ${rest.join(", ")}. Import them by name.`;
  return rest.length > 0 ? [{ level: "warning", path: folder, message }] : [];
}

/** Carries a hand edit back to the kit if a path is installed, and else adds it to the kit as a dotfile. */
function importPaths(
  machine: MachineDraft,
  { artifacts: installed, sources }: Installed,
  options: PathOptions,
): Edit & { doubts: Doubt[] } {
  const gate = gateOf(machine, options.kit, options.consent);
  const scan = new ImportScan(machine, gate, options.force);
  const { home, cwd } = machine.context;
  const paths = [...new Set(options.paths.map((typed) => absolutePath(typed, home, cwd)))];
  const added: string[] = [];
  const checks: Edit["verifyPlan"][] = [];
  const notices = paths.flatMap((path): Notice[] => {
    const ours = artifactsAt(machine, installed, path);
    if (ours.length === 0) {
      added.push(path);
      return addDotfile(scan, path, options);
    }
    const check = carryEditsBack(scan, ours, path, sources);
    const fresh = addNewFiles(scan, installed, path);
    checks.push(check);
    added.push(...fresh);
    const withheld = gate.withheld.map((doubt) => doubt.path);
    const rest = passedOver(machine, path, [...ours.map((artifact) => artifact.path), ...fresh, ...withheld]);
    if (check || fresh.length > 0 || rest.length > 0 || withheld.length > 0) return rest;
    const message = ours.some(({ kind }) => kind === "entry")
      ? "its entries come from the manifest, so change them there"
      : "has no hand edit to carry back";
    return [{ level: "warning", path, message }];
  });
  for (
    const { id, ref } of sources.filter(({ ref: { added, patches } }) =>
      added && patches && machine.changes.some(({ path }) => isWithin(patches, path))
    )
  ) {
    const message = `${id} is recorded on this machine only. \`kitbag add ${
      shellQuote(ref.entry.from)
    } --save\` takes it, and so the patch, to the others.`;
    notices.push({ level: "info", message });
  }
  recordNotSecrets(machine, gate.kit, gate.settled.flatMap(({ texts = [] }) => texts));
  return {
    scopes: [USER],
    notices: [...scan.allNotices(), ...notices],
    doubts: gate.withheld,
    verify() {
      const isCopy = ({ path }: Change): boolean =>
        ["files", "native"].some((top) => isWithin(`${gate.kit}/${top}`, path));
      const isAnyTaken = checks.some(Boolean) || machine.changes.some(isCopy);
      if (gate.withheld.length > 0 && !isAnyTaken) throw refusalOf(gate.withheld, "nothing was imported");
    },
    adopts: ({ path }) => added.some((each) => isWithin(each, path)),
    verifyPlan: (report) => checks.forEach((check) => check?.(report)),
  };
}

async function installedArtifacts({ context }: Call): Promise<Installed> {
  const machine = new Machine(new Disk(), context);
  const scopes = machine.coveredScopes({}).map((scope) => new ResolvedScope(machine, scope));
  const artifacts = (await Promise.all(scopes.map((resolved) => resolved.artifacts()))).flat();
  return { artifacts, sources: scopes.flatMap(({ sources }) => sources.all()) };
}

/** Takes this machine's changes into the kit, and installs the kit. What is not chosen stays on this machine as it is. */
export async function importChanges(
  call: Call,
  consent: Consent,
  chooses?: Choice,
): Promise<Result & { found: LocalChange[] }> {
  let changes = new LocalChanges();
  const result = await carryOut(call, {
    // Here --force is about originals. It must not also replace hand edits, which are what an import is there to keep.
    force: false,
    keepsRemovals: true,
    edit: (machine) => importSetup(machine, { ...call.flags, consent, changes: changes = new LocalChanges(chooses) }),
  });
  const found = changes.found;
  const localChanges = found.map((change) => ({ ...change, taken: !change.conflict && changes.chooses(change) }));
  return { ...result, found, data: { localChanges } };
}

async function importChosen(call: Call): Promise<Result> {
  const consent = await askConsent(call, () => previewImport(call.context, call.flags).doubts);
  const { found, ...result } = await importChanges(call, consent, await choose(call, consent));
  return { ...result, notices: [...result.notices ?? [], ...conflictNotices(found)] };
}

async function importNamed(call: Call): Promise<Result> {
  const { flags, args: paths, context } = call;
  const installed = await installedArtifacts(call);
  // To name a path is a yes to it.
  const edit = (machine: MachineDraft, consent?: Consent): Edit & { doubts: Doubt[] } =>
    importPaths(machine, installed, { ...flags, paths, consent: { ...consent, yes: true } });
  const preview = (): Doubt[] => edit(new MachineDraft(new Draft(new Disk(), context.kitbagHome), context)).doubts;
  const consent = await askConsent(call, preview);
  return await carryOut(call, { force: false, edit: (machine) => edit(machine, consent) });
}

async function importInto(call: Call): Promise<Result> {
  const { flags, args, context } = call;
  const result = args.length > 0 ? await importNamed(call) : await importChosen(call);
  const isForceSpent = args.length > 0 || flags.force;
  result.failures = result.failures?.map((failure) =>
    isForceSpent && failure.cause === "in-the-way"
      ? failure.with({ remedy: failure.remedies.filter(({ flags }) => !flags) })
      : failure
  );
  if (flags.dryRun) return result;
  const { changes = [], notices = [] } = result;
  const started = await initRepository(context, changes);
  return {
    ...result,
    notices: [...notices, ...started, ...await ignoredByGit(new Machine(new Disk(), context), changes)],
  };
}

export async function run(call: Call): Promise<Result> {
  const { context, args, flags } = call;
  if (args.length === 0 && flags.project) return await (await import("./project/mod.ts")).importProject(call);
  if (flags.agent) throw new KitbagError(Exit.usage, "-a goes with -p and no PATH", { remedy: "Leave it out." });
  if (args.length === 0 && flags.profile !== undefined) {
    const remedy = "`kitbag import` alone takes in every profile, each under its own name.";
    throw new KitbagError(Exit.usage, "--profile goes with a PATH", { remedy });
  }
  if (args.length > 0 && flags.only) {
    throw new KitbagError(Exit.usage, "--only goes with no PATH", { remedy: "Give one or the other." });
  }
  if (args.length > 0 || !selectsProfile(new Disk(), context)) return await importInto(call);
  const path = context.env.CLAUDE_CONFIG_DIR;
  const result = await importInto({ ...call, context: importContext(context) });
  const message = "is read as the profile of its name, beside ~/.claude. " +
    "Unset CLAUDE_CONFIG_DIR before `kitbag install`, which would move the default profile there.";
  return { ...result, notices: [...result.notices ?? [], { level: "warning", path, message } satisfies Notice] };
}
