// The lower half of the shell reader: quotes, escapes and expansions. Nothing is evaluated.

export class Unparsable extends Error {}

/** Stands for a value that only running the command would give. Read again, as by `sh -c`, it runs nothing. */
const UNKNOWN = "${_}";

const MAX_NESTING = 64;
const WORD_END = " \t\n;&|<>()";
const ANSI_ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", "'": "'", '"': '"', "\\": "\\" };

export abstract class WordReader {
  protected at = 0;

  constructor(protected text: string, private nesting = 0) {}

  /** Reads commands up to and including `closer`, or to the end of the text. */
  protected abstract list(closer?: ")"): void;

  protected get next(): string {
    return this.text.charAt(this.at);
  }

  protected skip(literal: string): boolean {
    const found = this.text.startsWith(literal, this.at);
    if (found) this.at += literal.length;
    return found;
  }

  /** `pattern` must be sticky. */
  protected take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  protected nested(read: () => void): string {
    if (++this.nesting > MAX_NESTING) throw new Unparsable("nested too deeply");
    read();
    this.nesting--;
    return UNKNOWN;
  }

  /** Reads another text, then goes on where it was. */
  protected within(text: string, read: () => void): string {
    const outer = [this.text, this.at] as const;
    [this.text, this.at] = [text, 0];
    this.nested(read);
    [this.text, this.at] = outer;
    return UNKNOWN;
  }

  /** One word, without its quotes. */
  protected word(): string {
    const start = this.at;
    let word = "";
    for (;;) {
      if (this.skip("<(") || this.skip(">(")) word += this.nested(() => this.list(")"));
      // An array, as in `a=(x y)`, or a pattern, as in `!(x|y)`.
      else if (this.take(/(?<=[=!@*+?])\(/y)) word += this.enclosed("(", ")");
      else if (!WORD_END.includes(this.next)) word += this.take(/[\w./=-]+/y) ?? this.piece();
      else if (this.at > start) return word;
      else throw new Unparsable("a word is missing");
    }
  }

  /** Text in which only expansions and a few escapes count: in double quotes or, with no `closer`, a heredoc. */
  protected expanding(closer?: '"'): string {
    let text = "";
    while (closer ? !this.skip(closer) : this.next) {
      const escape = this.take(/\\[$`"\\\n]/y);
      if (escape) text += escape === "\\\n" ? "" : escape.charAt(1);
      else text += this.take(/[^$`"\\]+/y) ?? this.expansion() ?? this.character();
    }
    return text;
  }

  /** Passes over `(( 1 << 2 ))`, which is told from two subshells by how it closes. */
  protected arithmetic(): boolean {
    if (!this.text.startsWith("((", this.at)) return false;
    let end = this.at + 2;
    for (let open = 1; open > 0 && end < this.text.length; end++) {
      if (this.text[end] === "(") open++;
      else if (this.text[end] === ")") open--;
    }
    if (this.text[end] !== ")") return false;
    this.at++;
    this.enclosed("(", ")");
    return true;
  }

  protected piece(): string {
    if (this.skip("\\")) return this.skip("\n") || !this.next ? "" : this.character();
    if (this.skip('"') || this.skip('$"')) return this.expanding('"');
    if (this.skip("$'")) return this.upTo("'", (escaped) => ANSI_ESCAPES[escaped]);
    if (this.skip("'")) return this.upTo("'");
    return this.expansion() ?? this.character();
  }

  private expansion(): string | undefined {
    if (this.skip("`")) {
      const script = this.upTo("`", (escaped) => "`$\\".includes(escaped) ? escaped : undefined);
      return this.within(script, () => this.list());
    }
    if (!this.skip("$")) return undefined;
    if (this.arithmetic()) return UNKNOWN;
    if (this.skip("(")) return this.nested(() => this.list(")"));
    return this.skip("{") ? this.enclosed("{", "}") : "$";
  }

  /** Passes over what is no command, but may hold a substitution. */
  private enclosed(opener: string, closer: string): string {
    return this.nested(() => {
      for (let open = 1; open > 0;) {
        if (this.skip(opener)) open++;
        else if (this.skip(closer)) open--;
        else if (opener !== "(" || !this.take(/\s#.*/y)) this.piece();
      }
    });
  }

  private upTo(closer: string, unescape?: (escaped: string) => string | undefined): string {
    let text = "";
    for (let character; (character = this.character()) !== closer;) {
      if (unescape && character === "\\") {
        const escaped = this.character();
        text += unescape(escaped) ?? character + escaped;
      } else text += character;
    }
    return text;
  }

  private character(): string {
    if (!this.next) throw new Unparsable("the text ends too soon");
    return this.text.charAt(this.at++);
  }
}
