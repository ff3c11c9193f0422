// What a paste or an editor does to a file, where a parser's own message would not name the cause.
// The statusline and the launcher load this file, so it imports no library.
import { type ExitCode, KitbagError, orElse } from "../base/errors.ts";

const ODD_SPACES = /[\u00A0\u2007\u202F\u3000]/g;
/** In the first column nothing can be part of a longer value, so a match there is certain. */
const AT_TOP_LEVEL = new RegExp(`^(?:[\\w-]+:?|-)?${ODD_SPACES.source}`);
const IN_SYNTAX = new RegExp(`^[ \\t]*(?:- +)?(?:[\\w-]+:?|-)?${ODD_SPACES.source}`);
const STRINGS_AND_COMMENTS = /"(?:[^"\\\r]|\\.)*"|'[^'\r]*'|(?:#|\/\/).*/g;

interface Place {
  path?: string;
  line: number;
}

/** The error for a line that does not parse, if a paste is the cause. Its strings and comments may hold anything. */
export function pasteError(line: string, exit: ExitCode, place: Place): KitbagError | undefined {
  const error = (message: string, remedy: string): KitbagError => new KitbagError(exit, message, { ...place, remedy });
  const syntax = line.replace(STRINGS_AND_COMMENTS, "");
  if (/\r(?!\n)/.test(line)) return error("the lines end in CR alone", "Save the file with LF or CRLF line endings.");
  if (syntax.startsWith("```")) return error("a Markdown code fence was copied with it", "Delete the ``` lines.");
  if (/[“”‘’]/.test(syntax)) return error("curly quotes stand where straight ones belong", "Type the quotes again.");
  const code = syntax.match(ODD_SPACES)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return code === undefined ? undefined : error(
    `a no-break or wide space (U+${code}) stands where an ordinary one belongs`,
    "Type the spaces on that line again. Text that is copied from a web page often has these.",
  );
}

/** The keys and nesting of YAML without its scalars, or nothing where it does not parse. */
function outline(text: string, parse: (text: string) => unknown): string | undefined {
  const withoutScalars = (_key: string, value: unknown): unknown => typeof value === "object" && value ? value : 0;
  return orElse(() => JSON.stringify(parse(text), withoutScalars).replace(ODD_SPACES, " "));
}

/** Refuses a space that YAML does not take for one, where that changes the keys. `start` is where `text` begins. */
export function refuseOddSpaces(text: string, parse: (text: string) => unknown, exit: ExitCode, start: Place): void {
  const spaced = text.replace(ODD_SPACES, " ");
  if (spaced === text) return;
  const [typed, meant] = [outline(text, parse), outline(spaced, parse)];
  if (typed !== undefined && (meant === undefined || meant === typed)) return;
  const lines = text.split(/\r\n?|\n/);
  for (const pattern of meant === undefined ? [AT_TOP_LEVEL] : [IN_SYNTAX, ODD_SPACES]) {
    const index = lines.findIndex((line) => line.search(pattern) >= 0);
    const space = lines[index]?.match(ODD_SPACES)?.[0];
    if (space) throw pasteError(space, exit, { ...start, line: start.line + index });
  }
}
