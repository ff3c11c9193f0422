import { strandedCredentials } from "../../installers/claude.ts";
import { movedHookNotices } from "../../installers/codex.ts";
import { isSourceOwner, sourceOwner } from "../../installers/installer.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import type { Notice } from "../base/notice.ts";
import type { Artifact } from "../core/artifact.ts";
import type { Change, Report } from "../core/change.ts";
import type { Draft } from "../core/draft.ts";
import { returnOriginals } from "../core/originals.ts";
import { planScope } from "../core/plan/mod.ts";
import { type ScopeIntent, USER } from "../state/state.ts";
import type { Offer, Refresh } from "./fetcher.ts";
import type { EditedWorld } from "./machine.ts";
import { reviewLock } from "./project_lock.ts";
import type { Edit, Outcome, Request } from "./request.ts";
import { ScopeContent } from "./resolve.ts";
import { Roster } from "./scope_installs.ts";
import { addedKey } from "./source_refs.ts";

export interface ScopeRun {
  draft: Draft;
  world: EditedWorld;
  scope: string;
  /** The scope's intent before this run. */
  recorded: ScopeIntent;
  request: Request;
  /** The verb's edit, if it is to this scope. */
  edit: Edit | undefined;
  refresh: Refresh;
}

export interface ScopeOutcome extends Outcome {
  accepted: Offer[];
}

function restated(error: KitbagError, exit: KitbagError["exit"], before: string, after: string): KitbagError {
  return new KitbagError(exit, `${before}${error.located}${after}`, { remedy: error.details.remedy });
}

/** A new revision must be wholly usable: where an old one would only freeze, this one is not taken. */
function checkSources(content: ScopeContent, offers: readonly Offer[], refresh: Refresh): void {
  for (const [slot, { uses }] of content.posts) {
    for (const use of uses) {
      const [owner, failure] = [sourceOwner(slot, use.id), refresh.failures.get(use.key ?? "")];
      if (failure && content.frozen.has(owner)) content.frozen.set(owner, failure);
      if (!offers.some(({ key, from }) => key === use.key && from !== undefined)) continue;
      const refusal = content.frozen.get(owner) ?? content.frozen.get(slot);
      if (refusal) throw refusal;
      const { discovery, servers } = content.bundles.load(use);
      if (discovery.candidates.length + servers.size > 0) continue;
      throw new KitbagError(Exit.refused, "it has nothing to install", {
        remedy: `If that is meant, run \`kitbag remove ${use.id}\`.`,
      });
    }
  }
}

/** An address that cannot be fetched must not take the place of one that could. */
function checkNewAddresses({ uses }: ScopeContent, { recorded, refresh }: ScopeRun): void {
  for (const { entry, profile, key, added } of uses) {
    const [before, failure] = [recorded.sources[addedKey(entry, profile)], refresh.failures.get(key ?? "")];
    if (added && failure && before && before.from !== entry.from) throw failure;
  }
}

/** Remarks on a source are news when it is added or changes. Faults in the user's own files are always worth a word. */
function remarksFor(
  { facts, uses }: ScopeContent,
  artifacts: readonly Artifact[],
  changes: readonly Change[],
  { edit, request }: ScopeRun,
): Notice[] {
  const changed = new Set(changes.filter(({ action }) => action !== "remove").map(({ path }) => path));
  const owners = new Set(
    artifacts.filter(({ path }) => changed.has(facts.disk.ownPath(path)) || changed.has(facts.disk.real(path))).flatMap(
      (artifact) => artifact.owners ?? [],
    ),
  );
  const isNews = (id: string): boolean =>
    [...owners].some((owner) => isSourceOwner(owner, id)) ||
    uses.some((use) => use.id === id && edit?.announces?.(use));
  const news = new Set([...new Set(facts.remarks.map(({ source }) => source))].filter(isNews));
  return facts.remarks.filter(({ source, isFault }) => news.has(source) || (isFault && !request.unattended)).map((
    { notice },
  ) => notice);
}

function failuresOf({ frozen, uses }: ScopeContent, refresh: Refresh): KitbagError[] {
  const stale = uses.flatMap(({ key }) => refresh.failures.get(key ?? "") ?? []).filter((error) =>
    ![...frozen.values()].includes(error)
  );
  return [
    ...[...frozen.values()].map((error) => restated(error, error.exit, "", "; what it installed stays as it is")),
    ...stale.map((error) => restated(error, Exit.unreachable, "", "; the last good copy stays")),
  ];
}

