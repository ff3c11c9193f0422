import { dirname } from "node:path";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import { isWithin } from "../../base/paths.ts";
import type { Draft } from "../draft.ts";
import { parseReceipts, readReceipts, receiptsPath } from "../receipts.ts";
import { loadNode, type Transaction } from "./mod.ts";

/** The projects that have receipts now, or had before the transaction. A project's scope is named by its root. */
function projectRoots(draft: Draft, { steps }: Transaction): string[] {
  const path = receiptsPath(draft);
  const saved = steps.find((step) => step.path === path)?.before;
  const earlier = parseReceipts(saved ? loadNode(draft.home, saved) : null, path);
  return Object.keys({ ...earlier, ...readReceipts(draft) }).filter((scope) => scope.startsWith("/"));
}

/** Holds an undo to the rules of a project: one that is gone is not made again, and no link leads out of one. */
export function withinProjects(draft: Draft, transaction: Transaction, notices: Notice[]): Transaction {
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
      if (isWithin(draft.disk.real(root), real)) continue;
      throw new KitbagError(Exit.badTarget, `leads to ${real}, outside the project`, {
        path,
        remedy: "Replace the link with a real file or folder.",
      });
    }
  }
  return { ...transaction, steps, changes };
}
