import { Disk, isMissing, type Node, statusOf } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { parentOf } from "../../base/paths.ts";
import { flushFolder, removeIfPresent, writeBytes } from "../../base/write.ts";
import { corrupt, parseStored } from "../../formats/stored.ts";
import type { Change } from "../artifact.ts";
import type { Handling, SavedNode } from "../draft.ts";

export interface SavedStep extends Handling {
  path: string;
  before: SavedNode | null;
  after: SavedNode | null;
  /** The `fingerprint` of what each of `parts` became; `null` for one that was removed. */
  partDigests?: (string | null)[];
}

export interface Transaction {
  version: 1;
  id: number;
  time: string;
  command: string;
  /** A person ran it. */
  attended: boolean;
  /** Backups that may be the only copy of a user's text. A transaction that has any is never pruned. */
  kept: string[];
  undoes?: number[];
  changes: Change[];
  steps: SavedStep[];
}

/** How many of a person's transactions, and how many unattended ones, stay undoable. */
export const RETAINED = 50;

const pendingPath = (home: string): string => `${home}/journal/pending.json`;
const transactionPath = (home: string, id: number): string => `${home}/journal/transactions/${id}.json`;
export const backupPath = (home: string, name: string): string => `${home}/journal/backups/${name}`;

function read(path: string): Transaction | undefined {
  const text = new Disk().text(path);
  if (text === undefined) return undefined;
  const data = parseStored(text, path);
  if (typeof data.id !== "number" || ![data.steps, data.changes, data.kept].every(Array.isArray)) {
    throw corrupt(path, "not a transaction");
  }
  return data as unknown as Transaction;
}

/** Oldest first. */
export function transactionIds(home: string): number[] {
  return new Disk().list(`${home}/journal/transactions`).filter((name) => /^\d+\.json$/.test(name))
    .map((name) => parseInt(name)).sort((a, b) => a - b);
}

export function readTransaction(home: string, id: number): Transaction | undefined {
  return read(transactionPath(home, id));
}

/** Oldest first. */
export function readTransactions(home: string): Transaction[] {
  return transactionIds(home).flatMap((id) => readTransaction(home, id) ?? []);
}

/** The transaction that a dead run left unfinished. */
export function readPending(home: string): Transaction | undefined {
  return read(pendingPath(home));
}

export function loadNode(home: string, saved: SavedNode): Node {
  if (saved.type !== "file") return saved;
  const path = backupPath(home, saved.hash);
  const bytes = new Disk().bytes(path);
  if (bytes && hash(bytes) === saved.hash) return { type: "file", bytes, mode: saved.mode };
  const remedy = "Restore kitbag's journal folder from a backup of your own.";
  throw new KitbagError(Exit.badTarget, "this backup is missing or damaged", { path, remedy });
}

/** Records the intent to change the disk. Nothing may be written, not even a temp file, before this returns. */
export function begin(home: string, transaction: Transaction): void {
  for (const folder of ["transactions", "backups"]) {
    Deno.mkdirSync(`${home}/journal/${folder}`, { recursive: true, mode: 0o700 });
  }
  write(home, pendingPath(home), transaction);
}

function write(home: string, path: string, transaction: Transaction): void {
  writeBytes(`${pendingPath(home)}.new`, new TextEncoder().encode(JSON.stringify(transaction)), 0o600, true);
  Deno.renameSync(`${pendingPath(home)}.new`, path);
  flushFolder(parentOf(path));
}

/** Records the steps of a dead run that could not be taken back, so that their backups stay and can be found. */
export function keepRemains(home: string, pending: Transaction, steps: SavedStep[]): void {
  // Like an undo, it is nothing that a bare `undo` should take back.
  write(home, transactionPath(home, pending.id), { ...pending, undoes: [], changes: [], steps });
}

export function saveBackup(home: string, bytes: Uint8Array, durable: boolean): void {
  const path = backupPath(home, hash(bytes));
  if (!durable && statusOf(path)?.size === bytes.length) return;
  writeBytes(`${home}/journal/backup.new`, bytes, 0o600, durable);
  Deno.renameSync(`${home}/journal/backup.new`, path);
}

export function commit(home: string, id: number): void {
  Deno.renameSync(pendingPath(home), transactionPath(home, id));
}

/** Forgets the pending transaction, once the disk is as it was before it. */
export function abandon(home: string): void {
  removeHalfWritten(home);
  try {
    removeUnusedBackups(home, readTransactions(home));
  } catch (error) {
    // A damaged transaction may need any backup, so all stay. That is no reason to block every later run.
    if (!(error instanceof KitbagError)) throw error;
  }
  removeIfPresent(pendingPath(home));
}

export function removeHalfWritten(home: string): void {
  for (const path of [`${pendingPath(home)}.new`, `${home}/journal/backup.new`]) {
    if (statusOf(path)) removeIfPresent(path);
  }
}

function removeUnusedBackups(home: string, transactions: readonly Transaction[]): void {
  const used = new Set(transactions.flatMap(({ kept, steps }) => [
    ...kept,
    ...steps.flatMap(({ before, after, record }) => record ? [before, after] : [before])
      .flatMap((node) => node?.type === "file" ? node.hash : []),
  ]));
  // Receipts name what comes back at an uninstall, and may outlive the transaction that saved it.
  const receipts = new Disk().text(`${home}/journal/receipts.json`) ?? "";
  for (const [, name = ""] of receipts.matchAll(/"hash":\s*"(\w+)"/g)) used.add(name);
  try {
    for (const { name } of [...Deno.readDirSync(backupPath(home, ""))]) {
      if (!used.has(name)) Deno.removeSync(backupPath(home, name));
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

export function prune(home: string, newestId: number): void {
  // Pruning reads the whole journal, so it is done now and then.
  if (newestId % 10 !== 0 || newestId <= RETAINED) return;
  const all = readTransactions(home);
  const old = [true, false].flatMap((attended) =>
    all.filter((transaction) => transaction.attended === attended && transaction.kept.length === 0).slice(0, -RETAINED)
  );
  const staying = new Map<number, Transaction>();
  for (const transaction of all) {
    // Without its undo, a transaction that stays would seem to stand again.
    const stays = !old.includes(transaction) || transaction.undoes?.some((id) => staying.has(id));
    if (stays) staying.set(transaction.id, transaction);
    else Deno.removeSync(transactionPath(home, transaction.id));
  }
  removeUnusedBackups(home, [...staying.values()]);
}
