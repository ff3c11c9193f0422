import { isSourceOwner, sourceOwner } from "../../installers/owners.ts";
import { Exit, KitbagError, type Notice, orElse, orElseLater } from "../base/errors.ts";
import { sharedGitFolder, workTreeOf } from "../base/git_folder.ts";
import { sameJson } from "../base/json.ts";
import type { Artifact, Change, Report } from "../core/artifact.ts";
import { isOwn } from "../core/origin.ts";
import { returnOriginals } from "../core/originals.ts";
import { planScope } from "../core/plan/mod.ts";
import type { ScopeOptions, ScopeReport } from "../core/plan/options.ts";
import { receiptsIn } from "../core/receipts.ts";
import { USER } from "../kit/names.ts";
import { emptyIntent, followsOwnKit, type ScopeIntent } from "../state/state.ts";
import type { Fetcher, NewRevision } from "./fetcher.ts";
import type { MachineDraft } from "./machine.ts";
import { isNamed, nameableOf } from "./naming.ts";
import { reviewLock } from "./project_lock.ts";
import type { Outcome, Request, ScopeRun } from "./request.ts";
import { ResolvedScope } from "./resolve.ts";
import { ScopeInstalls } from "./scope_installs.ts";
import { failuresOf, moveNotice, refusalOf, sourceNoticesFor, waitingForYes } from "./scope_notices.ts";
import { needsOf, optionsOf, touchedSlots } from "./scope_options.ts";
import { addedKey, type SourceRef } from "./source_refs.ts";
import { heldNotice, heldUpdates, reviewOf, unlistedLosses } from "./updates.ts";
import defer * as team from "./team/mod.ts";

export interface Comparison {
  resolved: ResolvedScope<MachineDraft>;
  report: ScopeReport;
}

export interface ScopeOutcome extends Outcome {
  accepted: NewRevision[];
}

/** Throws if a new revision is unreadable or empty, so that the old one stays. */
function checkSources(resolved: ResolvedScope, newRevisions: readonly NewRevision[], fetcher: Fetcher): void {
  for (const [slot, { refs }] of resolved.agentSources) {
    for (const ref of refs) {
      const [owner, failure] = [sourceOwner(slot, ref.id), fetcher.failures.get(ref.key ?? "")];
      if (failure && resolved.frozen.has(owner)) resolved.frozen.set(owner, failure);
      if (!newRevisions.some(({ key, from }) => key === ref.key && from !== undefined)) continue;
      const refusal = resolved.frozen.get(owner) ?? resolved.frozen.get(slot);
      if (refusal) throw refusal;
      const { discovery, servers, hooks = [], plugins = [] } = resolved.sources.load(ref);
      if (discovery.candidates.length + servers.size + hooks.length + plugins.length > 0) continue;
      const remedy = `If that is meant, run \`kitbag remove ${ref.id}\`.`;
      throw new KitbagError(Exit.refused, "it has nothing to install", { remedy });
    }
  }
}

/** Throws if a source was added again under an address that cannot be fetched, so that the old address stays. */
function checkNewAddresses({ refs }: ResolvedScope, { recorded, fetcher }: ScopeRun): void {
  for (const { entry, profile, key, added } of refs) {
    const [before, failure] = [recorded.sources[addedKey(entry, profile)], fetcher.failures.get(key ?? "")];
    if (added && failure && before && before.from !== entry.from) throw failure;
  }
}

/**
 * Makes a project ready to be read, and notes whether it is a work tree that may soon be gone. It may return a function
 * that gives its notices, once the plan's changes are known.
 */
export function startProject(
  machine: MachineDraft,
  scope: string,
  { unattended }: Request,
): ((changes: readonly Change[]) => Notice[]) | undefined {
  if (
    scope === USER ||
    sameJson(machine.intent(scope), { ...emptyIntent(), worktreeOf: machine.intent(scope).worktreeOf })
  ) {
    delete machine.intent(scope).worktreeOf;
    return undefined;
  }
  const shared = sharedGitFolder(workTreeOf(machine.disk, scope));
  if (shared) machine.intent(scope).worktreeOf = shared;
  if (!followsOwnKit(machine.state, scope)) return undefined;
  const notices = unattended ? undefined : team.settleConflicts(machine, scope);
  team.followLock(machine, scope, new ScopeInstalls(machine, scope).refs);
  return notices;
}

