import { type Plan, planOf } from "../core/apply.ts";
import type { Change, Notice } from "../core/change.ts";
import type { Draft } from "../core/draft.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { sameJson } from "../core/json.ts";
import { planScope, type Report } from "../core/plan.ts";
import { storedText } from "../core/stored.ts";
import { transact } from "../core/transact.ts";
import { configPath, loadConfig } from "../kit/config.ts";
import type { Context } from "../kit/context.ts";
import { copyProgramOutOfCache } from "../kit/program.ts";
import { emptyIntent, loadState, statePath, USER } from "../kit/state.ts";
import { ScopeContent } from "./wanted.ts";
import { type ScopeFlags, World } from "./world.ts";

/** What a verb did to the intent. */
export interface Edit {
  /** The scopes that it changed. If one of them fails, its part of the edit is dropped. */
  scopes: string[];
  notices?: Notice[];
  /** Throws if what the edit asked for came to nothing, or could not be read. */
  verify?(content: ScopeContent): void;
}

export interface Request extends ScopeFlags {
  /** What the history shows. */
  command: string;
  dryRun?: boolean;
  force?: boolean;
  unattended?: boolean;
  edit?(world: World): Edit;
}

export interface Outcome extends Report {
  /** A scope that failed is unchanged, unless the failure only froze a part of it (exit 2). */
  failures: KitbagError[];
  transaction?: number;
}

function distinct<T>(values: readonly T[], keyOf: (value: T) => string): T[] {
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}

function planOneScope(draft: Draft, world: World, scope: string, request: Request, edit: Edit | undefined): Outcome {
  const root = scope === USER ? undefined : scope;
  if (root !== undefined && draft.disk.typeOf(root) !== "folder") {
    const message = "this project is gone, so it was left alone. `kitbag uninstall --all --all-projects` forgets it.";
    return {
      changes: [],
      notices: edit?.scopes.includes(scope) ? [] : [{ level: "warning", path: root, message }],
      failures: [],
    };
  }
  const content = new ScopeContent(world, scope);
  if (edit?.scopes.includes(scope)) edit.verify?.(content);
  const failures = [...content.frozen.values()];
  // A person can mend an invalid file now. Unattended, the rest goes on without it.
  const fatal = request.unattended ? undefined : failures.find(({ exit }) => exit !== Exit.unreachable);
  if (fatal) throw fatal;
  const { force, unattended } = request;
  const report = planScope(draft, content.artifacts(), {
    scope,
    root,
    force,
    unattended,
    frozen: new Set(content.frozen.keys()),
  });
  const frozen = failures.map(({ exit, message, details }) =>
    new KitbagError(exit, `${message}; what it installed stays as it is`, details)
  );
  return { changes: report.changes, notices: [...content.facts.notices, ...report.notices], failures: frozen };
}

function writeRecord(draft: Draft, path: string, label: string, before: unknown, after: unknown): Change[] {
  if (sameJson(before, after)) return [];
  const action = draft.disk.typeOf(path) ? "update" : "create";
  draft.writeRecord(path, storedText(after));
  return [{ action, kind: "record", path, label }];
}

function planRequest(draft: Draft, context: Context, request: Request): Plan & Outcome {
  const world = new World(draft.disk, context);
  const [recorded, defaults] = [loadState(draft.disk, context), loadConfig(draft.disk, context)];
  const edit = request.edit?.(world);
  const outcomes: Outcome[] = [];
  let editFailed = false;
  for (const scope of new Set([...world.coveredScopes(request), ...edit?.scopes ?? []])) {
    try {
      outcomes.push(planOneScope(draft, world, scope, request, edit));
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      outcomes.push({ changes: [], notices: [], failures: [error] });
      world.state.scopes[scope] = recorded.scopes[scope] ?? emptyIntent();
      editFailed ||= edit?.scopes.includes(scope) ?? false;
    }
  }
  const scopes = Object.fromEntries(
    Object.entries(world.state.scopes).filter(([, intent]) => !sameJson(intent, emptyIntent())),
  );
  const changes = [
    ...outcomes.flatMap((outcome) => outcome.changes),
    ...writeRecord(draft, statePath(context), "what is installed", recorded, { ...world.state, scopes }),
    ...editFailed ? [] : writeRecord(draft, configPath(context), "defaults", defaults, world.config),
  ];
  const notices = [...editFailed ? [] : edit?.notices ?? [], ...outcomes.flatMap((outcome) => outcome.notices)];
  return {
    ...planOf(draft, { changes, notices: distinct(notices, ({ path, message }) => `${path} ${message}`) }),
    failures: distinct(outcomes.flatMap((outcome) => outcome.failures), (failure) => failure.located),
  };
}

/** The one way through: edit the intent, work out what it wants, and bring the disk there. */
export async function converge(context: Context, request: Request): Promise<Outcome> {
  const { command, dryRun, unattended } = request;
  const prepare = (plan: Plan): void => {
    if (plan.changes.some(({ path, action }) => path.endsWith("/bin/kitbag") && action !== "remove")) {
      copyProgramOutOfCache(context);
    }
  };
  const { changes, notices, failures, transaction } = await transact(
    { home: context.kitbagHome, command, dryRun, attended: !unattended, time: context.now, prepare },
    (draft) => planRequest(draft, context, request),
  );
  return { changes, notices, failures, transaction };
}
