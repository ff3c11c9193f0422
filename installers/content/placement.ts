/** An agent as the chooser of places sees it. Places are real paths, so links between them make them one. */
export interface Reader {
  /** Whether it is to get the item. One that is not should not see it. */
  wants: boolean;
  /** Where we may write for it, best first. */
  candidates: readonly string[];
  /** Which of `written` it would load. */
  reads(written: readonly string[]): string[];
}

/** Lower is better, and each figure outweighs all that follow it. */
function cost(
  readers: readonly Reader[],
  written: readonly string[],
  hides: (written: readonly string[]) => number,
): number[] {
  let [missed, doubled, leaked, rank] = [0, 0, 0, 0];
  for (const reader of readers) {
    const read = reader.reads(written);
    if (!reader.wants) leaked += read.length;
    else if (read.length === 0) missed++;
    else {
      doubled += read.length - 1;
      const best = reader.candidates.findIndex((place) => read.includes(place));
      rank += best < 0 ? reader.candidates.length : best;
    }
  }
  return [missed, hides(written), leaked, doubled, rank, written.length];
}

function isCheaper(a: readonly number[], b: readonly number[]): boolean {
  const index = a.findIndex((figure, at) => figure !== b[at]);
  return index >= 0 && (a[index] ?? 0) < (b[index] ?? 0);
}

/**
 * Chooses where one item is written, so that every agent that wants it loads it, and once if that can be arranged.
 * `hides` counts the user's files that a choice would hide.
 */
export function choosePlaces(
  readers: readonly Reader[],
  hides: (written: readonly string[]) => number = () => 0,
): string[] {
  const wanting = readers.filter(({ wants, candidates }) => wants && candidates.length > 0);
  let best: { written: string[]; cost: number[] } | undefined;
  function search(index: number, written: string[]): void {
    const reader = wanting[index];
    if (!reader) {
      const figures = cost(readers, written, hides);
      if (!best || isCheaper(figures, best.cost)) best = { written, cost: figures };
    } else if (reader.reads(written).length > 0) search(index + 1, written);
    else {
      for (const place of reader.candidates) search(index + 1, [...new Set([...written, place])]);
      // It may also be served by what is written for a later agent.
      const later = wanting.slice(index + 1).flatMap(({ candidates }) => candidates);
      if (later.some((place) => !reader.candidates.includes(place) && reader.reads([place]).length > 0)) {
        search(index + 1, written);
      }
    }
  }
  search(0, []);
  return best?.written ?? [];
}
