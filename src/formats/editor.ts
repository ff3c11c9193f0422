import { Exit, KitbagError } from "../base/errors.ts";
import { canonicalJson, type Json } from "../base/json.ts";

/** `json` is strict: a comment or a trailing comma makes the file unparsable. */
export type EntryFormat = "json" | "jsonc" | "toml" | "env";

/** Where one entry lives in a structured file. */
export interface EntryAddress {
  key: readonly string[];
  /** Present when `key` names a list and the entry is one item of it. */
  item?: ListItem;
}

export type ListItem =
  /** The item that deep-equals this value. */
  | { equals: Json }
  /**
   * The item whose JSON text matches this regular expression. With `group`, the list holds groups, the item is in some
   * group's `field` list, and a new item is appended in a group of its own that also has the `with` members.
   */
  | { matches: string; group?: { field: string; with?: Record<string, Json> } };

export interface FoundEntry {
  value: Json;
  /** The entry's own spelling in the file; `restore` puts it back. */
  raw: string;
}

/**
 * What an editor must remember about one file to leave no trace in it: containers that it made, and how empty ones
 * were spelled. Editors mutate it; the caller stores it between runs. It is empty once every entry is removed.
 */
export type LayoutNotes = Record<string, string | null>;

/**
 * Splices one entry and leaves every other byte alone. A missing file is the empty text. Text that cannot be parsed,
 * or cannot take the edit, throws a `KitbagError` with exit 4 and a line.
 */
export interface EntryEditor {
  read(text: string, address: EntryAddress): FoundEntry | undefined;
  /** The comments inside an entry's spelling, which writing or removing it would drop. */
  comments(raw: string): string[];
  write(text: string, address: EntryAddress, value: Json, layout: LayoutNotes): string;
  restore(text: string, address: EntryAddress, raw: string, layout: LayoutNotes): string;
  remove(text: string, address: EntryAddress, layout: LayoutNotes): string;
}

/**
 * - `added`: an entry that we inserted, as opposed to one that we wrote over.
 * - `made`: a container that we made; the empty path is the document itself.
 * - `padding`: the white space in a container that was empty.
 * - `places`: where the pieces of a replaced TOML table stood.
 */
const NOTES = ["added", "made", "padding", "places"] as const;

export function noteKey(note: typeof NOTES[number], subject: EntryAddress | readonly string[]): string {
  return `${note}:${canonicalJson(subject)}`;
}

/** Drops an entry's note. With our last entry every other note goes too, since what is left is the user's. */
export function forgetEntry(layout: LayoutNotes, address: EntryAddress): void {
  delete layout[noteKey("added", address)];
  const keys = Object.keys(layout);
  if (keys.some((key) => key.startsWith("added:"))) return;
  for (const key of keys) if (NOTES.some((note) => key.startsWith(`${note}:`))) delete layout[key];
}

/** The deepest nesting that is read: more than any configuration has, and less than overflows the stack. */
export const MAX_DEPTH = 200;

export function tooDeep(line: number): KitbagError {
  const remedy = "flatten the file";
  return new KitbagError(Exit.badTarget, `nested more than ${MAX_DEPTH} levels deep`, { line, remedy });
}

export interface Span {
  start: number;
  end: number;
}

export function splice(text: string, { start, end }: Span, replacement = ""): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
