// Removals that the user may not have meant. Taken into a kit, they would weaken every machine.
import { isObject, type Json } from "../base/json.ts";
import { shellQuote } from "../base/paths.ts";
import { isVersionOf } from "../formats/data.ts";
import type { Doubt } from "./doubt.ts";
import type { Setting } from "./logins.ts";

/** Below these numbers, losing most entries is an everyday edit of a small file. */
const FEWEST_LOST = 2;
const FEWEST_REPLACED = 4;
const FEWEST_GUARDS = 3;

export function lossDoubt(path: string, reason: string): Doubt {
  const remedy = `\`kitbag sync --force --only ${
    shellQuote(path)
  }\` puts that back. If you meant it, \`kitbag push -y\` removes it everywhere.`;
  return { path, reason, remedy, needs: "yes" };
}

/** Settings that hold an agent back. */
function isGuard({ key }: Setting): boolean {
  return key[0] === "hooks" || key.at(-1) === "deny";
}

/** Returns a doubt if a file has lost half of the entries that it `had`, or all its guards, as when a program overwrites it. */
export function doubtsAboutLoss(
  path: string,
  had: readonly Setting[],
  removed: readonly Setting[],
  added: readonly Setting[],
): Doubt[] {
  const listOf = ({ key }: Setting): string => key.join("\0");
  const addedByList = Map.groupBy(added, listOf);
  const lost = [...Map.groupBy(removed, listOf)]
    .reduce((sum, [list, { length }]) => sum + Math.max(0, length - (addedByList.get(list)?.length ?? 0)), 0);
  const isHalf = (part: number, fewest: number): boolean => part >= fewest && part >= had.length / 2;
  const guards = had.filter(isGuard).length;
  const isUnguarded = guards >= FEWEST_GUARDS && removed.filter(isGuard).length === guards && !added.some(isGuard);
  if (!isHalf(lost, FEWEST_LOST) && !isHalf(removed.length, FEWEST_REPLACED) && !isUnguarded) return [];
  return [lossDoubt(path, `has lost ${removed.length} of its ${had.length} entries at once`)];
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
  if (isVersionOf(removed.value, withheld.value)) return true;
  const old = new Set(wordsOf(removed.value));
  return old.intersection(new Set(wordsOf(withheld.value))).size * 2 >= old.size;
}
