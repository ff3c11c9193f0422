// What a copy from a web page or a chat does to YAML or JSON, where the parser's own message would not name the cause.
import { type ExitCode, KitbagError } from "../base/errors.ts";

const ODD_SPACES = /[\u00A0\u2007\u202F\u3000]/g;
/** In the first column nothing can be part of a longer value, so a match there is certain. */
const AT_TOP_LEVEL = /^(?:[\w-]+:?|-)?[\u00A0\u2007\u202F\u3000]/;
const IN_SYNTAX = /^[ \t]*(?:- +)?(?:[\w-]+:?|-)?[\u00A0\u2007\u202F\u3000]/;

/** The keys and nesting of YAML without its scalars, or nothing where it does not parse. */
function outline(text: string, parse: (text: string) => unknown): string | undefined {
  try {
    return JSON.stringify(parse(text), (_key, value) => typeof value === "object" && value !== null ? value : 0)
      .replace(ODD_SPACES, " ");
  } catch (error) {
    if (error instanceof KitbagError) return undefined;
    throw error;
  }
}

/** Refuses a space that YAML does not take for one, where that changes the keys. Inside a value it is text. */
export function refuseOddSpaces(
  text: string,
  parse: (text: string) => unknown,
  { path, exit, firstLine }: { path: string; exit: ExitCode; firstLine: number },
): void {
  const spaced = text.replace(ODD_SPACES, " ");
  if (spaced === text) return;
  const [typed, meant] = [outline(text, parse), outline(spaced, parse)];
  if (typed !== undefined && (meant === undefined || meant === typed)) return;
  const lines = text.split(/\r\n?|\n/);
  const patterns = meant === undefined ? [AT_TOP_LEVEL] : [IN_SYNTAX, ODD_SPACES];
  const index = patterns.map((pattern) => lines.findIndex((line) => line.search(pattern) >= 0)).find((at) => at >= 0);
  if (index === undefined) return;
  const code = lines[index]?.match(ODD_SPACES)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  throw new KitbagError(exit, `a no-break or wide space (U+${code}) stands where YAML needs an ordinary one`, {
    path,
    line: firstLine + index,
    remedy: "Type the spaces on that line again. Text that is copied from a web page often has these.",
  });
}

/** The index of the line on which a Markdown code fence opens around the YAML, or -1. */
export function fenceLine(text: string): number {
  return text.split(/\r\n?|\n/).findIndex((line) => line.startsWith("```"));
}

/** What a paste left outside the strings of a line of JSON. */
export function pastedIntoJson(line: string): string | undefined {
  const syntax = line.replace(/"(?:[^"\\]|\\.)*"/g, "");
  if (fenceLine(syntax) === 0) return "a Markdown code fence";
  if (/[\u201C\u201D]/.test(syntax)) return "curly quotes";
  return syntax.search(ODD_SPACES) >= 0 ? "a no-break or wide space" : undefined;
}
