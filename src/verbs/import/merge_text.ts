import { diffArrays } from "diff";
import { sameJson } from "../../base/json.ts";
import { linesOf } from "../../formats/markdown.ts";

/** The lines that take the place of those from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

function hunksOf(base: string[], edited: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, count, value } of diffArrays(base, edited)) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
    if (!added) at += count;
    const last = hunks.at(-1);
    if (last && added) last.lines.push(...value);
    if (last && removed) last.end = at;
  }
  return hunks;
}

/** `base` with both edits of it. Nothing if they touch, unless they are the same there. */
export function mergeTexts(base: string, ours: string, theirs: string): string | undefined {
  // With an ending on every line, text that is added at the end does not change the line above it.
  const [lines = [], mine = [], other = []] = [base, ours, theirs].map((text) => linesOf(text.replace(/\n?$/, "\n")));
  const hunks = [...hunksOf(lines, mine), ...hunksOf(lines, other)].sort((a, b) => a.start - b.start)
    .filter((hunk, index, all) => !sameJson(hunk, all[index - 1]));
  if (hunks.some(({ start }, index) => start <= (hunks[index - 1]?.end ?? -1))) return undefined;
  for (const { start, end, lines: fresh } of hunks.reverse()) lines.splice(start, end - start, ...fresh);
  return theirs.endsWith("\n") ? lines.join("") : lines.join("").replace(/\n$/, "");
}