/** Plans the links that other artifacts lie behind, so that the rest is worked out with those in place. */
function layGroundwork({ machine, scope, recorded, request, edit }: ScopeRun): Change[] {
  const installs = new ScopeInstalls(machine, scope);
  const artifacts = machine.installers.flatMap((installer) =>
    orElse(() => installer.groundwork?.(installs, machine.contextAt(scope))) ?? []
  ).filter(({ path }) => !orElse(() => machine.disk.status(machine.disk.ownPath(path))));
  if (artifacts.length === 0 || request.unattended) return [];
  const options = optionsOf({ machine, scope, recorded }, installs);
  const { changes } = planScope(machine.draft, artifacts, {
    ...options,
    force: request.force,
    forces: forcesOf(request),
    taken: edit?.taken,
    isFrozen: (claim) => !claim.artifact || (options.isFrozen?.(claim) ?? false),
  });
  if (changes.length > 0) machine.settle();
  return changes;
}

function forcesOf({ force, only }: Request): ScopeOptions["forces"] {
  return force && only ? (claim, file) => only.some((name) => isNamed(nameableOf(claim, file), name)) : undefined;
}

/** Drops the records that nothing installed needs any more. */
function forgetUnused({ intent, refs, records }: ResolvedScope): void {
  intent.revisions = Object.fromEntries(
    Object.entries(intent.revisions).filter(([key]) => refs.some((ref) => ref.key === key)),
  );
  const ofItems = Object.entries(intent.originals ?? {}).flatMap(([slot, originals]) => {
    const items = Object.entries(originals).filter(([, { paths }]) => paths);
    return records.has(slot) && items.length > 0 ? [[slot, Object.fromEntries(items)] as const] : [];
  });
  intent.originals = ofItems.length > 0 ? Object.fromEntries(ofItems) : undefined;
}

