// `import -p`: what it says of who gets what, and of the paths that it removed.
import type { OwnFile } from "../../agents/repository/own_file.ts";
import { reachOf } from "../../agents/repository/reach.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { ignoredOf, readGit } from "../../base/git.ts";
import { commaList } from "../../base/lists.ts";
import { relative } from "../../base/path.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { counted, firstFew } from "../../base/words.ts";
import { type Change, REGENERATED } from "../../core/artifact.ts";
import { Draft } from "../../core/draft.ts";
import { followProject, hasProjectKit } from "../../edit/project.ts";
import { converge } from "../../engine/converge.ts";
import { MachineDraft } from "../../engine/machine.ts";
import { namesOf } from "../../engine/naming.ts";
import type { Edit } from "../../engine/request.ts";
import { doubtNotices } from "../../gate/doubt.ts";
import type { Consent } from "../../gate/mod.ts";
import { countedKind } from "../../sources/kinds.ts";
import { lockPath } from "../../state/project_lock.ts";
import { type Take, take } from "../../take/mod.ts";
import { withoutEditsOf } from "../../take/offer.ts";
import { type Listing, listOwnFiles } from "../../take/project/mod.ts";
import { canAsk, requestOf } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { conflictsIn } from "../shared/conflicts.ts";
import { askConsent } from "../shared/consent.ts";

function countsOf(files: readonly Pick<OwnFile, "kind">[]): string {
  return [...Map.groupBy(files, ({ kind }) => kind)]
    .map(([kind, { length }]) => kind === "server" ? counted(length, "MCP server") : countedKind(length, kind)).join(
      ", ",
    );
}

/** Returns, for each of the team's agents, what it has of the repository's own files, what it gains, and what it lacks. */
function audienceLines({ audience, gains }: Listing): string[] {
  const { team, files, context } = audience;
  const width = Math.max(...team.map(({ id }) => id.length));
  const rows = team.map((agent) => {
    const nameOf = (file: Pick<OwnFile, "name"> | OwnFile): string =>
      "key" in file && reachOf(agent, file, context) === "at the root"
        ? `${file.name} (when started below the root)`
        : file.name;
    const gained = gains.flatMap((gain) => gain.agent === agent ? gain.file : []);
    const had = files.filter((file) => audience.gets(agent, file) && !gained.includes(file));
    const lacking = files.filter((file) => audience.lacks(agent, file));
    const barred = files.filter((file) => !audience.has(agent, file) && !lacking.includes(file));
    const named = (word: string, of: readonly Pick<OwnFile, "kind" | "name">[]): string[] =>
      of.length > 0 ? [`${word} ${countsOf(of)}: ${firstFew(of.map(nameOf), 3)}`] : [];
    const lines = [
      `has ${countsOf(had) || "none of them"}`,
      ...named("gains", gained),
      ...named("lacks", lacking),
      ...named("cannot use", barred),
    ];
    return {
      agent,
      lacking,
      lines: lines.map((line, index) => `  ${(index === 0 ? agent.id : "").padEnd(width)}  ${line}`),
    };
  });
  const { agent, lacking: [example] = [] } = rows.find(({ lacking }) => lacking.length > 0) ?? {};
  const hint = agent && example &&
    `\`kitbag import -p -a ${agent.id}\` gives it the rest, and \`kitbag link ${
      shellQuote(example.name)
    } -a ${agent.id} -p\` one.`;
  if (files.length + gains.length === 0) return [];
  return [
    "Of the repository's own files, which stay where they are:",
    ...rows.flatMap(({ lines }) => lines),
    ...hint ? [hint] : [],
  ];
}

/** Names each file of the repository that still mentions a path which this run removes. */
function danglingNotices({ context: { env } }: Call, root: string, changes: readonly Change[]): Notice[] {
  const isRemade = (path: string): boolean => changes.some((each) => each.action !== "remove" && each.path === path);
  const gone = changes.filter(({ action, path, kind }) =>
    action === "remove" && kind !== "entry" && isWithin(root, path) && !isRemade(path)
  )
    .map(({ path }) => relative(root, path));
  const words = [...new Set(gone.map((name) => name.replace(/(?<=\.(?:ruler|rulesync)\/(?:\w+\/)?)(?!\w+\/).*/s, "")))];
  if (words.length === 0) return [];
  const args = ["grep", "-z", "-I", "-l", "-F", "--untracked", ...words.flatMap((word) => ["-e", word])];
  const names = decodeLossily(readGit(new Disk(), args, { env, cwd: root })).split("\0")
    .filter((name) =>
      name !== "" && `${root}/${name}` !== lockPath(root) && !gone.some((each) => isWithin(each, name))
    );
  return names.length > 0
    ? [{ level: "warning", message: `these still name a path that is removed: ${names.join(", ")}` }]
    : [];
}

