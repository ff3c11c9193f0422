import { outsideProject } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import { isWithin, RECORDS } from "../../base/paths.ts";
import { type Plan, planOf } from "../apply/mod.ts";
import type { Action, Change } from "../artifact.ts";
import type { Draft } from "../draft.ts";
import { ABSENT } from "../plan/mod.ts";
import {
  needsState,
  parseReceipts,
  readReceipts,
  receiptsPath,
  receiptsToEdit,
  requireState,
  type ScopeReceipts,
  writeReceipts,
} from "../receipts.ts";
import { storedText } from "../stored/mod.ts";
import { afterMove } from "./location.ts";
import { damageNotices, type Journal, loadNode, readJournal, type Transaction, undoneIds } from "./mod.ts";
import type { Whereabouts } from "./moved_home.ts";
import { readRecord } from "./records.ts";
import { reverse } from "./reverse.ts";

/** The projects that have receipts now, or had before the transaction. A project's scope is named by its root. */
function projectRoots(draft: Draft, { steps, move }: Transaction): string[] {
  const path = receiptsPath(draft);
  const saved = steps.find((step) => step.path === path)?.before;
  const earlier = parseReceipts(saved ? loadNode(draft.home, saved) : null, path);
  return Object.keys({ ...afterMove(move, earlier), ...readReceipts(draft) }).filter((scope) => scope.startsWith("/"));
}

/** Holds an undo to the rules of a project: one that is gone is not made again, and no link leads out of one. */
function withinProjects(draft: Draft, transaction: Transaction, notices: Notice[]): Transaction {
  let { steps, changes } = transaction;
  for (const root of projectRoots(draft, transaction)) {
    const inside = steps.filter(({ path, record }) => !record && isWithin(root, path));
    if (inside.length > 0 && draft.disk.typeOf(root) !== "folder") {
      notices.push({ level: "warning", path: root, message: "this project is gone, so it was left alone" });
      steps = steps.filter(({ path, record }) => record || !isWithin(root, path));
      changes = changes.filter(({ path }) => !isWithin(root, path));
      continue;
    }
    const own = new Set(inside.map(({ path }) => path));
    // What lies in a folder or behind a link that the transaction itself changed goes with that.
    for (const { path, parts } of inside.filter(({ path }) => !own.has(dirname(path)))) {
      const real = parts ? draft.disk.real(path) : draft.disk.ownPath(path);
      if (!isWithin(draft.disk.real(root), real)) throw outsideProject(path, real);
    }
  }
  return { ...transaction, steps, changes };
}

const OPPOSITE: Record<Action, Action> = {
  create: "remove",
  update: "update",
  replace: "restore",
  restore: "replace",
  remove: "create",
};

/** The transactions to take back, newest first. */
function choose({ transactions: all, damaged }: Journal, id: number | undefined): Transaction[] {
  const undone = undoneIds(all);
  const standing = all.filter((transaction) => !undone.has(transaction.id) && !transaction.undoes);
  const newest = standing.findLast(({ attended, changes }) => attended && changes.length > 0);
  const target = id === undefined ? newest : all.find((transaction) => transaction.id === id);
  // A damaged one that is newer may be the very one that a bare `undo` means.
  const [, error] = [...damaged].findLast(([each]) => id === undefined ? each > (target?.id ?? 0) : each === id) ?? [];
  if (error) {
    const other = id === undefined && target ? [`\`kitbag undo ${target.id}\` takes back the one before it.`] : [];
    throw error.with({ remedy: [...error.remedies, ...other] });
  }
  if (id !== undefined && (!target || undone.has(id))) {
    const message = target ? `transaction ${id} is already undone` : `there is no transaction ${id}`;
    throw new KitbagError(Exit.usage, message, { remedy: "`kitbag history` lists them." });
  }
  if (!target) return [];
  // Unattended syncs since then only built on it, so they go with it.
  return target === newest ? standing.filter((later) => later.id >= target.id).reverse() : [target];
}

function opposite({ action, diff, loss: _loss, ...change }: Change): Change {
  return { ...change, action: OPPOSITE[action], ...diff && { diff: { before: diff.after, after: diff.before } } };
}

function holdUndone(draft: Draft, before: Record<string, ScopeReceipts>): void {
  const after = readReceipts(draft);
  for (const scope of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [was, recorded] = [before[scope]?.artifacts ?? {}, receiptsToEdit(draft, scope)];
    // With nothing installed, no sync has anything to redo.
    if (Object.keys(recorded.artifacts).length === 0) continue;
    for (const id of new Set([...Object.keys(was), ...Object.keys(recorded.artifacts)])) {
      if (was[id]?.digest !== recorded.artifacts[id]?.digest) recorded.held[id] = was[id]?.digest ?? ABSENT;
    }
    writeReceipts(draft, scope, recorded);
  }
}

export interface UndoOptions {
  id?: number;
  force?: boolean;
  /** Gives the part of a transaction that may be taken back. */
  narrow?(transaction: Transaction): Transaction;
}

/** Plans taking back transaction `id`, or else the newest one that a person ran. */
export function planUndo(
  draft: Draft,
  where: Whereabouts,
  { id, force, narrow = (whole) => whole }: UndoOptions,
): Plan {
  const { disk, home } = draft;
  requireState(disk, home);
  const journal = readJournal(home);
  const notices = damageNotices(journal);
  const chosen = choose(journal, id).map((each) => withinProjects(draft, narrow(where.bring(each)), notices));
  const target = chosen.at(-1);
  if (!target) {
    return planOf(draft, {
      changes: [],
      notices: [{ level: "info", message: "there is nothing to undo" }, ...notices],
    });
  }
  // A damaged record is named here, with its copy.
  for (const name of ["state", "config"] as const) readRecord(disk, home, name, () => true);
  const byScope = readReceipts(draft);
  const edited = [
    ...new Set(chosen.flatMap((transaction) => reverse(draft, transaction, force ? "overwrite" : "leave"))),
  ];
  if (edited.length > 0 && !force) {
    throw new KitbagError(Exit.conflict, `changed since transaction ${target.id}:\n  ${edited.join("\n  ")}`, {
      remedy: `\`kitbag undo ${target.id} --force\` backs the later edits up and undoes it all the same.`,
    });
  }
  holdUndone(draft, byScope);
  // Receipts of later runs may remain, and an absent state beside them would freeze everything.
  const statePath = disk.real(`${home}/${RECORDS.state}`);
  if (!draft.read(statePath) && needsState(readReceipts(draft))) {
    draft.writeRecord(statePath, storedText("state", {}));
  }
  const losses = edited.map((path): Change => ({
    action: "replace",
    kind: "file",
    path,
    label: "later edit",
    loss: true,
  }));
  const changes = [...losses, ...chosen.flatMap((transaction) => transaction.changes.map(opposite))];
  notices.unshift({ level: "info", message: `takes back transaction ${target.id}: \`${target.command}\`` });
  return { ...planOf(draft, { changes, notices }), undoes: chosen.map(({ id }) => id) };
}
