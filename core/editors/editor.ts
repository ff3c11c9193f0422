import type { Json } from "../json.ts";

/** `json` is strict: a comment or a trailing comma makes the file unparsable. */
export type EntryFormat = "json" | "jsonc" | "toml" | "env";

/** Where one entry lives in a structured file. */
export interface Slot {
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

export interface Found {
  value: Json;
  /** The entry's own spelling in the file; `restore` puts it back. */
  raw: string;
}

/**
 * What an editor must remember about one file to leave no trace in it: containers that it made, and how empty ones
 * were spelled. Editors mutate it; the caller stores it between runs. It is empty once every entry is removed.
 */
export type Memo = Record<string, string | null>;

/**
 * Splices one entry and leaves every other byte alone. A missing file is the empty text. Text that cannot be parsed,
 * or cannot take the edit, throws a `KitbagError` with exit 4 and a line.
 */
export interface EntryEditor {
  read(text: string, slot: Slot): Found | undefined;
  /** The comments inside an entry's spelling, which writing or removing it would drop. */
  comments(raw: string): string[];
  write(text: string, slot: Slot, value: Json, memo: Memo): string;
  restore(text: string, slot: Slot, raw: string, memo: Memo): string;
  remove(text: string, slot: Slot, memo: Memo): string;
}
