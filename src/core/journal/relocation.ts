// Our records name absolute paths. Followed from a copy of the home, they would change the files of the first one.
import { dirname } from "node:path";
import { statusOf } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Draft } from "../draft.ts";
import { receiptsPath } from "../receipts.ts";
import { readTransaction, type Transaction, transactionIds } from "./mod.ts";

function receiptsOf({ steps }: Transaction): string | undefined {
  return steps.find(({ path, record }) => record && path.endsWith("/journal/receipts.json"))?.path;
}

function lastReceipts(home: string): string | undefined {
  try {
    for (const id of transactionIds(home).reverse()) {
      const transaction = readTransaction(home, id);
      const path = transaction && receiptsOf(transaction);
      if (path && statusOf(path)) return path;
      if (path) break;
    }
  } catch (error) {
    // A damaged transaction, or a former home that is now closed to us, is no reason to block every run.
    if (!(error instanceof KitbagError)) throw error;
  }
  return undefined;
}

export function refuseCopiedHome(home: string): void {
  const [first, ours] = [lastReceipts(home), statusOf(`${home}/journal/receipts.json`)];
  // One file can have two paths, through a link or a mount.
  if (!first || ours?.type !== "file" || statusOf(first)?.signature === ours.signature) return;
  throw new KitbagError(Exit.conflict, `is a copy of ${dirname(dirname(first))}, and records that one's files`, {
    path: home,
    remedy: "In a second home folder, delete this copy and run `kitbag install --force`. " +
      "If you only moved KITBAG_HOME, move the old folder away.",
  });
}

export function refuseMovedTransaction(draft: Draft, transaction: Transaction): void {
  const path = receiptsOf(transaction);
  if (path === undefined || draft.disk.real(path) === receiptsPath(draft)) return;
  throw new KitbagError(Exit.usage, `transaction ${transaction.id} was made with ${dirname(dirname(path))}`, {
    remedy: "It can be undone only there. `kitbag history --verbose` names its backups.",
  });
}
