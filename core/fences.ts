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
