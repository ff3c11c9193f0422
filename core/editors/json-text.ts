// Offsets and line endings, for the JSON and TOML editors alike.

/** Far beyond any configuration, and far below what overflows the stack. */
export const MAX_DEPTH = 200;

export interface Span {
  start: number;
  end: number;
}

export function splice(text: string, { start, end }: Span, replacement = ""): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function eolOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
