// kitbag's own JSON files. A transaction keeps only what it changed in them, and the backups one whole copy of each.
import { Disk, type Node, statusOf } from "../../base/disk.ts";
import { Exit, type KitbagError, orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson } from "../../base/json.ts";
import { basename } from "../../base/path.ts";
import { RECORDS, shellQuote } from "../../base/paths.ts";
import { decode, encode } from "../../base/text.ts";
import { removeIfPresent } from "../../base/write.ts";
import type { Step } from "../draft.ts";
import { parseStored, storedText } from "../stored/mod.ts";
import { backupPath, readJournal, removeHalfWritten, saveBackup, type SavedStep } from "./mod.ts";

/** Records are maps of maps down to this depth. What lies below, such as one receipt, is taken whole. */
const RECORD_DEPTH = 4;

export type RecordName = keyof typeof RECORDS;
export const RECORD_NAMES = Object.keys(RECORDS) as RecordName[];

export const recordPath = (home: string, name: RecordName): string => `${home}/${RECORDS[name]}`;

/** The record that a real path holds. The user may have made it a link to a file of any name. */
export function recordAt(disk: Disk, home: string, path: string): RecordName | undefined {
  return RECORD_NAMES.find((name) => orElse(() => disk.real(recordPath(home, name))) === path) ??
    RECORD_NAMES.find((name) => basename(path) === `${name}.json`);
}

const parsed = new WeakMap<Uint8Array, JsonObject>();

/** Returns a record's data, which must not be changed. One run reads the same receipts many times. */
export function parseRecord(name: RecordName, bytes: Uint8Array, path: string, home?: string): Readonly<JsonObject> {
  return parsed.getOrInsertComputed(bytes, () => parseStored(name, decode(bytes, path, Exit.badTarget), path, home));
}

/** What `data` has that `other` lacks or has otherwise. */
function differing(data: JsonObject, other: JsonObject, depth = 1): JsonObject {
  return Object.fromEntries(
    Object.entries(data).filter(([key, value]) => !sameJson(value, other[key])).map(([key, value]) => {
      const theirs = other[key];
      return [
        key,
        depth < RECORD_DEPTH && isObject(value) && isObject(theirs) ? differing(value, theirs, depth + 1) : value,
      ];
    }),
  );
}

/** A step as the journal keeps it: each side of a record is cut down to what differs from the other. */
export function trimmed(step: Step, home: string): Step {
  const { path, record, before, after } = step;
  const name = record && recordAt(new Disk(), home, path);
  if (!name || before?.type !== "file" || after?.type !== "file") return step;
  const old = parseRecord(name, before.bytes, path, home);
  const changed = parseRecord(name, after.bytes, path, home);
  const side = (data: JsonObject, other: JsonObject): Node => ({
    ...after,
    bytes: encode(storedText(name, differing(data, other), JSON.stringify)),
  });
  return { ...step, before: side(old, changed), after: side(changed, old) };
}

/** Takes the change from `before` to `after` out of `now`. With `keepsNewer`, a value that was set again since stays. */
export function unmerge(
  now: Json | undefined,
  before: Json | undefined,
  after: Json | undefined,
  keepsNewer = false,
  depth = 0,
): Json | undefined {
  if (sameJson(before, after) || (keepsNewer && !isObject(now) && !sameJson(now, after))) return now;
  if (sameJson(now, after) || depth >= RECORD_DEPTH || !isObject(now)) return before;
  const [old, changed] = [isObject(before) ? before : {}, isObject(after) ? after : {}];
  return Object.fromEntries([...new Set([...Object.keys(now), ...Object.keys(old)])].flatMap((key) => {
    const value = unmerge(now[key], old[key], changed[key], keepsNewer, depth + 1);
    return value === undefined ? [] : [[key, value]];
  }));
}

/** Renews the copy of each record that is among `written`, or has none yet. A damaged record is never copied. */
export function copyRecords(home: string, written: readonly { path: string; after?: Node | null }[]): void {
  const disk = new Disk();
  for (const name of RECORD_NAMES) {
    const path = disk.real(recordPath(home, name));
    const copy = backupPath(home, `${name}.json`);
    const step = written.find((each) => each.path === path);
    if (!step && statusOf(copy)) continue;
    const bytes = step?.after?.type === "file" ? step.after.bytes : orElse(() => disk.bytes(path));
    if (!bytes || !orElse(() => parseRecord(name, bytes, path, home))) continue;
    try {
      saveBackup(home, bytes, true, `${name}.json`);
    } catch {
      // A full disk must not fail a finished run, nor its rollback. No copy is better than an old one, and the next
      // transaction makes it.
      removeHalfWritten(home);
      removeIfPresent(copy);
    }
  }
}

/** Drops the copies of the records that these steps deleted. */
export function dropCopies(home: string, steps: readonly Step[]): void {
  for (const { path, record, after } of steps) if (record && !after) removeIfPresent(backupPath(home, basename(path)));
}

/** The backup that holds a record as kitbag last wrote it. */
function copyOf(home: string, name: RecordName): string | undefined {
  const copy = backupPath(home, `${name}.json`);
  if (statusOf(copy)) return copy;
  const isIt = ({ path, record }: SavedStep): boolean => record === true && path.endsWith(`/${RECORDS[name]}`);
  const last = readJournal(home).transactions.findLast(({ steps }) => steps.some(isIt));
  const after = last?.hasWholeRecords && last.steps.find(isIt)?.after;
  return after?.type === "file" && statusOf(backupPath(home, after.hash)) ? backupPath(home, after.hash) : undefined;
}

/** The command that brings a record back, if it has a copy. */
export function restoreRemedy(home: string, name: RecordName): string[] {
  const copy = orElse(() => copyOf(home, name));
  if (copy === undefined) return [];
  return [
    `\`cp ${shellQuote(copy)} ${shellQuote(recordPath(home, name))}\` brings it back as kitbag last wrote it.`,
  ];
}

/** The error of a record that cannot be used, with the way to get it back. A newer kitbag's record is not damaged. */
export function withCopy(error: KitbagError, home: string, name: RecordName): KitbagError {
  if (error.cause === "newer-format") return error;
  return error.with({ remedy: [...restoreRemedy(home, name), ...error.remedies] });
}

/** What `check` makes of a record; nothing if the file is missing. */
export function readRecord<T>(
  disk: Disk,
  home: string,
  name: RecordName,
  check: (data: JsonObject, text: string) => T,
): T | undefined {
  const path = recordPath(home, name);
  return orElse(() => {
    const text = disk.text(path);
    return text === undefined ? undefined : check(parseStored(name, text, path, home), text);
  }, (error) => {
    throw withCopy(error, home, name);
  });
}