/** Plans the scope as it would be with these revisions. */
async function planWith(
  run: ScopeRun,
  base: ScopeIntent["revisions"],
  newRevisions: readonly NewRevision[],
): Promise<Outcome> {
  const { draft, machine, scope, request: { force, unattended }, edit, fetcher } = run;
  const intent = machine.intent(scope);
  intent.revisions = { ...base, ...Object.fromEntries(newRevisions.map(({ key, to }) => [key, to])) };
  const hadReceipts = receiptsIn(draft, scope).length > 0;
  const groundwork = layGroundwork(run);
  const resolved = new ResolvedScope(machine, scope, fetcher.store);
  checkSources(resolved, newRevisions, fetcher);
  checkNewAddresses(resolved, run);
  const { isTeams } = resolved.context;
  const isUnfetched = (ref: SourceRef): boolean =>
    !run.request.agreesToProject && !edit?.requires?.(ref) && ref.key !== undefined &&
    !team.mayFetch(machine, scope, ref);
  if (!isTeams || !resolved.refs.some(isUnfetched)) edit?.verify?.(resolved);
  const artifacts = await resolved.artifacts();
  const moved = newRevisions.filter(({ from }) => from !== undefined).map(({ key }) => key);
  const unapproved = isTeams ? team.unapproved(run, resolved, artifacts, moved) : [];
  if (unapproved.length > 0 && !run.request.agreesToProject) return waitingForYes(run, unapproved);
  const touched = edit ? touchedSlots(run, resolved) : [];
  for (const [slot, error] of resolved.frozen) {
    // An agent's folder that cannot be followed blocks only a verb that is about that agent.
    const isNeeded = error.exit !== Exit.badTarget || touched.includes(slot) ||
      (touched.length === 0 && edit?.lock !== "leave");
    if (!isNeeded) resolved.freeze(slot, error.with({ exit: Exit.unreachable }));
  }
  // A person can mend an invalid file now. Unattended, the rest goes on without it.
  const fatal = unattended ? undefined : [...resolved.frozen.values()].find(({ exit }) => exit !== Exit.unreachable);
  if (fatal) throw fatal;
  const { root } = resolved.context;
  const isLockLeftAlone = edit?.lock === "leave" || (isTeams ? unattended : edit?.lock !== undefined);
  const lock = root === undefined || isLockLeftAlone ? undefined : reviewLock(
    resolved,
    edit?.lock ? intent : run.recorded,
    run.request,
    isTeams ? team.lockedKit(resolved, artifacts) : undefined,
  );
  // What is frozen has no artifact, and its output must not pass for a dropped source's.
  const claimsAll = root !== undefined && (isTeams || run.request.checksProject) && resolved.frozen.size === 0 &&
    !lock?.behind.length;
  const shared = resolved.refs.filter(({ added }) => added?.shared);
  const unlisted = unlistedLosses(run, resolved);
  const options = optionsOf(run, resolved, [...lock?.behind ?? [], ...unlisted.frozen]);
  const { places } = options;
  const { listsAdded, agreed } = run.request;
  const planned = planScope(draft, artifacts, {
    ...options,
    force,
    forces: forcesOf(run.request),
    unattended,
    agreed,
    listsAdded,
    taken: (claim, file) =>
      edit?.taken?.(claim, file) ?? options.taken?.(claim) ??
        (isTeams && file === undefined && team.isEqualButUnmarked(draft.disk, claim) ? "over" : undefined),
    isFrozen: (claim) => edit?.holds?.(claim) || (options.isFrozen?.(claim) ?? false),
    // Once a kit is installed, one file that two machines each made must not hold up all that arrives.
    toleratesConflicts: options.toleratesConflicts || edit?.taken !== undefined ||
      (listsAdded !== undefined && !run.request.checksProject) ||
      (!edit && !force && hadReceipts),
    committed: claimsAll ? team.committedOutput(machine, scope) : undefined,
    // A subagent or command carries no mark, so the committed copy is known for ours by being what the lock gives.
    inherits: ({ owners = [] }, isMarked) =>
      isTeams || (isMarked || edit?.lock === "replay") &&
        owners.some((owner) => shared.some(({ id }) => isSourceOwner(owner, id))),
    keepsInherited: edit?.lock === "leave",
    ...edit?.leavesAll && { leaves: () => true },
    needs: needsOf(run, resolved, touched),
  });
  const reports: Report[] = [{ changes: groundwork, notices: [] }, planned];
  if (lock) reports.push({ changes: lock.write(draft), notices: lock.notices });
  if (resolved.frozen.size === 0 && !unattended) forgetUnused(resolved);
  const meetsOwnFiles = places && !hadReceipts && resolved.profiles.size > 0 && !run.request.take &&
    planned.claims.some(({ artifact, path }) => artifact && isOwn(artifact.origin) && machine.disk.status(path));
  if (meetsOwnFiles) intent.metKitAt = machine.context.now.toISOString();
  if (places) {
    const areGone = (slots: readonly string[]): boolean =>
      !unattended && resolved.frozen.size === 0 && !slots.some((slot) => resolved.records.has(slot));
    const mustWork = edit?.lock === "leave" && !force;
    reports.push(returnOriginals(draft, scope, { places, areGone, force: force ?? false, mustWork }));
  }
  const changes = reports.flatMap((report) => report.changes);
  const notices = [
    ...unlisted.notices,
    ...isTeams && edit ? team.unusedKeyNotices(resolved) : [],
    ...sourceNoticesFor(resolved, artifacts, changes, run),
    // The room that skills take is news only when one of them changes.
    ...resolved.context.notices.filter(({ cause }) => cause !== "skill-room" || changes.some(({ files }) => files)),
    ...machine.installers.flatMap((installer) => installer.review?.(changes, resolved.context) ?? []),
    ...reports.flatMap((report) => report.notices),
  ];
  edit?.verifyPlan?.({ changes, notices });
  run.request.inspect?.(resolved, { ...planned, changes, notices });
  const { powers, updates } = reviewOf(
    run,
    resolved,
    newRevisions.filter(({ ref, from }) => from !== undefined || !ref.isLocked),
  );
  powers.push(...unapproved);
  // An update's text is shown once, and not again in each agent's file.
  const isShown = ({ owners }: Artifact): boolean =>
    updates.some(({ source, diffs }) => diffs && owners?.some((owner) => isSourceOwner(owner, source)));
  const shown = new Set(
    artifacts.filter((each) => each.kind !== "entry" && isShown(each)).map(({ path }) => draft.disk.real(path)),
  );
  for (const change of changes) {
    if (shown.has(change.path) && change.kind !== "entry" && !change.loss) delete change.diff;
  }
  return {
    changes,
    notices,
    powers,
    updates,
    failures: [...failuresOf(resolved, fetcher), ...places?.away.values() ?? []],
  };
}

