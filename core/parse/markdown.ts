import { Fences, linesOf } from "../fences.ts";

/** Applies `change` to every stretch of Markdown that is neither a fenced block nor a code span. */
function mapProse(text: string, change: (prose: string, line: number) => string): string {
  const fences = new Fences();
  return linesOf(text).map((line, index) =>
    fences.next(line) ? line : line.replace(
      /(?<![`\\])(`+)(?!`).*?(?<!`)\1(?!`)|([^`]+|`+)/gs,
      (whole, _ticks, prose: string | undefined) => prose === undefined ? whole : change(prose, index + 1),
    )
  ).join("");
}

/** Every match of a global pattern outside code, with its line. */
export function findInProse(text: string, pattern: RegExp): { match: RegExpExecArray; line: number }[] {
  const found: { match: RegExpExecArray; line: number }[] = [];
  mapProse(text, (prose, line) => {
    for (const match of prose.matchAll(pattern)) found.push({ match, line });
    return prose;
  });
  return found;
}

/** The lines outside fenced code. */
export function proseLines(text: string): string[] {
  const fences = new Fences();
  return text.split(/\r?\n/).filter((line) => !fences.next(line));
}

/** Puts a bare `@name` in backticks, since several agents would read it as a file to import. */
export function withInertMentions(text: string): string {
  if (!text.includes("@")) return text;
  return mapProse(
    text,
    (prose) =>
      prose.replace(/(?<![\p{L}\p{N}(/:=])(?<!\w[_.+-])@[^\s`*()[\]<>|"',;]*[^\s`*()[\]<>|"',;.:!?]/gu, "`$&`"),
  );
}

/** Closes a code fence that the text leaves open, so that it cannot swallow what follows. */
export function withClosedFences(text: string): string {
  const fences = new Fences();
  for (const line of linesOf(text)) fences.next(line);
  return fences.open === undefined ? text : `${text.trimEnd()}\n${fences.open}`;
}
