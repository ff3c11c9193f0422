import { copyProgramOutOfCache } from "../../installers/shims/program_copy.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { Exit, KitbagError, messageOf, orElse } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { distinct } from "../base/lists.ts";
import { SHIM } from "../base/paths.ts";
import { type Plan, planOf } from "../core/apply/mod.ts";
import { transact } from "../core/apply/transact.ts";
import type { Change } from "../core/artifact.ts";
import { Draft } from "../core/draft.ts";
import { Whereabouts } from "../core/journal/moved_home.ts";
import { type RecordName, recordPath } from "../core/journal/records.ts";
import { noReceipts, writeReceipts } from "../core/receipts.ts";
import { storedText } from "../core/stored/mod.ts";
import { loadConfig } from "../state/config.ts";
import { emptyIntent, loadState, type State } from "../state/state.ts";
import { Fetcher, type NewRevision } from "./fetcher.ts";
import { type Machine, MachineDraft } from "./machine.ts";
import { planOneScope, type ScopeOutcome, startProject } from "./plan_scope.ts";
import { followRenamedClone } from "./renamed_clones.ts";
import type { Edit, Outcome, Request } from "./request.ts";
import { ScopeInstalls } from "./scope_installs.ts";
import { planShims } from "./shims.ts";
import type { SourceRef } from "./source_refs.ts";

interface RunPlan extends Plan, Outcome {
  state: State;
  accepted: [scope: string, revision: NewRevision][];
}

function scopesOf(machine: Machine, request: Request, edit: Edit | undefined): string[] {
  return request.editOnly ? [] : [...new Set([...edit?.scopes ?? [], ...machine.coveredScopes(request)])];
}

function writeRecord(machine: MachineDraft, name: RecordName, label: string, before: object, after: object): Change[] {
  if (sameJson(before, after)) return [];
  const { draft, context } = machine;
  const path = recordPath(context.kitbagHome, name);
  const action = draft.disk.typeOf(path) ? "update" : "create";
  draft.writeRecord(path, storedText(name, after));
  return [{ action, kind: "record", path, label }];
}

/** Work trees come and go daily. One whose repository is gone too may only be away. */
function forgetGoneWorktrees({ state, disk, draft }: MachineDraft): void {
  for (const [scope, { worktreeOf }] of Object.entries(state.scopes)) {
    if (worktreeOf === undefined || orElse(() => disk.typeOf(scope) || !disk.typeOf(worktreeOf)) !== false) continue;
    delete state.scopes[scope];
    writeReceipts(draft, scope, noReceipts());
  }
}

async function planRequest(draft: Draft, context: Context, request: Request, fetcher: Fetcher): Promise<RunPlan> {
  const dropEdit = draft.checkpoint();
  let machine = new MachineDraft(draft, context);
  const [recorded, defaults] = [loadState(draft.disk, context), loadConfig(draft.disk, context)];
  orElse(() => followRenamedClone(machine));
  let edit = await request.take?.(machine) ?? request.edit?.(machine);
  const outcomes = new Map<string, ScopeOutcome>();
  for (const scope of scopesOf(machine, request, edit)) {
    const own = edit?.scopes.includes(scope) ? edit : undefined;
    const before = recorded.scopes[scope] ?? emptyIntent();
    try {
      outcomes.set(scope, await planOneScope({ draft, machine, scope, recorded: before, request, edit: own, fetcher }));
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      outcomes.set(scope, { changes: [], notices: [], failures: [error], accepted: [] });
      machine.state.scopes[scope] = before;
      // The edit's defaults and manifests go with it, before any other scope is planned on them.
      if (own?.scopes.length !== 1) continue;
      dropEdit();
      [machine, edit] = [new MachineDraft(draft, context), undefined];
    }
  }
  if (!request.dryRun) forgetGoneWorktrees(machine);
  const scopes = Object.fromEntries(
    Object.entries(machine.state.scopes).filter(([, intent]) => !sameJson(intent, emptyIntent())),
  );
  const state = { ...machine.state, scopes };
  const all = [...outcomes.values()];
  // A run that failed must leave nothing changed, and one that is unattended changes nothing that can run.
  const isSound = !request.unattended &&
    all.some(({ failures }) => failures.every(({ exit }) => exit === Exit.unreachable));
  const shims = isSound ? planShims(draft, machine, request) : { changes: [], notices: [] };
  const changes = [
    ...all.flatMap((outcome) => outcome.changes),
    ...shims.changes,
    ...machine.changes,
    ...writeRecord(machine, "state", "what is installed", recorded, state),
    ...writeRecord(machine, "config", "defaults", defaults, machine.config),
  ];
  const notices = [
    ...edit?.notices ?? [],
    ...fetcher.notices,
    ...all.flatMap((outcome) => outcome.notices),
    ...shims.notices,
  ];
  return {
    ...planOf(draft, { changes, notices: distinct(notices, ({ path, message }) => `${path} ${message}`) }),
    failures: distinct(all.flatMap((outcome) => outcome.failures), (failure) => failure.located),
    powers: distinct(
      all.flatMap(({ powers = [] }) => powers),
      ({ kind, path, line, detail }) => `${kind} ${path} ${line} ${detail}`,
    ),
    updates: distinct(all.flatMap(({ updates = [] }) => updates), ({ source, from, to }) => source + from + to),
    held: distinct(all.flatMap(({ held = [] }) => held), ({ revision }) => revision.key),
    needsYes: all.some(({ needsYes }) => needsYes),
    state,
    accepted: [...outcomes].flatMap(([scope, { accepted }]) =>
      accepted.map((revision): [string, NewRevision] => [scope, revision])
    ),
  };
}

