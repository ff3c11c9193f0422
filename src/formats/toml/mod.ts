import { commentsIn, parseTomlDocument, parseTomlExactly, startsWith } from "./document.ts";
import { spellExactly, spellPair, spellPath, spellTable } from "./spell.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson } from "../../base/json.ts";
import { lineAt } from "../../base/text.ts";
import {
  type EntryAddress,
  type EntryEditor,
  forgetEntry,
  type FoundEntry,
  type LayoutNotes,
  noteKey,
  splice,
} from "../editor.ts";
import { appendTable, insertEntry, removeRuns, runsOf, tableLineBreak, tidy } from "./splice.ts";

/** Where the runs of a replaced entry stood, as offset and length, in a text that had this length without them. */
interface Places {
  length: number;
  runs: [number, number][];
}

function read(text: string, { key, item }: EntryAddress): FoundEntry | undefined {
  if (item) throw refusal(text, key, `cannot edit one item of the TOML list "${key.join(".")}"`, "set the whole list");
  const value = valueAt(text, key);
  if (value === undefined) return undefined;
  // Inside an inline table, an entry has no statement of its own.
  const raw = runsOf(text, key).map(({ start, end }) => text.slice(start, end)).join("\n");
  return { value: structuredClone(value), raw: raw || spellPair(key.slice(-1), value) };
}

function write(text: string, address: EntryAddress, value: Json, layout: LayoutNotes): string {
  const { key } = address;
  if (sameJson(read(text, address)?.value, value)) return text;
  const runs = runsOf(text, key);
  const only = runs.length === 1 ? runs[0] : undefined;
  const notes: LayoutNotes = {};
  let edited: string;
  if (only?.kind === "pair") {
    edited = splice(text, only, spellPair(key.slice(only.table.length), value));
  } else if (only && isObject(value)) {
    edited = splice(text, only, spellTable(key, value, tableLineBreak(text)));
  } else {
    // The entry is new, or is scattered, or stops being a table: there is no one place to write over.
    const rest = runs.reduceRight((text, run) => splice(text, run), text);
    const places: Places = { length: rest.length, runs: runs.map(({ start, end }) => [start, end - start]) };
    if (runs.length) notes[noteKey("places", address)] = JSON.stringify(places);
    notes[noteKey("added", address)] = null;
    edited = insertEntry(rest, key, value, notes);
  }
  if (!keepsTheRest(text, edited, key) || !sameJson(valueAt(edited, key), value)) throw cannotEdit(text, key);
  Object.assign(layout, notes);
  return edited;
}

function restore(text: string, address: EntryAddress, raw: string, layout: LayoutNotes): string {
  const { key } = address;
  const unchanged = read(text, address)?.raw === raw;
  const restored = unchanged ? text : waysToRestore(text, address, raw, layout)
    .find((edited) => keepsTheRest(text, edited, key) && valueAt(edited, key) !== undefined);
  if (restored === undefined) throw cannotEdit(text, key);
  delete layout[noteKey("places", address)];
  forgetEntry(layout, address);
  return restored;
}

/** Texts with `raw` put back, the closest to the original first. A place can change its meaning, so check each. */
function* waysToRestore(
  text: string,
  address: EntryAddress,
  raw: string,
  layout: LayoutNotes,
): Generator<string, undefined> {
  const { key } = address;
  const runs = runsOf(text, key);
  const rest = tidy(removeRuns(text, runs), key.slice(0, -1), { ...layout });
  const places: Places | null = JSON.parse(layout[noteKey("places", address)] ?? "null");
  if (places?.length === rest.length) {
    let taken = 0;
    yield places.runs.reduce((text, [start, length]) => {
      const run = raw.slice(taken, taken + length);
      taken += length + 1;
      return splice(text, { start, end: start }, run);
    }, rest);
  }
  if (runs[0] && runs.length === 1) yield splice(text, runs[0], raw);
  if (raw.startsWith("[")) yield appendTable(rest, raw);
  for (let depth = key.length - 1; depth >= 0; depth--) {
    const alone = depth ? `[${spellPath(key.slice(0, depth))}]\n${raw}` : raw;
    const value = keepsTheRest("", alone, key) ? valueAt(alone, key) : undefined;
    if (value !== undefined) yield insertEntry(rest, key, value, {});
  }
}

