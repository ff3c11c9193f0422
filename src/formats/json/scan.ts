import { Exit, KitbagError } from "../../base/errors.ts";
import { MAX_DEPTH, type Span, tooDeep } from "../editor.ts";
import { pasteError } from "../pasted.ts";

export type JsonFormat = "json" | "jsonc";

/** Is given each value in a container, and a member's quoted name. */
export type Visitor = (value: Span, name: Span | undefined) => void;

const [TAB, LF, CR, SPACE, QUOTE, SLASH, BACKSLASH] = [9, 10, 13, 32, 34, 47, 92] as const;
const COMMENT = /\/\/[^\r\n]*|\/\*[^]*?\*\//y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;

/** Checks JSON and finds where its values end. It builds nothing: a full tree takes 50 times the text's memory. */
export class Scanner {
  constructor(readonly text: string, readonly format: JsonFormat) {}

  /** The span of the one value in the text; undefined when it holds none. `visit` is given that value's children. */
  document(visit?: Visitor): Span | undefined {
    const start = this.#skip(this.text.startsWith("\uFEFF") ? 1 : 0);
    if (start === this.text.length) return undefined;
    const end = this.valueEnd(start, visit);
    if (this.#skip(end) < this.text.length) throw this.#invalid(this.#skip(end));
    return { start, end };
  }

  valueEnd(start: number, visit?: Visitor, depth = 0): number {
    const { text } = this;
    if (depth > MAX_DEPTH) throw tooDeep(this.#linesUpTo(start).length);
    const closer = text[start] === "{" ? "}" : text[start] === "[" ? "]" : undefined;
    if (!closer) return text[start] === '"' ? this.#stringEnd(start) : this.#matchEnd(LITERAL, start);
    let at = this.#skip(start + 1);
    if (text[at] === closer) return at + 1;
    for (;;) {
      const name = closer === "}" ? { start: at, end: this.#stringEnd(at) } : undefined;
      if (name) at = this.#skip(this.#past(":", this.#skip(name.end)));
      const end = this.valueEnd(at, undefined, depth + 1);
      visit?.({ start: at, end }, name);
      at = this.#skip(end);
      if (text[at] === closer) return at + 1;
      at = this.#skip(this.#past(",", at));
      if (text[at] === closer && this.format === "jsonc") return at + 1;
    }
  }

  #skip(at: number): number {
    for (const { text } = this; at < text.length;) {
      const code = text.charCodeAt(at);
      if (code === SPACE || code === LF || code === TAB || code === CR) at++;
      else if (code === SLASH && this.format === "jsonc") at = this.#matchEnd(COMMENT, at);
      else break;
    }
    return at;
  }

  /** A loop, since a pattern for a whole string overflows the stack on a long one. */
  #stringEnd(start: number): number {
    const { text } = this;
    for (let at = this.#past('"', start); at < text.length;) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) return at + 1;
      if (code < SPACE) break;
      at = code === BACKSLASH ? this.#matchEnd(ESCAPE, at) : at + 1;
    }
    throw this.#invalid(start);
  }

  #past(character: string, at: number): number {
    if (this.text[at] !== character) throw this.#invalid(at);
    return at + 1;
  }

  #matchEnd(pattern: RegExp, at: number): number {
    pattern.lastIndex = at;
    if (!pattern.test(this.text)) throw this.#invalid(at);
    return pattern.lastIndex;
  }

  #linesUpTo(at: number): string[] {
    return this.text.slice(0, at).split(/\r\n?|\n/);
  }

  /** Never quotes the file, which may hold secrets. */
  #invalid(at: number): KitbagError {
    const lines = this.#linesUpTo(at);
    const [line, content] = [lines.length, `${lines.at(-1)}${/^[^\r\n]*/.exec(this.text.slice(at))?.[0]}`];
    const remedy = `fix the syntax${
      this.format === "json" ? " (this file allows no comments or trailing commas)" : ""
    }`;
    return pasteError(content.replace(/^\uFEFF/, ""), Exit.badTarget, { line }) ??
      new KitbagError(Exit.badTarget, "not valid JSON", { line, remedy });
  }
}
