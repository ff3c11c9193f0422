// A three-way merge of lines.
import { diffArrays } from "diff";
import { sameJson } from "../base/json.ts";
import { linesOf } from "./markdown.ts";
import { unionOfLines } from "./union.ts";

export interface Sides<T> {
  base: T;
  ours: T;
  theirs: T;
}

/** The lines that take the place of those from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** With an ending on every line, text that is added at the end does not change the line above it. */
export function endedLines(text: string): string[] {
  return text === "" ? [] : linesOf(text.replace(/\n?$/, "\n"));
}

function hunksOf(base: string[], edited: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, count, value } of diffArrays(base, edited)) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
    if (!added) at += count;
    const last = hunks.at(-1);
    if (last && added) last.lines = last.lines.concat(value);
    if (last && removed) last.end = at;
  }
  return hunks;
}

/**
 * What to do where both sides' edits touch: give up, keep all that either added, or take theirs. `side-by-side` keeps
 * both edits whole, and takes theirs only where they change the same line.
 */
type OnTouch = "conflict" | "keep-additions" | "side-by-side" | "theirs";

export function mergeLines({ base, ours, theirs }: Sides<string>, onTouch: OnTouch): string | undefined {
  const lines = endedLines(base);
  const hunks = hunksOf(lines, endedLines(theirs));
  const theirHunks = [...hunks];
  const isAddition = ({ start, end }: Hunk): boolean => start === end;
  for (const hunk of hunksOf(lines, endedLines(ours))) {
    const touched = theirHunks.filter(({ start, end }) => start <= hunk.end && hunk.start <= end);
    const [first] = touched;
    const overlaps = touched.some(({ start, end }) => start < hunk.end && hunk.start < end);
    if (!first) hunks.push(hunk);
    else if (sameJson(first, hunk) || onTouch === "theirs" || (overlaps && onTouch === "side-by-side")) continue;
    else if (onTouch === "conflict" || overlaps) return undefined;
    else if (isAddition(hunk) && isAddition(first)) {
      const [own, other] = [hunk.lines.join(""), first.lines.join("")];
      first.lines = linesOf(onTouch === "side-by-side" ? other + own : unionOfLines(own, other));
    } else hunks.push(hunk);
  }
  hunks.sort((a, b) => b.start - a.start || b.end - a.end);
  const merged = hunks.reduce((all, { start, end, lines }) => all.slice(0, start).concat(lines, all.slice(end)), lines);
  const decidesEnding = ours.endsWith("\n") === base.endsWith("\n") ? theirs : ours;
  return decidesEnding.endsWith("\n") ? merged.join("") : merged.join("").replace(/\n$/, "");
}
