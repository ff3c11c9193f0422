import { toLf } from "../base/text.ts";

/** Follows Markdown code fences, one line at a time. */
export class Fences {
  /** The backticks or tildes that opened the current fence. */
  open: string | undefined;

  /** Takes the next line, and tells whether it is code: a fence, or inside one. */
  next(line: string): boolean {
    const [, run, rest = ""] = /^ {0,3}(`{3,}|~{3,})([^]*)$/.exec(line) ?? [];
    if (this.open !== undefined) {
      if (run?.startsWith(this.open) && rest.trim() === "") this.open = undefined;
      return true;
    }
    if (run === undefined || (run.startsWith("`") && rest.includes("`"))) return false;
    this.open = run;
    return true;
  }
}

/** Lines with their endings, so that joining them gives the text back. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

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
function withInertMentions(text: string): string {
  if (!text.includes("@")) return text;
  return mapProse(
    text,
    (prose) =>
      prose.replace(/(?<![\p{L}\p{N}(/:=])(?<!\w[_.+-])@[^\s`*()[\]<>|"',;]*[^\s`*()[\]<>|"',;.:!?]/gu, "`$&`"),
  );
}

/** Closes a code fence that the text leaves open, so that it cannot swallow what follows. */
function withClosedFences(text: string): string {
  const fences = new Fences();
  for (const line of linesOf(text)) fences.next(line);
  return fences.open === undefined ? text : `${text.trimEnd()}\n${fences.open}`;
}

/** Closes an open HTML comment. Claude and Qwen drop comments, so it would hide the texts up to our next marker. */
function withClosedComment(text: string): string {
  const isOpen = text.lastIndexOf("<!--") > text.lastIndexOf("-->") &&
    findInProse(text, /<!--|-->/g).at(-1)?.match[0] === "<!--";
  return isOpen ? `${text}\n-->` : text;
}

/** A text as it may stand among others in an instruction file. */
export function inertText(text: string): string {
  const trimmed = toLf(text).replace(/^(?:[ \t]*\n)+/, "").trimEnd();
  // At the top of a file, a horizontal rule would open frontmatter, and the text below it would be dropped.
  return withClosedComment(withClosedFences(withInertMentions(trimmed.replace(/^---(?=[ \t]*\n)/, "***"))));
}

/** Matches the frontmatter at the start of a text, with its fences. Its one group is the YAML between them. */
export const FRONTMATTER = /^\uFEFF?(?:[ \t]*\r?\n)*---[ \t]*\r?\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
