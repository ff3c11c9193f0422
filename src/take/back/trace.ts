// Makes an edit of a text that kitbag generated in the files of the kit that the text came from.
import { diffArrays } from "diff";
import { orElse } from "../../base/errors.ts";
import { lineEndingOf, toLf } from "../../base/text.ts";
import { linesOf } from "../../formats/markdown.ts";
import { filled, type Placeholders } from "../../kit/placeholders.ts";
import { portable } from "../portable.ts";

interface Line {
  /** Which of the kit's files it came from, and where in it. */
  file: number;
  index: number;
}

function bare(text: string): string[] {
  return toLf(text).replace(/\n$/, "").split("\n");
}

/** For each installed line, the line of the kit that it is a copy of. Installing may have changed, added or left out some. */
function trace(
  sources: readonly string[],
  installed: readonly string[],
  values: Placeholders | undefined,
): (Line | undefined)[] {
  const all = sources.flatMap((text, file) => bare(text).map((line, index) => ({ line, file, index })));
  const traced: (Line | undefined)[] = [];
  let at = 0;
  const written = all.map(({ line }) => orElse(() => filled(line, values, undefined)) ?? line);
  for (const { added, removed, count } of diffArrays(written, [...installed])) {
    if (added) traced.push(...Array.from({ length: count }, () => undefined));
    else if (!removed) traced.push(...all.slice(at, at + count));
    if (!added) at += count;
  }
  return traced;
}

const BLOCK_TAG = /\{%-?\s*(end)?(?:if|unless|case|for|tablerow|capture|comment|raw)\b/g;

/** Whether the end of this start of a Liquid template lies in a tag's body. */
function endsInBody(text: string): boolean {
  return [...text.matchAll(BLOCK_TAG)].reduce((depth, [, end]) => depth + (end ? -1 : 1), 0) > 0;
}

/** The file of the line that has most words in common with `line`, if any has one. */
function mostAlike(line: string, others: readonly [file: number, line: string][]): number | undefined {
  const wordsOf = (text: string): Set<string> => new Set(text.match(/[\p{L}\p{N}]+/gu));
  return others.map(([file, other]) => ({ file, shared: wordsOf(other).intersection(wordsOf(line)).size }))
    .filter(({ shared }) => shared > 0).sort((a, b) => b.shared - a.shared)[0]?.file;
}

interface Slot {
  line: string;
  above: string[];
  below: string[];
  gone: boolean;
}

/**
 * Where lines that were added after the first `at` of a template's output go. Only a replacement, or two neighbours
 * in one body, shows that they are meant for that body.
 */
function placeInTemplate(
  lines: readonly Slot[],
  traced: readonly (Line | undefined)[],
  at: number,
): string[] | undefined {
  const [previous, next] = [traced[at - 1]?.index, traced[at]?.index];
  const isOutside = (count: number): boolean => !endsInBody(lines.slice(0, count).map(({ line }) => line).join(""));
  if (previous !== undefined && (lines[previous]?.gone || next === previous + 1 || isOutside(previous + 1))) {
    return lines[previous]?.below;
  }
  if (next !== undefined && isOutside(next)) return lines[next]?.above;
  return at === traced.length ? lines.at(-1)?.below : at === 0 ? lines[0]?.above : undefined;
}

/**
 * Makes to the kit's files the edit that turned `installed` into `edited`. Gives nothing if the edit touches a line
 * that kitbag made or rewrote, since no line of the kit is that line.
 */
export function carryBack(
  sources: readonly string[],
  installed: string,
  edited: string,
  isTemplate: boolean,
  values: Placeholders | undefined,
): string[] | undefined {
  const before = bare(installed);
  const traced = trace(sources, before, values);
  const files = sources.map((text) => linesOf(text).map((line): Slot => ({ line, above: [], below: [], gone: false })));
  const slot = (line: Line | undefined) => line && files[line.file]?.[line.index];
  let [at, replaced] = [0, 0];
  for (const { added, removed, count, value } of diffArrays(before, bare(edited))) {
    if (removed) {
      replaced = at;
      for (let index = at; index < at + count; index++) {
        const target = slot(traced[index]);
        if (!target && before[index]?.trim()) return undefined;
        if (target) target.gone = true;
      }
    } else if (added) {
      const [previous, next] = [slot(traced[at - 1]), slot(traced[at])];
      const target = isTemplate
        ? placeInTemplate(files[0] ?? [], traced, at)
        : previous?.below ?? next?.above ?? slot(traced.slice(0, at).findLast(Boolean))?.below;
      if (!target) return undefined;
      const gone = traced.slice(replaced, at).flatMap((line) => line ?? []);
      let file = gone[0]?.file;
      for (const line of value) {
        // Where lines of several files were replaced together, each new one goes with the old one that it is most like.
        file = mostAlike(line, gone.map((each) => [each.file, slot(each)?.line ?? ""])) ?? file;
        const own = gone[0]?.file === gone.at(-1)?.file
          ? target
          : slot(gone.findLast((each) => each.file === file))?.below;
        (own ?? target).push(portable(line, values, gone.map((each) => slot(each)?.line).join("")));
      }
    } else {
      replaced = at + count;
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