/** Fetches what a request needs. No lock is held meanwhile, so a slow remote keeps no other run waiting. */
export async function fetchFor(context: Context, request: Request, fetcher: Fetcher): Promise<void> {
  const draft = new Draft(new Disk(), context.kitbagHome);
  const where = new Whereabouts(draft.disk, context);
  where.refuseSharedFolder();
  where.follow(draft);
  const machine = new MachineDraft(draft, context);
  const edit = request.edit?.(machine);
  const present = scopesOf(machine, request, edit).filter((scope) =>
    !scope.startsWith("/") || machine.disk.typeOf(scope)
  );
  // The plan says why a project cannot be started.
  for (const scope of present) orElse(() => startProject(machine, scope, request));
  const isAgreed = (ref: SourceRef): boolean => Boolean(request.agreesToProject || edit?.requires?.(ref));
  await fetcher.fetch(fetcher.orders(present.map((scope) => new ScopeInstalls(machine, scope)), isAgreed));
}

/** The one way through: edit the intent, work out what it wants, and bring the disk there. */
export async function converge(context: Context, request: Request): Promise<Outcome> {
  const { command, dryRun, unattended } = request;
  using fetcher = new Fetcher(context, request);
  await fetchFor(context, request, fetcher);
  const prepare = (plan: Plan): void => {
    if (plan.changes.some(({ path, action }) => path.endsWith(SHIM) && action !== "remove")) {
      copyProgramOutOfCache(context);
    }
  };
  const { changes, notices, failures, transaction, state, accepted, steps, powers, updates, needsYes, held = [] } =
    await transact(
      { homes: context, command, dryRun, attended: !unattended, time: context.now, prepare },
      (draft) => planRequest(draft, context, request, fetcher),
    );
  if (!dryRun) {
    const inUse = (key: string): string[] =>
      Object.values(state.scopes).flatMap(({ revisions }) => revisions[key] ?? []);
    try {
      for (const [scope, revision] of accepted) fetcher.taken(scope, revision, inUse(revision.key));
      if (request.canAsk) { for (const { revision } of held) fetcher.hold(revision); }
      if (request.edit) fetcher.discardNew((key) => inUse(key).length > 0);
    } catch (error) {
      // The run is committed. Keeping the store tidy is no reason to call it failed.
      notices.push({ level: "warning", message: messageOf(error) });
    }
  }
  return {
    changes,
    notices,
    failures,
    transaction,
    powers,
    updates,
    held,
    needsYes,
    isIdle: steps.length === 0 && (unattended || held.length === 0) && !needsYes && !fetcher.hasFetched,
  };
}
