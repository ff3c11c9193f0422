/** Splits a line as bash would, expanding nothing. The last word is the one being typed, and may be empty. */
function splitLine(line: string): { words: string[]; isQuoted: boolean } {
  const words = [""];
  let isQuoted = false;
  for (
    const [piece, escaped, single, double, closed] of line.matchAll(
      /\s+|\\(.?)|(?:'([^']*)|"((?:\\.|[^"])*))(['"]?)|[^\s\\'"]+/gs,
    )
  ) {
    isQuoted = closed === "";
    if (/^\s/.test(piece)) words.push("");
    else words.push(words.pop() + (escaped ?? single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? piece));
  }
  return { words, isQuoted };
}

/**
 * Bash inserts a reply as it stands, in place of `replaced`: the end of the typed word, which it also breaks at `=` and
 * `:`. So the rest of a name is escaped here. Inside an open quote, a name that would need an escape is left out.
 */
function replyFor(word: string, typed: string, replaced: string, isQuoted: boolean): string | undefined {
  if (!word.startsWith(typed)) return undefined;
  const rest = word.slice(typed.length);
  if (isQuoted) return /['"$`\\!]/.test(rest) ? undefined : replaced + rest;
  const isMidEscape = /(?<!\\)(?:\\\\)*\\$/.test(replaced);
  return (isMidEscape ? replaced.slice(0, -1) : replaced) + rest.replace(/[^\p{L}\p{M}\p{N}_@%+=:,./-]/gu, "\\$&");
}

import { inert } from "../../base/terminal.ts";
import { CLIENT_IDS } from "../../kit/names.ts";
import { loadClient } from "../../runtime/launch/clients.ts";
import type { Call, Result } from "../shared/call.ts";
import { LiveNames } from "./names.ts";
import { suggest, type Suggestion } from "./suggest.ts";

/** The hidden verb behind the scripts. Bash sends its whole line and the part that it will replace; the others, words. */
export async function run({ context, args: [shell, ...marked] }: Call): Promise<Result> {
  const [command, ...sent] = marked.map((word) => word.replace(/^:/, ""));
  const { words: [, ...split], isQuoted } = splitLine(sent[0] ?? "");
  const words = shell === "bash" ? split : sent;
  const typed = words.at(-1) ?? "";
  const launched = CLIENT_IDS.find((id) => command === `${id}-profile`);
  const before = [...launched ? ["launch"] : [], ...words.slice(0, -1)];
  const found = suggest(before, typed, new LiveNames(context, await loadClient(launched)));

  function lineOf({ word, brief }: Suggestion): string | undefined {
    // A name comes from a file's name or text, and one line must stay one name.
    if (/[\n\t]/.test(word) || inert(word) !== word) return undefined;
    if (shell === "bash") return replyFor(word, typed, sent[1] ?? "", isQuoted);
    if (shell === "zsh") return word.replace(/[:\\]/g, "\\$&") + (brief ? `:${brief}` : "");
    return brief ? `${word}\t${brief}` : word;
  }

  const lines = typeof found === "string" ? [found] : ["names", ...found.flatMap((each) => lineOf(each) ?? [])];
  return { data: { lines }, lines: () => lines };
}
