// Which new revisions wait for a person, and what the others bring.
import { isSourceOwner, sourceOwner } from "../../installers/owners.ts";
import { type Notice, orElse } from "../base/errors.ts";
import { counted, firstFew } from "../base/words.ts";
import { receiptsIn } from "../core/receipts.ts";
import { GITHUB, repositoryId } from "../sources/location.ts";
import { POWER_KINDS } from "../sources/power_kinds.ts";
import type { Power } from "../sources/powers.ts";
import { select } from "../sources/select.ts";
import { readLock } from "../state/project_lock.ts";
import { addLine, commandLine } from "./commands.ts";
import type { NewRevision } from "./fetcher.ts";
import { type LoadedSource, SourceLoader } from "./load_sources.ts";
import type { Held, ScopeRun, Update } from "./request.ts";
import type { ResolvedScope } from "./resolve.ts";
import { addedKey, addedRef, type SourceRef } from "./source_refs.ts";
// A run with no new revision reads no review.
import defer * as review from "./review.ts";

export function rangeOf({ ref: { location }, from = "", to }: NewRevision): string {
  const range = `${from.slice(0, 7)}..${to.slice(0, 7)}`;
  return location.type === "git" && location.url.startsWith(`https://${GITHUB}/`)
    ? `https://${GITHUB}/${repositoryId(location.url)}/compare/${range}`
    : range;
}

/** A pull may have moved the lock since this machine last installed. */
function lockedRevision(
  { disk }: ScopeRun["machine"],
  root: string,
  { id, key = "" }: SourceRef,
): Record<string, string> {
  const commit = readLock(disk, root)?.kit?.sources[id]?.commit;
  return commit ? { [key]: commit } : {};
}

/** Reads a source apart from the plan, as it is at one revision. */
function loadedAt(
  { machine, scope, recorded, fetcher }: ScopeRun,
  ref: SourceRef,
  revision?: string,
): LoadedSource | undefined {
  const revisions = {
    ...recorded.revisions,
    ...ref.isLocked && lockedRevision(machine, scope, ref),
    ...revision && { [ref.key ?? ""]: revision },
  };
  const context = { root: machine.contextAt(scope).root, sourceNotices: [] };
  return orElse(() => new SourceLoader(machine, { ...recorded, revisions }, fetcher.store, context).load(ref));
}

/** The source as it was installed before this run, if it was. */
function installed(run: ScopeRun, ref: SourceRef): LoadedSource | undefined {
  const old = ref.added && run.recorded.sources[addedKey(ref.entry, ref.profile)];
  const before = old ? { ...addedRef(old, run.scope), patches: ref.patches } : ref.added ? undefined : ref;
  // A new entry of a manifest has no revision yet, and so cannot be read.
  return before &&
    loadedAt(
      run,
      run.edit?.requires?.(ref) && !old
        ? { ...before, entry: { ...before.entry, hooks: false, whole: false, mcp: undefined } }
        : before,
    );
}

function updateOf(
  { request }: ScopeRun,
  { ref, from = "", to }: NewRevision,
  source?: LoadedSource,
  before?: LoadedSource,
): Update {
  return {
    source: ref.id,
    from,
    to,
    ...!request.unattended && source && before && { items: review.itemChanges(source, before) },
    ...request.showsText && source && before && { diffs: review.textChanges(source, before) },
  };
}

/**
 * Returns the revisions that wait for a yes: each of a source that is under review or was refused before, and each with
 * a new power. Only a person who cannot be asked, and so is shown the powers as they land, gets those at once.
 */
export function heldUpdates(run: ScopeRun, revisions: readonly NewRevision[]): Held[] {
  const { request, edit, fetcher, machine } = run;
  return revisions.flatMap((revision) => {
    const { ref, key, from, to } = revision;
    if (request.approved?.has(key + to) || request.agreesToUpdates) return [];
    // A new source is shown by the run that installs it, and a project's kit has its own consent.
    const isUnseenSource = request.unattended && !edit && !ref.isLocked;
    if (from === undefined && !isUnseenSource) return [];
    const mustWait = ref.entry.review || fetcher.store.record(machine.disk, key).held !== undefined;
    const waitsForPowers = (request.canAsk || request.unattended) && !edit?.requires?.(ref);
    if (!mustWait && !waitsForPowers) return [];
    const source = loadedAt(run, ref, to);
    // One that cannot be read is refused by the plan, which says why.
    if (!source) return [];
    const before = installed(run, ref);
    const powers = review.newPowers(source, before);
    if (!mustWait && powers.length === 0) return [];
    return { ...updateOf(run, revision, source, before), revision, powers };
  });
}

