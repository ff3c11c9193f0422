import { sameJson } from "../../base/json.ts";
import { itemOf, type Part } from "../artifact.ts";

/** A string that is an item of a list in a JSON file, as a permission is. */
export type StringItem = Part & { kind: "entry"; item: { equals: string } };

export function isStringItem(part: Part | undefined): part is StringItem {
  return part?.kind === "entry" && part.format.startsWith("json") && typeof itemOf(part) === "string";
}

/**
 * Items that come to one list, or leave it, after one that just did. They are written in one edit, since each edit
 * parses the whole file.
 */
export class ItemRun {
  #open?: { path: string; key: readonly string[]; items: StringItem[]; write(items: StringItem[]): void };

  start(path: string, { key }: StringItem, write: (items: StringItem[]) => void): void {
    this.#open = { path, key, items: [], write };
  }

  /** Tells whether the run took the item. */
  add(item: StringItem): boolean {
    return this.#open?.items.push(item) !== undefined;
  }

  /** Writes the items that wait, unless `next` may be one more of them. */
  endBefore(next?: { path: string; part: Part | undefined }): void {
    const run = this.#open;
    if (!run || (next?.path === run.path && isStringItem(next.part) && sameJson(next.part.key, run.key))) return;
    this.#open = undefined;
    if (run.items.length > 0) run.write(run.items);
    // A write that goes the usual way starts a run of its own, which `next` is no part of.
    this.#open = undefined;
  }
}
