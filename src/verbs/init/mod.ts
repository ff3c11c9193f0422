import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse, orElseLater, withFlags } from "../../base/errors.ts";
import { commaList } from "../../base/lists.ts";
import { normalize, resolve } from "../../base/path.ts";
import { isCredential } from "../../base/secrets.ts";
import { firstFew, unknownName } from "../../base/words.ts";
import { makeScratch, removeIfPresent } from "../../base/write.ts";
import { locate } from "../../edit/add/mod.ts";
import { followForLater, install } from "../../edit/install.ts";
import { cloneKit, initRepository, isCloneOf } from "../../edit/kit/git.ts";
import { hasKit, isKit, newKitFolder, startKit } from "../../edit/kit/new_kit.ts";
import { rootWithoutKit } from "../../edit/kit/project_kit.ts";
import { commandLine } from "../../engine/commands.ts";
import { converge } from "../../engine/converge.ts";
import { isForHere } from "../../engine/installs.ts";
import { Machine, type MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import type { ResolvedScope } from "../../engine/resolve.ts";
import { profileNames } from "../../kit/kit.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { isGitUrl, shorthandUrl } from "../../sources/location.ts";
import { loadConfig } from "../../state/config.ts";
import { recordedProfiles } from "../../state/state.ts";
import { changeLabels } from "../../take/local_change.ts";
import { askWhatIsOpen, canAsk, carryOut, requestOf, showProgress } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { conflictNotices } from "../shared/conflicts.ts";
import { offered } from "../shared/remedies.ts";
import { badValue } from "../shared/values.ts";

export interface InitOptions {
  kit: string;
  apply?: boolean;
  /** The profile that gets the installers that have one slot. */
  profile?: string;
  force?: boolean;
}

function installEveryProfile(machine: MachineDraft, { kit, profile, force }: InitOptions): Edit[] {
  const names = profileNames(machine.disk, kit);
  if (profile !== undefined && !names.includes(profile)) throw unknownName("profile", profile, names);
  const first = profile ?? DEFAULT_PROFILE;
  // A profile with nothing of its own to install is there to be extended.
  const installable = [...names.filter((name) => name === first), ...names.filter((name) => name !== first)].filter(
    (name) => {
      const { installers, files } = machine.profile(kit, name);
      return installers?.length || (files && !names.some((other) => machine.profile(kit, other).extends === name));
    },
  );
  if (installable.length === 0) {
    const remedy = `Name some, as in \`kitbag install claude codex --kit ${kit}\`.`;
    throw new KitbagError(Exit.refused, `no profile of ${kit} lists installers`, { remedy });
  }
  return installable.map((name) =>
    name === profile || isForHere(machine, USER, machine.profile(kit, name))
      ? install(machine, { installers: [], kit, profile: name, force: force && name === first })
      : followForLater(machine, kit, machine.profile(kit, name))
  );
}

/** Checks each profile's install. An empty one fails only if all are empty. */
function verifyAll(edits: readonly Edit[], resolved: ResolvedScope): void {
  const empty = edits.flatMap((edit) =>
    orElse(() => edit.verify?.(resolved), (error) => {
      if (error.cause !== "nothing-to-install") throw error;
      return error;
    }) ?? []
  );
  if (empty[0] && empty.length === edits.length) throw empty[0];
}

export function init(machine: MachineDraft, options: InitOptions): Edit {
  const { kit, apply } = options;
  if (!hasKit(machine.disk, kit)) startKit(machine, kit, true);
  machine.config.kit = kit;
  const edits = apply ? installEveryProfile(machine, options) : [];
  return {
    scopes: [USER],
    notices: edits.flatMap(({ notices = [] }) => notices),
    announces: () => edits.length > 0,
    // What this machine has of its own stays, and is merged with the kit afterwards.
    taken: options.force ? undefined : () => undefined,
    verify: (resolved) => verifyAll(edits, resolved),
  };
}

function initAt(call: Call, kit: string, apply: boolean | undefined, dryRun = call.flags.dryRun): Promise<Result> {
  return carryOut(call, { global: true, dryRun, edit: (machine) => init(machine, { ...call.flags, kit, apply }) });
}

/** Installs a kit. What this machine has too is taken on if it is equal, merged where that can be, and else asked about. */
async function meetKit(call: Call, kit: string): Promise<Result> {
  const edit = (machine: MachineDraft): Edit => init(machine, { ...call.flags, kit, apply: true });
  const request = requestOf(call, { global: true, edit });
  const { holdsOutput } = await import("../../take/homes.ts");
  const dropsOld = call.flags.force || holdsOutput(new Machine(new Disk(), call.context));
  const installed = await converge(call.context, request);
  const hasOwn = installed.transaction !== undefined && new Machine(new Disk(), call.context).intent(USER).metKitAt;
  if (!hasOwn) return await askWhatIsOpen(call, request, installed);

  const { takeChanges } = await import("../shared/taking.ts");
  const merged = await takeChanges(call, {
    kit,
    dropsOld,
    chooses: ({ action, isNewFile }) => action === "changed" && !isNewFile && !call.flags.force,
  });
  const { offers, written } = merged.take;
  const rest = changeLabels(offers.filter((offer) => !offer.conflict && !written.includes(offer)));
  const say = (names: readonly string[], what: string): Notice[] =>
    names.length > 0
      ? [{
        level: "info",
        message: `${what}: ${firstFew(names, 4)}. \`kitbag diff\` shows that, and \`kitbag push\` shares it.`,
      }]
      : [];
  return {
    ...installed,
    changes: [...installed.changes, ...merged.changes ?? []],
    failures: [...installed.failures, ...merged.failures ?? []],
    notices: [
      ...installed.notices.filter(({ level }) => level !== "edited"),
      ...conflictNotices(offers),
      ...say([...new Set(written.map(({ name }) => name))], "merged with the kit's"),
      ...say(rest, "only this machine has"),
    ],
  };
}

/** A clone is not trusted until its owner says so: without `--apply`, what it would install is only shown. */
async function fromClone(call: Call, kit: string): Promise<Result> {
  if (!isKit(new Disk(), kit)) {
    const { from } = call.flags;
    const remedy = [
      "Push a kit to it first, from where `kitbag init` made one.",
      withFlags("If the kit is in a folder of the repository, name that with --from SUBDIR.", "from"),
    ];
    throw new KitbagError(Exit.refused, `${call.args[0]} holds no kit${from ? ` in ${from}` : ""}`, { remedy });
  }
  if (call.flags.apply) return await meetKit(call, kit);
  const recorded = await initAt(call, kit, false);
  const { changes, notices = [], failures = [] } = await initAt(call, kit, true, true);
  const foreseen = failures.map(({ located, remedies }): Notice => (
    { level: "warning", message: [located, ...offered(remedies, call.verb)].join("\n") }
  ));
  const command = call.command.replace(/ (?:-n|--dry-?run)(?= |$)/g, "");
  const next = {
    level: "info",
    message: `that is what the kit would install. \`kitbag ${command} --apply\` installs it.`,
  } as const;
  return {
    changes,
    notices: [...notices, ...foreseen, next],
    failures: recorded.failures,
    transaction: recorded.transaction,
    isPreview: true,
    previewEnding: call.flags.dryRun ? undefined : `The kit is in ${kit}, and nothing was installed.`,
  };
}

/** A second kit would take the first one's place. One such as an organisation's goes beside it, as a source. */
function refuseSecondKit({ context, flags, args: [typed = ""] }: Call): void {
  const { disk, state } = new Machine(new Disk(), context);
  const own = (state.scopes[USER] ? recordedProfiles(state.scopes[USER]) : []).find(({ kit }) =>
    kit !== BUILTIN && isKit(disk, kit)
  );
  if (!own || flags.kit !== undefined) return;
  const add = commandLine(
    ["add", typed, ...flags.from ? ["--from", flags.from] : [], "--rule", "--save"],
    USER,
    own.profile,
  );
  throw new KitbagError(Exit.conflict, `is your kit already, and ${typed} would take its place`, {
    path: own.kit,
    remedy: [
      `To have both, make that one a source of yours: \`${add}\``,
      "To give yours up for it, run `kitbag uninstall --all` first, and name a new folder with --kit DIR.",
    ],
  });
}

async function initProject(call: Call): Promise<Result> {
  const { args, flags } = call;
  if (args.length > 0 || (flags.kit ?? flags.from ?? flags.profile) !== undefined) {
    const remedy = "Run `kitbag init -p`, then `kitbag add SOURCE -p --save` for what it should take in.";
    throw new KitbagError(Exit.usage, "a project's kit starts empty, in .agents/kit", { remedy });
  }
  const next = "`kitbag new rule NAME -p` starts a rule, and `kitbag add SOURCE -p --save` takes in a source.";
  const { listOwnFiles } = await import("../../take/project/mod.ts");
  return await carryOut(call, {
    agreesToProject: true,
    edit(machine) {
      rootWithoutKit(machine);
      return {
        ...listOwnFiles(machine, { agents: commaList(flags.agent), startsEmpty: true }),
        notices: [{ level: "info", message: next }],
      };
    },
  });
}

export async function run(call: Call): Promise<Result> {
  const { context, flags, args: [typed] } = call;
  if (flags.project) return await initProject(call);
  if (flags.agent) {
    throw new KitbagError(Exit.usage, "-a goes with -p", { remedy: "Your own kit names its agents in its profiles." });
  }
  if (flags.kit === BUILTIN) {
    const remedy = "`kitbag init` copies it to ~/.config/kitbag, or to the folder that --kit names.";
    throw new KitbagError(Exit.usage, "the starter kit cannot become your own", { remedy });
  }
  const disk = new Disk();
  const address = typed === undefined || isCredential(typed) ? undefined : locate({ disk, context }, typed);
  const subfolder = normalize(flags.from ?? address?.subdir ?? ".");
  if (flags.from !== undefined && typed === undefined) {
    const remedy = "For a kit that is on this machine already, give its folder with --kit DIR.";
    throw new KitbagError(Exit.usage, "--from goes with a GIT-URL", { remedy });
  }
  if (/^(?:\/|\.\.(?:\/|$))/.test(subfolder)) throw badValue("--from", subfolder, "a folder inside the repository");
  const recorded = typed === undefined ? loadConfig(disk, context).kit : undefined;
  const kit = newKitFolder(context, flags.kit ?? (recorded === BUILTIN ? undefined : recorded));
  if (typed === undefined) {
    const isGuided = canAsk(call) && !flags.apply && !flags.dryRun && !hasKit(disk, kit);
    const result = isGuided
      ? await (await import("./guided.ts")).guidedInit(call, kit)
      : flags.apply && hasKit(disk, kit)
      ? await meetKit(call, kit)
      : await initAt(call, kit, flags.apply);
    return {
      ...result,
      notices: [...result.notices ?? [], ...flags.dryRun ? [] : await initRepository(context, result.changes ?? [])],
    };
  }
  if (isGitUrl(typed) && isCredential(typed)) {
    const remedy = "Take it out, and let git ask for it or use a credential helper.";
    throw new KitbagError(Exit.refused, "the URL holds a credential, which git would store in the kit", { remedy });
  }
  const from = address?.from ?? typed;
  const url = shorthandUrl(from) ?? from;
  const isClone = await orElseLater(isCloneOf(context, kit, url), (error) => {
    refuseSecondKit(call);
    throw error;
  });
  if (!isClone) refuseSecondKit(call);
  if (isClone) return await fromClone(call, resolve(kit, subfolder));
  const scratch = flags.dryRun ? makeScratch() : undefined;
  const folder = scratch ? `${scratch}/kit` : kit;
  try {
    showProgress(call)?.([url]);
    const notices = await cloneKit(context, url, folder, canAsk(call), address?.pin);
    // A clone of the wrong repository would be in the way of the right one.
    if (!isKit(new Disk(), resolve(folder, subfolder))) removeIfPresent(new Disk().real(folder));
    const result = await fromClone(call, resolve(folder, subfolder));
    return { ...result, notices: [...notices, ...result.notices ?? []] };
  } finally {
    if (scratch) removeIfPresent(scratch);
  }
}
