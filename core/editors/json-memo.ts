import { canonicalJson } from "../json.ts";
import type { Memo, Slot } from "./editor.ts";

/**
 * - `added`: an entry that we inserted, as opposed to one that we wrote over.
 * - `made`: a container that we made; the empty path is the document itself.
 * - `padding`: the white space in a container that was empty.
 * - `places`: where the pieces of a replaced TOML table stood.
 */
const FACTS = ["added", "made", "padding", "places"] as const;

export function memoKey(fact: typeof FACTS[number], subject: Slot | readonly string[]): string {
  return `${fact}:${canonicalJson(subject)}`;
}

/** Once our last entry is gone, whatever still stands is the user's, so every other note goes too. */
export function forgetEntry(memo: Memo, slot: Slot): void {
  delete memo[memoKey("added", slot)];
  const keys = Object.keys(memo);
  if (keys.some((key) => key.startsWith("added:"))) return;
  for (const key of keys) if (FACTS.some((fact) => key.startsWith(`${fact}:`))) delete memo[key];
}
