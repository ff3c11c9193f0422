// Reads a line of bash, zsh or fish far enough to find its commands. Nothing is expanded: that stays the shell's job.

/** A word as it is written, with its quotes. */
export interface Word {
  text: string;
  start: number;
  end: number;
}

const WORD_PART = String
  .raw`\\.|\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\$?\([^()]*\)|\x60[^\x60]*\x60|[<>]&|[^\s;&|]`;
const WORD_OR_SEPARATOR = new RegExp(String.raw`(?:${WORD_PART})+|([;&|\n])`, "gs");
const QUOTED = /\\(.)|'([^']*)'|"([^"]*)"/gs;

/** Returns the words of each command. */
export function commandsIn(line: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const { 0: text, 1: separator, index: start } of line.matchAll(WORD_OR_SEPARATOR)) {
    if (separator) commands.push([]);
    else commands.at(-1)?.push({ text, start, end: start + text.length });
  }
  return commands.filter((words) => words.length > 0);
}

export function unquoted(word: string): string {
  return word.replace(QUOTED, (_quoted, escaped, single, double) => escaped ?? single ?? double);
}