/** Returns the plan without its diffs, which git shows. What is removed and made again is one update. */
function brief(changes: readonly Change[]): Change[] {
  const pathsOf = (of: Change["action"]): Set<string> =>
    new Set(changes.flatMap(({ action, path }) => action === of ? path : []));
  const remade = pathsOf("remove").intersection(pathsOf("create"));
  return changes.filter(({ action, path, label }) =>
    !(label === REGENERATED && (action !== "remove" || remade.has(path)))
  )
    .map((change) => ({
      ...change,
      diff: undefined,
      ...change.action === "create" && remade.has(change.path) && { action: "update" },
    }));
}

function ignoredNotices({ context: { env } }: Call, root: string, changes: readonly Change[]): Notice[] {
  const made = changes.filter(({ action, path }) => action !== "remove" && isWithin(root, path)).map(({ path }) =>
    path
  );
  const ignored = [...ignoredOf(new Disk(), { env, cwd: root }, made).intersection(new Set(made))];
  const names = new Set(ignored.map((path) => relative(root, path).split("/").slice(0, 2).join("/")));
  const message = `git ignores ${[...names].join(", ")}. ` +
    "Teammates get such output only from `kitbag install`, and the kit and lock must be committed.";
  return names.size > 0 ? [{ level: "warning", message }] : [];
}

/** A project's kit is not pushed by kitbag, so `push --mine` settles nothing there. */
function withoutPush(error: KitbagError): KitbagError {
  const remedy = "Its source has another edit. `kitbag edit NAME -p` opens that, to add yours by hand. " +
    "Then `kitbag sync -p --force` replaces this copy, with a backup.";
  return error.exit === Exit.conflict ? error.with({ remedy }) : error;
}

/** Throws if the kit, as it is before this run, brings something that nobody here has said yes to. */
async function requireAgreed(call: Call): Promise<void> {
  const edit = (machine: MachineDraft): Edit => followProject(machine, false);
  const { needsYes } = await converge(call.context, requestOf(call, { project: true, dryRun: true, edit }));
  if (!needsYes) return;
  const remedy = "`kitbag install` shows it and asks. Or give -y.";
  throw new KitbagError(Exit.usage, "this project's kit brings something that needs your yes", { remedy });
}

/** `paths` are the only edits to take, if there are any. */
export async function importProject(call: Call, paths: readonly string[]): Promise<Result> {
  const { context, flags } = call;
  const only = paths.length > 0 ? paths : namesOf(flags.only, context);
  let listing: Listing | undefined;
  let took: Take | undefined;
  async function takeAll(machine: MachineDraft, consent?: Consent): Promise<Listing> {
    if (hasProjectKit(machine)) {
      followProject(machine, false);
      took = await take(machine, { project: machine.projectRoot(), only, paths, consent });
    }
    listing = listOwnFiles(machine, { agents: commaList(flags.agent), consent });
    return { ...listing, taken: took?.taken, doubts: [...took?.withheld ?? [], ...listing.doubts] };
  }

  const fresh = (): MachineDraft => new MachineDraft(new Draft(new Disk(), context.kitbagHome), context);
  const root = fresh().editedScope({ project: true });
  const unasked = canAsk(call) ? (await takeAll(fresh())).doubts : [];
  const consent = await askConsent(call, () => unasked);
  // A kit that came with a clone needs its yes as it does for `install`. The run that starts one is that yes.
  const agreesToProject = flags.yes || flags.dryRun || !hasProjectKit(fresh());
  if (!agreesToProject) await requireAgreed(call);
  const outcome = await converge(context, {
    ...requestOf(call, { project: true, agreesToProject: true }),
    take: (machine) => takeAll(machine, consent),
  });
  const { changes, failures } = outcome;
  if (failures.length > 0 && changes.length === 0 || !listing) return outcome;
  const lines = audienceLines(listing);
  return {
    ...outcome,
    // The repository could do all that its own files can before. Only a translation may add to that.
    powers: outcome.powers?.filter(({ kind }) => kind === "lost limits"),
    changes: flags.verbose || flags.json ? changes : brief(changes),
    failures: [...failures, ...conflictsIn(took?.offers ?? []).map(withoutPush)],
    notices: [
      ...doubtNotices([...took?.withheld ?? [], ...listing.doubts]),
      ...withoutEditsOf(took?.all ?? [], outcome.notices, new Disk()),
      ...danglingNotices(call, root, changes),
      ...ignoredNotices(call, root, changes),
    ],
    lines: (paint) => lines.map((line) => paint(undefined, line)),
  };
}
