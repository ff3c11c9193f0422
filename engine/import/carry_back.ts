import { diffArrays } from "diff";
import { lineEndingOf, toLf } from "../../core/bytes.ts";
import { linesOf } from "../../core/fences.ts";

interface Line {
  /** Which of the kit's files it came from, and where in it. */
  file: number;
  index: number;
}

function bare(text: string): string[] {
  return toLf(text).replace(/\n$/, "").split("\n");
}

/** For each installed line, the line of the kit that it is a copy of. Installing may have changed, added or left out some. */
function trace(sources: readonly string[], installed: readonly string[]): (Line | undefined)[] {
  const all = sources.flatMap((text, file) => bare(text).map((line, index) => ({ line, file, index })));
  const traced: (Line | undefined)[] = [];
  let at = 0;
  for (const { added, removed, count } of diffArrays(all.map(({ line }) => line), [...installed])) {
    if (added) traced.push(...Array.from({ length: count }, () => undefined));
    else if (!removed) traced.push(...all.slice(at, at + count));
    if (!added) at += count;
  }
  return traced;
}

/**
 * Makes to the kit's files the edit that turned `installed` into `edited`. Gives nothing if the edit touches a line
 * that kitbag made or rewrote, since no line of the kit is that line.
 */
export function carryBack(sources: readonly string[], installed: string, edited: string): string[] | undefined {
  const before = bare(installed);
  const traced = trace(sources, before);
  const files = sources.map((text) =>
    linesOf(text).map((line) => ({ line, above: [] as string[], below: [] as string[], gone: false }))
  );
  const slot = (line: Line | undefined) => line && files[line.file]?.[line.index];
  let at = 0;
  for (const { added, removed, count, value } of diffArrays(before, bare(edited))) {
    if (removed) {
      for (let index = at; index < at + count; index++) {
        const target = slot(traced[index]);
        if (target) target.gone = true;
        else if (before[index]?.trim()) return undefined;
      }
    } else if (added) {
      const [previous, next] = [slot(traced[at - 1]), slot(traced[at])];
      const target = previous?.below ?? next?.above ?? slot(traced.slice(0, at).findLast(Boolean))?.below;
      if (!target) return undefined;
      target.push(...value);
    }
    if (!added) at += count;
  }
  return files.map((lines, file) => {
    const eol = lineEndingOf(sources[file] ?? "");
    const ended = (added: readonly string[]): string => added.map((line) => line + eol).join("");
    return lines.map(({ line, above, below, gone }) =>
      ended(above) + (gone ? "" : line + (below.length > 0 && !line.endsWith("\n") ? eol : "")) + ended(below)
    ).join("");
  });
}
