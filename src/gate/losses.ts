// Removals that the user may not have meant. Taken into a kit, they would weaken every machine.
import { isObject, type Json } from "../base/json.ts";
import type { Doubt } from "./doubt.ts";
import type { Setting } from "./logins.ts";

/** Below these numbers, losing most entries is an everyday edit of a small file. */
const FEWEST_LOST = 2;
const FEWEST_REPLACED = 4;

/** Returns a doubt if a file has lost most of the `count` entries that it had, as when a program overwrites it. */
export function doubtsAboutLoss(
  path: string,
  count: number,
  removed: readonly Setting[],
  added: readonly Setting[],
): Doubt[] {
  const listOf = ({ key }: Setting): string => key.join("\0");
  const addedByList = Map.groupBy(added, listOf);
  const lost = [...Map.groupBy(removed, listOf)]
    .reduce((sum, [list, { length }]) => sum + Math.max(0, length - (addedByList.get(list)?.length ?? 0)), 0);
  const isMost = (part: number, fewest: number): boolean => part >= fewest && part > count / 2;
  if (!isMost(lost, FEWEST_LOST) && !isMost(removed.length, FEWEST_REPLACED)) return [];
  return [{
    path,
    reason: `has lost ${removed.length} of its ${count} entries at once`,
    remedy: "`kitbag sync --force` puts them back. If you meant it, `kitbag push -y` removes them everywhere.",
    needs: "yes",
  }];
}

function wordsOf(value: Json): string[] {
  if (typeof value !== "object") return String(value).match(/[\w./-]+/g) ?? [];
  return Object.entries(value ?? {}).flatMap(([name, member]) => name === "type" ? [] : wordsOf(member));
}

/**
 * Whether an item that left a list was edited into one that is withheld, so that the kit must keep the old one. A
 * permission that grants something is never kept so: it may have been narrowed.
 */
export function isOldVersionOf(removed: Setting, withheld: Setting): boolean {
  if (removed.key.join("\0") !== withheld.key.join("\0")) return false;
  if (!isObject(removed.value) && /allow/i.test(removed.key.at(-1) ?? "")) return false;
  const old = new Set(wordsOf(removed.value));
  return old.intersection(new Set(wordsOf(withheld.value))).size * 2 >= old.size;
}