function remove(text: string, address: EntryAddress, layout: LayoutNotes): string {
  const { key } = address;
  const edited = tidy(read(text, address) ? removeRuns(text, runsOf(text, key)) : text, key.slice(0, -1), layout);
  if (!keepsTheRest(text, edited, key) || valueAt(edited, key) !== undefined) throw cannotEdit(text, key);
  delete layout[noteKey("places", address)];
  forgetEntry(layout, address);
  return edited;
}

function valueAt(text: string, key: readonly string[]): Json | undefined {
  let value: Json | undefined = parseTomlDocument(text).value;
  for (const [depth, name] of key.entries()) {
    if (!isObject(value)) {
      const path = key.slice(0, depth);
      throw refusal(text, path, `"${path.join(".")}" is not a table`, "make it a table, or remove it");
    }
    if (!Object.hasOwn(value, name)) return undefined;
    value = value[name];
  }
  return value;
}

/** Whether `edited` is valid, and means the same as `text` apart from `key`. */
function keepsTheRest(text: string, edited: string, key: readonly string[]): boolean {
  const before = without(parseTomlDocument(text).value, key);
  return orElse(() => sameJson(before, without(parseTomlDocument(edited).value, key))) ?? false;
}

/** The table less one key, and less the tables that this leaves empty, since those come and go with the entry. */
function without(table: JsonObject, [first, ...below]: readonly string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(table).flatMap(([name, value]): [string, Json][] => {
      if (name !== first) return [[name, value]];
      if (!below.length) return [];
      if (!isObject(value)) return [[name, value]];
      const rest = without(value, below);
      return Object.keys(rest).length ? [[name, rest]] : [];
    }),
  );
}

function cannotEdit(text: string, key: readonly string[]): KitbagError {
  const inline = parseTomlDocument(text).statements
    .find(({ kind, path }) => kind === "pair" && path.length < key.length && startsWith(key, path))?.path;
  if (!inline) return refusal(text, key, `cannot edit "${key.join(".")}" safely`, "make this change by hand");
  const cause = `cannot edit "${key.join(".")}": "${inline.join(".")}" is an inline table`;
  return refusal(text, inline, cause, `rewrite it as a [${spellPath(inline)}] table`);
}

function refusal(text: string, path: readonly string[], cause: string, remedy: string): KitbagError {
  const statement = parseTomlDocument(text).statements.find((statement) =>
    startsWith(statement.path, path) || (statement.kind === "pair" && startsWith(path, statement.path))
  );
  return new KitbagError(Exit.badTarget, cause, { line: lineAt(text, statement?.start ?? 0), remedy });
}

/** An object is a whole table, any other value one key. Each edit is parsed again and compared before it is returned. */
export const tomlEditor: EntryEditor = { read, comments: commentsIn, write, restore, remove };

/** Spells the value of a pair in another way, which has to mean the same as JSON. */
export function respellToml(text: string, key: readonly string[], spelling: string): string {
  const [pair] = runsOf(text, key);
  if (pair?.kind !== "pair") return text;
  const edited = splice(text, pair, `${spellPath(key.slice(pair.table.length))} = ${spelling}`);
  if (keepsTheRest(text, edited, key) && sameJson(valueAt(edited, key), valueAt(text, key))) return edited;
  throw cannotEdit(text, key);
}

/** Returns how a text spells the value at `key`: as its pair has it, or else so that it keeps its type. */
export function spellingIn(text: string, key: readonly string[]): string {
  const [run] = runsOf(text, key);
  const pair = run?.kind === "pair" && run.path.length === key.length ? text.slice(run.start, run.end) : "";
  const written = /^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+=[ \t]*([^]+)/.exec(pair)?.[1];
  if (written !== undefined && commentsIn(written).length === 0) return written;
  return spellExactly(key.reduce((table, name) => Reflect.get(Object(table), name), parseTomlExactly(text)));
}
