// What the detector's rules share: the kind of text that they read, and the spans that they return.

/** Prose and code are full of examples and expressions. In settings, a value is meant as it stands. */
export type TextKind = "prose" | "code" | "settings";

/** Where a credential stands in a text. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** One way to find credentials. Each must take time in proportion to the text's length. */
export type Rule = (text: string, kind: TextKind) => Iterable<Span>;

const TEMPLATE_ENDING = /\.(?:liquid|tmpl|tpl|j2)$/;
const PROSE_ENDING = /\.(?:md[xc]?|markdown|txt|rst|adoc|org|html?|tex|cursorrules|example|sample)$/i;
const CODE_ENDING =
  /\.(?:(?:ba|z|k)?sh|bats|fish|ps1|py|ipynb|[cm]?[jt]sx?|vue|svelte|rb|go|rs|java|kt|swift|cs|c|cpp|h|php|pl|lua|vim|el|exs?|r|sql|s?css|svg|xsd)$/i;

export function kindOf(path: string, text = ""): TextKind {
  const name = path.replace(TEMPLATE_ENDING, "");
  if (PROSE_ENDING.test(name)) return "prose";
  return CODE_ENDING.test(name) || text.startsWith("#!") ? "code" : "settings";
}

export function spanAt(start: number, value: string): Span {
  return { start, end: start + value.length };
}

/** Returns the text before `index`, at most `reach` characters of it. The bound keeps a long line linear. */
export function textBefore(text: string, index: number, reach: number): string {
  return text.slice(Math.max(0, index - reach), index);
}

/** Like `textBefore`, but stops at the start of the line. */
export function lineBefore(text: string, index: number, reach: number): string {
  const before = textBefore(text, index, reach);
  return before.slice(before.lastIndexOf("\n") + 1);
}

/** Returns the line from `index` on, at most `reach` characters of it. */
export function lineAfter(text: string, index: number, reach: number): string {
  return text.slice(index, index + reach).split("\n", 1)[0] ?? "";
}

/** A value as it is written after a name or a flag. */
export interface Literal extends Span {
  value: string;
  isQuoted: boolean;
}

const QUOTED = /(\\?["'`]|[“‘])(?![\s,;)\]}])([^"'`”’\n]{1,400}?)(?:\1|[”’])/y;
const BARE = /[^\s"'`\\]{1,400}/y;
/** What ends an unquoted value: the next parameter or command, a closing tag, or a saved permission's `:*)`. */
const BARE_END = /&[\w.-]+=|&&|;|<\/|:\*|,[\w-]+=|[,.:)\]}|]{1,8}$|\*\*$/;

/** Reads the quoted or bare value that starts at `index`. */
export function literalAt(text: string, index: number): Literal | undefined {
  QUOTED.lastIndex = index;
  const [, quote, quoted] = QUOTED.exec(text) ?? [];
  if (quote && quoted) return { ...spanAt(index + quote.length, quoted), value: quoted, isQuoted: true };
  BARE.lastIndex = index;
  const value = BARE.exec(text)?.[0].split(BARE_END, 1)[0];
  return value ? { ...spanAt(index, value), value, isQuoted: false } : undefined;
}