/** Plans one scope. A new revision that would fail it is left out, so that the other sources go on. */
export async function planOneScope(run: ScopeRun): Promise<ScopeOutcome> {
  const { draft, machine, scope, edit, fetcher } = run;
  if (scope !== USER && draft.disk.typeOf(scope) !== "folder") {
    const message = "this project is gone, so it was left alone. `kitbag uninstall --gone` forgets it.";
    const notices: Notice[] = edit || run.recorded.worktreeOf ? [] : [{ level: "warning", path: scope, message }];
    return { changes: [], notices, failures: [], accepted: [] };
  }
  const beforeStart = machine.checkpoint();
  const started = startProject(machine, scope, run.request);
  const base = machine.intent(scope).revisions;
  const offered = fetcher.newRevisions(new ScopeInstalls(machine, scope));
  const held = heldUpdates(run, offered);
  const newRevisions = offered.filter((revision) => !held.some((each) => each.revision === revision));
  const goBack = machine.checkpoint();
  const attempt = (accepted: readonly NewRevision[]): Promise<Outcome | KitbagError> => {
    goBack();
    return orElseLater(planWith(run, base, accepted), (error) => error);
  };
  let [accepted, outcome] = [newRevisions, await attempt(newRevisions)];
  const refusals: KitbagError[] = [];
  // What a verb is adding must work or fail. Any other new revision has a last good copy to fall back to.
  const optional = newRevisions.filter(({ from, ref }) => from !== undefined && !edit?.requires?.(ref));
  if (outcome instanceof KitbagError && optional.length > 0) {
    accepted = newRevisions.filter((revision) => !optional.includes(revision));
    for (const revision of optional) {
      const trial = await attempt([...accepted, revision]);
      if (trial instanceof KitbagError) refusals.push(refusalOf(revision, trial));
      else accepted.push(revision);
    }
    outcome = await attempt(accepted);
  }
  if (outcome instanceof KitbagError) {
    beforeStart();
    throw outcome;
  }
  return {
    ...outcome,
    notices: [
      ...started?.(outcome.changes) ?? [],
      ...accepted.flatMap(moveNotice),
      ...outcome.notices,
      ...held.map((each) => heldNotice(each, scope)),
    ],
    held,
    failures: [...refusals, ...outcome.failures],
    accepted,
  };
}

/** Returns how a scope differs from its kit as the run has edited it so far. It leaves the draft as it was. */
export async function compareScope(
  machine: MachineDraft,
  scope: string,
  listsAdded: ScopeOptions["listsAdded"],
): Promise<Comparison> {
  const resolved = new ResolvedScope(machine, scope);
  const artifacts = await resolved.artifacts();
  const goBack = machine.checkpoint();
  const options = optionsOf({ machine, scope, recorded: resolved.intent }, resolved);
  // The plan that follows meets the same faults, and reports them.
  const report = planScope(machine.draft, artifacts, {
    ...options,
    ...resolved.context.isTeams && { committed: team.committedOutput(machine, scope), inherits: () => true },
    listsAdded,
    toleratesConflicts: true,
    onlyCompares: true,
    needs: () => false,
  });
  goBack();
  return { resolved, report };
}
