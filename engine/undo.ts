import type { Plan } from "../core/apply.ts";
import type { Notice } from "../core/change.ts";
import type { Disk } from "../core/disk.ts";
import type { Draft } from "../core/draft.ts";
import type { Transaction } from "../core/journal.ts";
import { isWithin } from "../core/paths.ts";
import { planUndo, type UndoOptions } from "../core/undo.ts";
import { makesKit } from "./new_kit.ts";

function hasCommits(disk: Disk, kit: string): boolean {
  const hasRef = (folder: string): boolean =>
    disk.list(folder).some((name) => disk.typeOf(`${folder}/${name}`) === "file" || hasRef(`${folder}/${name}`));
  return disk.typeOf(`${kit}/.git`) === "file" ||
    ["packed-refs", "reftable", "logs"].some((name) => disk.typeOf(`${kit}/.git/${name}`)) ||
    hasRef(`${kit}/.git/refs`);
}

/** An undo that also knows of kits: one that the transaction started goes with it, unless it has commits by now. */
export function planKitAwareUndo(draft: Draft, options: UndoOptions): Plan {
  const notices: Notice[] = [];
  function narrow(transaction: Transaction): Transaction {
    const path = transaction.changes.find(makesKit)?.path;
    if (path === undefined) return transaction;
    const kit = draft.disk.real(path);
    if (!hasCommits(draft.disk, kit)) {
      if (transaction.steps.some((step) => step.path === kit)) draft.evict(`${kit}/.git`);
      return transaction;
    }
    notices.push({ level: "info", path, message: "stays, since it has commits" });
    return {
      ...transaction,
      steps: transaction.steps.filter((step) => !isWithin(kit, step.path)),
      changes: transaction.changes.filter((change) => !isWithin(path, change.path)),
    };
  }
  const plan = planUndo(draft, { ...options, narrow });
  return { ...plan, notices: [...plan.notices, ...notices] };
}
