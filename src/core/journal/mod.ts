import { pruneBases } from "./bases.ts";
import { Disk, isMissing, type Node, statusOf } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { pendingPath, RECORDS, shellQuote } from "../../base/paths.ts";
import { flushFolder, removeIfPresent, writeBytes } from "../../base/write.ts";
import type { Change } from "../artifact.ts";
import type { Handling, SavedNode } from "../draft.ts";
import { corrupt, parseStored, storedText } from "../stored/mod.ts";
import { type HomeLocation, isLocation, type Move } from "./location.ts";

export interface SavedStep extends Handling {
  path: string;
  before: SavedNode | null;
  after: SavedNode | null;
  /** The `fingerprint` of what each of `parts` became; `null` for one that was removed. */
  partDigests?: (string | null)[];
}

export interface Transaction {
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
  /** Where it was made. */
  location?: HomeLocation;
  /** Without a location: kitbag's own folder, with links resolved and as the environment spelled it. */
  folder?: { real: string; spelled?: string };
  /** Its backups hold each record whole, and not only the keys that it changed. */
  hasWholeRecords?: true;
  /** Set in memory once its paths were respelled, for the records among its backups. */
  move?: Move;
}

export interface Journal {
  /** Oldest first. */
  transactions: Transaction[];
  /** Why each of the others cannot be read, by id. */
  damaged: Map<number, KitbagError>;
}

/** How many of a person's transactions, and how many unattended ones, stay undoable. */
export const RETAINED = 50;

const transactionPath = (home: string, id: number): string => `${home}/journal/transactions/${id}.json`;
export const backupPath = (home: string, name: string): string => `${home}/journal/backups/${name}`;

function isTransaction({ id, time, command, kept, undoes = [], changes, steps, location }: JsonObject): boolean {
  const havePaths = (list: unknown): boolean =>
    Array.isArray(list) && list.every((each) => isObject(each) && typeof each.path === "string");
  return typeof id === "number" && typeof command === "string" && !Number.isNaN(Date.parse(String(time))) &&
    [kept, undoes].every(Array.isArray) && [changes, steps].every(havePaths) && (!location || isLocation(location));
}

function read(path: string): Transaction | undefined {
  return orElse(() => {
    const text = new Disk().text(path);
    if (text === undefined) return undefined;
    const data = parseStored("transaction", text, path);
    if (!isTransaction(data)) throw corrupt(path, "not a transaction");
    return data as unknown as Transaction;
  }, (error) => {
    if (error.cause === "newer-format") throw error;
    const [file, journal] = [path, path.slice(0, path.lastIndexOf("/journal/") + "/journal".length)].map(shellQuote);
    const remedy = statusOf(path)?.uid === Deno.uid()
      ? `Mend it, or give it up with \`mv ${file} ${file}.damaged\`; backups that only it names can then be pruned.`
      : `Another user wrote it: \`sudo chown -R ${Deno.uid()} ${journal}\` makes it yours.`;
    throw error.with({ remedy });
  });
}

/** Oldest first. */
export function transactionIds(home: string): number[] {
  return new Disk().list(`${home}/journal/transactions`).filter((name) => /^\d+\.json$/.test(name))
    .map((name) => parseInt(name)).sort((a, b) => a - b);
}

export function readTransaction(home: string, id: number): Transaction | undefined {
  return read(transactionPath(home, id));
}

export function readJournal(home: string): Journal {
  const damaged = new Map<number, KitbagError>();
  const transactions = transactionIds(home).flatMap((id) =>
    orElse(() => readTransaction(home, id), (error) => void damaged.set(id, error)) ?? []
  );
  return { transactions, damaged };
}

export function damageNotices({ damaged }: Journal): Notice[] {
  return [...damaged.values()].map(({ message, details: { path }, remedies: [remedy] }) => ({
    level: "warning",
    path,
    message: `${message}. It is left out, and no backup is pruned meanwhile.`,
    remedy,
  }));
}