export function heldNotice({ source, revision, powers }: Held, scope: string): Notice {
  const command = commandLine(["update", source], scope);
  const subject = revision.from === undefined ? `the new source ${source}` : `an update of ${source}`;
  const range = revision.from === undefined ? "" : ` (${rangeOf(revision)})`;
  const kinds = POWER_KINDS.filter((kind) => powers.some((power) => power.kind === kind));
  const brings = powers.length > 0 ? `, with ${counted(powers.length, "new power")}: ${kinds.join(", ")}` : "";
  const message = `${subject} waits for your yes${range}${brings}. ` +
    `Read it with \`${command} --dry-run --verbose\`, then run \`${command}\`, with -y where it cannot ask.`;
  return { level: "waiting", cause: "held-update", message };
}

/** What the sources that this run adds or moves can newly do. */
export function reviewOf(
  run: ScopeRun,
  resolved: ResolvedScope,
  moved: readonly NewRevision[],
): { powers: Power[]; updates: Update[] } {
  if (run.request.unattended) return { powers: [], updates: [] };
  const reviews = resolved.sources.all().filter(({ ref }) => !ref.kit).flatMap((source) => {
    const revision = moved.find(({ key }) => key === source.ref.key);
    if (!revision && !run.edit?.requires?.(source.ref)) return [];
    const before = installed(run, source.ref);
    const isUpdate = revision?.from !== undefined;
    return {
      // The plan names each item that the user has just asked for.
      powers: review.newPowers(source, before).filter(({ kind }) => kind !== "new item" || isUpdate),
      updates: revision?.from ? [updateOf(run, revision, source, before)] : [],
    };
  });
  return {
    powers: [...reviews.flatMap(({ powers }) => powers), ...resolved.context.powers],
    updates: reviews.flatMap(({ updates }) => updates),
  };
}

/** Installed items that their plugin's manifest does not list. They go only when a person is there to be told. */
export function unlistedLosses(
  { draft, scope, request }: ScopeRun,
  resolved: ResolvedScope,
): { frozen: string[]; notices: Notice[] } {
  const losses = resolved.sources.all().filter(({ ref: { entry }, discovery }) =>
    discovery.unlisted.length > 0 && !entry.unlisted && !entry.only
  ).flatMap(({ id, ref, discovery, items }) => {
    const labels = new Set(
      receiptsIn(draft, scope).filter(({ owners }) => owners?.some((owner) => isSourceOwner(owner, id))).map((
        { label },
      ) => label),
    );
    const lost = select(discovery.unlisted, ref.entry, true).items.filter(({ kind, name }) =>
      labels.has(`${kind} ${name}`) && !items.some((item) => item.kind === kind && item.name === name)
    );
    if (lost.length === 0) return [];
    const command = `\`${addLine(ref, scope, "--unlisted", ...ref.added ? [] : ["--save"])}\``;
    const message =
      `Claude Code would not load ${counted(lost.length, "installed item")} of ${id} (${
        firstFew(lost.map(({ name }) => name), 5)
      }), ` +
      (request.unattended
        ? `so the next \`kitbag sync\` removes them. ${command} keeps them.`
        : `so they go. ${command} brings them back.`);
    return {
      id,
      notice: { level: request.unattended ? "waiting" : "warning", cause: "held-update", message } satisfies Notice,
    };
  });
  return {
    frozen: request.unattended
      ? losses.flatMap(({ id }) => [...resolved.agentSources.keys()].map((slot) => sourceOwner(slot, id)))
      : [],
    notices: losses.map(({ notice }) => notice),
  };
}