/** Plans the scope as it would be with these revisions. */
async function planWith(run: ScopeRun, base: ScopeIntent["revisions"], offers: readonly Offer[]): Promise<Outcome> {
  const { draft, world, scope, request: { force, unattended }, edit, refresh } = run;
  const intent = world.intent(scope);
  intent.revisions = { ...base, ...Object.fromEntries(offers.map(({ key, to }) => [key, to])) };
  const content = new ScopeContent(world, scope, refresh.store);
  checkSources(content, offers, refresh);
  checkNewAddresses(content, run);
  edit?.verify?.(content);
  const artifacts = await content.artifacts();
  // A person can mend an invalid file now. Unattended, the rest goes on without it.
  const fatal = unattended ? undefined : [...content.frozen.values()].find(({ exit }) => exit !== Exit.unreachable);
  if (fatal) throw fatal;
  const { root } = content.facts;
  const lock = root === undefined || edit?.lock ? undefined : reviewLock(content, run.recorded, run.request);
  const shared = content.uses.filter(({ added }) => added?.shared);
  const reports: Report[] = [
    planScope(draft, artifacts, {
      scope,
      root,
      force,
      unattended,
      frozen: new Set([...content.frozen.keys(), ...lock?.behind ?? []]),
      adopts: edit?.adopts,
      // A subagent or command carries no mark, so the committed copy is known for ours by being what the lock gives.
      inherits: ({ owners = [] }, isMarked) =>
        (isMarked || edit?.lock === "replay") &&
        owners.some((owner) => shared.some(({ id }) => isSourceOwner(owner, id))),
      keepsInherited: edit?.lock === "leave",
      isInstalled: (slot) => content.installs.has(slot),
    }),
  ];
  if (lock) reports.push({ changes: lock.write(draft), notices: lock.notices });
  if (content.frozen.size === 0) {
    intent.revisions = Object.fromEntries(
      Object.entries(intent.revisions).filter(([key]) => content.uses.some((use) => use.key === key)),
    );
    intent.leftInPlace = Object.fromEntries(
      Object.entries(intent.leftInPlace).filter(([slot]) => content.installs.has(slot)),
    );
    if (root === undefined && !unattended) {
      reports.push(returnOriginals(draft, scope, (slot) => content.installs.has(slot)));
    }
  }
  const changes = reports.flatMap((report) => report.changes);
  const notices = [
    ...remarksFor(content, artifacts, changes, run),
    ...content.facts.notices,
    ...strandedCredentials(content.facts, changes),
    ...movedHookNotices(changes, content.facts.disk),
    ...reports.flatMap((report) => report.notices),
  ];
  edit?.verifyPlan?.({ changes, notices });
  run.request.inspect?.(content, { changes, notices });
  return { changes, notices, failures: failuresOf(content, refresh) };
}

function moveNotice({ use, from, to }: Offer): Notice[] {
  return from === undefined ? [] : [{ level: "info", message: `${use.id}: ${from.slice(0, 7)} -> ${to.slice(0, 7)}` }];
}

function refusalOf({ use, from, to }: Offer, error: KitbagError): KitbagError {
  const refusal = restated(
    error,
    Exit.unreachable,
    `${use.id} stays at ${from?.slice(0, 7)}, since ${to.slice(0, 7)} was refused: `,
    "",
  );
  if (use.added && /(?:^| )--\w/.test(error.details.remedy ?? "")) {
    refusal.details.remedy += `\nThose flags go with \`kitbag add ${use.entry.from}\`.`;
  }
  return refusal;
}

/** Plans one scope. A new revision that would fail it is left out, so that the other sources go on. */
export async function planOneScope(run: ScopeRun): Promise<ScopeOutcome> {
  const { draft, world, scope, edit, refresh } = run;
  if (scope !== USER && draft.disk.typeOf(scope) !== "folder") {
    const message = "this project is gone, so it was left alone. `kitbag uninstall --gone` forgets it.";
    return {
      changes: [],
      notices: edit ? [] : [{ level: "warning", path: scope, message }],
      failures: [],
      accepted: [],
    };
  }
  const base = world.intent(scope).revisions;
  const offers = refresh.offers(new Roster(world, scope));
  const goBack = draft.checkpoint();
  const attempt = async (accepted: readonly Offer[]): Promise<Outcome | KitbagError> => {
    goBack();
    try {
      return await planWith(run, base, accepted);
    } catch (error) {
      if (error instanceof KitbagError) return error;
      throw error;
    }
  };
  let [accepted, outcome] = [offers, await attempt(offers)];
  const refusals: KitbagError[] = [];
  // What a verb is adding must work or fail. Any other new revision has a last good copy to fall back to.
  const optional = offers.filter(({ from, use }) => from !== undefined && !edit?.requires?.(use));
  if (outcome instanceof KitbagError && optional.length > 0) {
    accepted = offers.filter((offer) => !optional.includes(offer));
    for (const offer of optional) {
      const trial = await attempt([...accepted, offer]);
      if (trial instanceof KitbagError) refusals.push(refusalOf(offer, trial));
      else accepted.push(offer);
    }
    outcome = await attempt(accepted);
  }
  if (outcome instanceof KitbagError) {
    goBack();
    throw outcome;
  }
  return {
    ...outcome,
    notices: [...accepted.flatMap(moveNotice), ...outcome.notices],
    failures: [...refusals, ...outcome.failures],
    accepted,
  };
}
