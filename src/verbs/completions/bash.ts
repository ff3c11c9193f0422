/** Splits a line as bash would, expanding nothing. The last word is the one being typed, and may be empty. */
export function splitLine(line: string): { words: string[]; isQuoted: boolean } {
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
export function replyFor(word: string, typed: string, replaced: string, isQuoted: boolean): string | undefined {
  if (!word.startsWith(typed)) return undefined;
  const rest = word.slice(typed.length);
  if (isQuoted) return /['"$`\\!]/.test(rest) ? undefined : replaced + rest;
  const isMidEscape = /(?<!\\)(?:\\\\)*\\$/.test(replaced);
  return (isMidEscape ? replaced.slice(0, -1) : replaced) + rest.replace(/[^\p{L}\p{M}\p{N}_@%+=:,./-]/gu, "\\$&");
}
