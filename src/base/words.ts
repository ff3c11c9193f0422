export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function firstFew(names: readonly string[], shown: number): string {
  return names.slice(0, shown).join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}

import { Exit, KitbagError } from "./errors.ts";

function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const [i, letter] of [...a].entries()) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + (letter === b[j] ? 0 : 1)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

/** The candidate that `typed` most likely meant, if any is close. */
export function nearest(typed: string, candidates: readonly string[]): string | undefined {
  const word = typed.toLowerCase().slice(0, 80);
  const [best] = candidates.map((candidate) => ({ candidate, steps: distance(word, candidate.toLowerCase()) }))
    .sort((a, b) => a.steps - b.steps);
  if (best && best.steps <= Math.max(2, Math.floor(word.length / 3))) return best.candidate;
  return word.length > 2 ? candidates.find((candidate) => candidate.toLowerCase().includes(word)) : undefined;
}

/** "Did you mean …?" where there is a near match, and the valid names. */
export function suggestion(typed: string, candidates: readonly string[]): string {
  const match = nearest(typed, candidates);
  const shown = candidates.length > 40 ? [...candidates.slice(0, 40), "…"] : candidates;
  return (match ? `Did you mean "${match}"? ` : "") +
    (shown.length > 0 ? `Valid: ${shown.join(", ")}.` : "There are none.");
}

export function unknownName(what: string, typed: string, candidates: readonly string[]): KitbagError {
  return new KitbagError(Exit.usage, `unknown ${what} "${typed}"`, { remedy: suggestion(typed, candidates) });
}
