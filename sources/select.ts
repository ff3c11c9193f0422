import { Exit, KitbagError } from "../core/errors.ts";
import type { Candidate } from "./discover.ts";
import type { SourceEntry } from "./entry.ts";
import { type Item, safeName } from "./item.ts";

export type Selection = Pick<SourceEntry, "only" | "skip" | "rename">;

/** Every way to name an item: `NAME` and `PLUGIN/NAME`. */
export function spellings({ plugin }: Pick<Item, "plugin">, names: readonly string[]): string[] {
  return [...names.map((name) => `${plugin.name}/${name}`), ...names];
}

function isNamed(list: readonly string[] | undefined, names: readonly string[]): boolean {
  return list !== undefined && names.some((name) => list.includes(name));
}

/** Reads the selected items and renames them. */
export function select(candidates: readonly Candidate[], { only, skip, rename = {} }: Selection): Item[] {
  return candidates.flatMap((candidate): Item[] => {
    const placeNames = spellings(candidate, [candidate.name]);
    if (isNamed(skip, placeNames)) return [];
    let item: Item;
    try {
      item = candidate.read();
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      if (only && !isNamed(only, placeNames)) return [];
      if (error.exit === Exit.refused) error.details.remedy += ` --skip ${candidate.name} leaves it out.`;
      throw error;
    }
    const names = spellings(item, item.aliases);
    const old = names.find((name) => Object.hasOwn(rename, name));
    const renamed = old === undefined ? item.name : safeName(rename[old] ?? "", item.origin);
    if (isNamed(skip, [...names, renamed]) || (only && !isNamed(only, [...names, renamed]))) return [];
    return [{ ...item, name: renamed }];
  });
}