/** An undo that was itself undone no longer counts. */
export function undoneIds(transactions: readonly Transaction[]): Set<number> {
  const undone = new Set<number>();
  for (const { id, undoes = [] } of transactions.toReversed()) {
    if (!undone.has(id)) undoes.forEach((target) => undone.add(target));
  }
  return undone;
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
  const text = storedText("transaction", transaction, JSON.stringify);
  writeBytes(`${pendingPath(home)}.new`, new TextEncoder().encode(text), 0o600, true);
  Deno.renameSync(`${pendingPath(home)}.new`, path);
  flushFolder(dirname(path));
}

/** Records the steps of a dead run that could not be taken back, so that their backups stay and can be found. */
export function keepRemains(home: string, pending: Transaction, steps: SavedStep[]): void {
  // Like an undo, it is nothing that a bare `undo` should take back.
  write(home, transactionPath(home, pending.id), { ...pending, undoes: [], changes: [], steps, move: undefined });
}

export function saveBackup(home: string, bytes: Uint8Array, durable: boolean, name: string = hash(bytes)): void {
  const path = backupPath(home, name);
  if (!durable && statusOf(path)?.size === bytes.length) return;
  writeBytes(`${home}/journal/backup.new`, bytes, 0o600, durable);
  Deno.renameSync(`${home}/journal/backup.new`, path);
}

export function commit(home: string, id: number): void {
  Deno.renameSync(pendingPath(home), transactionPath(home, id));
}

/** Forgets the pending transaction, once nothing of it is left to take back. */
export function abandon(home: string): void {
  removeHalfWritten(home);
  // The backups go last, since a run that dies in between must find all that the pending transaction names.
  removeIfPresent(pendingPath(home));
  orElse(() => removeUnusedBackups(home, readJournal(home)));
}

export function removeHalfWritten(home: string): void {
  for (const path of [`${pendingPath(home)}.new`, `${home}/journal/backup.new`]) {
    if (statusOf(path)) removeIfPresent(path);
  }
}

function removeUnusedBackups(home: string, { transactions, damaged }: Journal): void {
  // A damaged transaction may need any backup.
  if (damaged.size > 0) return;
  const used = new Set(transactions.flatMap(({ kept, steps }) => [
    ...kept,
    ...steps.flatMap(({ before, after, record }) => record ? [before, after] : [before])
      .flatMap((node) => node?.type === "file" ? node.hash : []),
  ]));
  // Receipts name what comes back at an uninstall, and may outlive the transaction that saved it.
  for (const path of [`${home}/${RECORDS.receipts}`, backupPath(home, "receipts.json")]) {
    for (const [, name = ""] of new Disk().text(path)?.matchAll(/"hash":\s*"(\w+)"/g) ?? []) used.add(name);
  }
  try {
    for (const { name } of [...Deno.readDirSync(backupPath(home, ""))]) {
      if (!used.has(name) && !name.endsWith(".json")) Deno.removeSync(backupPath(home, name));
    }
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

export function prune(home: string, newestId: number): void {
  // Pruning reads the whole journal, so it is done now and then.
  if (newestId % 10 !== 0 || newestId <= RETAINED) return;
  pruneBases(home, 2 * RETAINED);
  const { transactions: all, damaged } = readJournal(home);
  const undone = undoneIds(all);
  // Each kind is counted apart, so that undoing pushes out nothing that is still to be undone.
  const kinds = Object.groupBy(
    all.filter(({ kept }) => kept.length === 0),
    ({ id, undoes, attended, changes }) =>
      undoes ? "undo" : undone.has(id) ? "undone" : `${attended} ${changes.length > 0}`,
  );
  const old = Object.values(kinds).flatMap((kind = []) => kind.slice(0, -RETAINED));
  const staying = new Map<number, Transaction>();
  for (const transaction of all) {
    // Without its undo, a transaction that stays would seem to stand again.
    const stays = !old.includes(transaction) || transaction.undoes?.some((id) => staying.has(id));
    if (stays) staying.set(transaction.id, transaction);
    else Deno.removeSync(transactionPath(home, transaction.id));
  }
  removeUnusedBackups(home, { transactions: [...staying.values()], damaged });
}
