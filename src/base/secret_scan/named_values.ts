// The rule for a value that follows a telling name: in settings, the environment, a header, a flag or a default in code.
import { type Role, roleOf } from "./names.ts";
import { isRandom } from "./randomness.ts";
import { lineAfter, lineBefore, type Literal, literalAt, type Span, spanAt, type TextKind } from "./text.ts";
import { isNamedSecret, looksLikePassword } from "./values.ts";

/** The end of a name, from a telling part on. Searching for that is much quicker than asking `roleOf` about every word. */
const NAME_END =
  /(?:pass|pw|psk|tok|secret|key|auth|cred|pat\b|bearer|jwt|honeycomb|(?<=[\s"]-)k\b|access|\bapi(?==)|cookie|sess|si[dg]\b)[\w.-]{0,60}/gi;
const NAME_START = /(?<=([\w.-]{0,60}))/y;
export const SCHEME = /^(?:Bearer|Basic|Token|Bot|Api-?Key|Key|SSWS) +/i;

/** How a value is tied to its name. `assigned` and `keyed` are firm. The others also occur between mere words. */
type Tie = "assigned" | "keyed" | "fallback" | "listed" | "spaced";

/** Each pattern reads from the end of the name to the start of the value. The first that matches decides. */
const TIES: readonly [Tie, RegExp][] = [
  ["assigned", /=(?![=>~\s])|:[-=](?=\S)/y],
  // `key: str = "…"`, `.get("KEY") or "…"`, `env.KEY ?? "…"`, `.get("KEY", "…")`
  ["fallback", /: ?[\w&|[\] ]{3,20} = (?=["'])|["']?[)\]]?\s{1,20}(?:\|\||\?\?|or|\?:) (?=["'`])/y],
  ["fallback", /(?<=[A-Z])["'],\s{0,20}(?=["'])|["'],[^\n()]{0,60}?\bdefault ?[=:] ?(?=["'])/y],
  // A list of variables, as Kubernetes and property lists have it.
  ["keyed", /["']?,?\s{1,40}["']?value["']?: ?|<\/key>\s{0,40}<string>|>(?=[^<>\s]{1,200}<\/)/y],
  // YAML's block scalar.
  ["keyed", /: [>|][+-]?\r?\n[ \t]{1,40}/y],
  ["keyed", /(?:\\?["'`]|\*\*)?\]?[ \t]{0,40}(?::=|=>|\?=|=(?![=~])|:(?!:))(?:\*\*)?[ \t]{0,40}/y],
  ["listed", /\\?["'],\s{0,80}(?=\\?["'])|["']?\r?\n[ \t]{0,40}- |(?:`|\*\*)? {0,40}\| {1,40}|\((?=["'])/y],
  ["spaced", /["']?[ \t]{1,40}(?:\\\r?\n[ \t]{0,40})?/y],
];

/** What comes before a name that sets it with no `=`: in fish, csh, a Dockerfile, `.netrc` or a tool's own command. */
const SETS_BY_SPACE = /(?:\bset(?:env|x| -\w+)*|\bENV|\bconfig(?: --\w+)?|\blogin \S+|\bmachine \S+) +$/;
const USER = /(?:user(?:name)?["']? ?[:=]| -u) ?["']?([\w-]{1,40})/gi;
const EXPRESSION = /^[!&*@$]?[A-Za-z_][\w$]*(?:(?:\??\.|->|::)[A-Za-z_][\w$]*)*[!?]?(?:$|[([<])|^[[({/]/;

function* tellingNames(text: string): Iterable<{ name: string; index: number }> {
  for (const { 0: end, index } of text.matchAll(NAME_END)) {
    NAME_START.lastIndex = index;
    const start = NAME_START.exec(text)?.[1] ?? "";
    yield { name: start + end, index: index - start.length };
  }
}

function tieAt(text: string, index: number): { tie: Tie; end: number } | undefined {
  for (const [tie, pattern] of TIES) {
    pattern.lastIndex = index;
    if (pattern.test(text)) return { tie, end: pattern.lastIndex };
  }
}

/** Reads the value at `index`, without a scheme such as `Bearer`. */
function valueAt(text: string, index: number): Literal | undefined {
  const literal = literalAt(text, index);
  const scheme = literal && SCHEME.exec(text.slice(literal.start, literal.start + 20));
  return literal && scheme ? literalAt(text, literal.start + scheme[0].length) : literal;
}

interface Setting {
  name: string;
  role: Role;
  tie: Tie;
  literal: Literal;
  /** The line before the name, and after the value. */
  before: string;
  after: string;
}

function isFlag(name: string): boolean {
  return name.startsWith("-");
}

/** Whether the syntax alone says that this is a value being set, so that even a plain word counts. */
function isFirm({ name, tie, literal: { value, isQuoted }, before, after }: Setting, kind: TextKind): boolean {
  const endsLine = /^["']?[,;]?\s*(?:$|#|port )/.test(after);
  const isWholeSetting = kind === "settings" && endsLine && /^[\s-]*["']?$/.test(before);
  switch (tie) {
    case "assigned": {
      const isShellLine = /^(?:\s*(?:local|export|readonly) )?$/.test(before) && after === "" && !/[_.]/.test(value);
      return isQuoted || isFlag(name) || kind === "settings" || /^[A-Z\d_]+$/.test(name) || isShellLine;
    }
    case "keyed": {
      // In prose, backticks after a colon as often hold the name of a field.
      if (kind === "prose") return isQuoted && /^["']/.test(after);
      const isInFlowMap = kind === "settings" && /[{,] $/.test(before) && /^(?: ?\}|, \w+:)/.test(after);
      return isQuoted || isWholeSetting || isInFlowMap;
    }
    case "fallback":
      return true;
    case "listed":
      return isFlag(name);
    case "spaced": {
      const endsArgument = isQuoted || /^(?: --?\w|:\*|\)")/.test(after) || (kind !== "prose" && endsLine);
      return SETS_BY_SPACE.test(before) || isWholeSetting || (isFlag(name) && endsArgument);
    }
  }
}

/** Where the syntax is not firm, the value may as well be the next word of a sentence, or an expression. */
function speaksForItself({ name, role, tie, literal: { value, isQuoted } }: Setting, kind: TextKind): boolean {
  if (tie === "spaced" && !isFlag(name)) return false;
  const isPlainWord = /^\w+!?$/.test(value);
  if (!isQuoted && !isPlainWord && EXPRESSION.test(value)) return isRandom(value, 24) && !/[([<]/.test(value);
  const mayBeVariable = kind === "code" && !isQuoted && !isFlag(name) && isPlainWord && !/\d\d|\d[A-Za-z]/.test(value);
  const isIdentifier = !isQuoted && /^[a-z]+\d?[a-z]?(?:_[a-z]+\d?)+$/.test(value);
  if (mayBeVariable || isIdentifier || (tie === "listed" && role !== "password" && !isRandom(value, 12))) return false;
  return looksLikePassword(value) || (isRandom(value, 16) && !/[([{<]/.test(value));
}

/** Whether a password is the name of the user that is set beside it, as in a throwaway database. */
function repeatsUser(text: string, { value, start, end }: Literal): boolean {
  const nearby = text.slice(Math.max(0, start - 200), end + 200);
  return [...nearby.matchAll(USER)].some(([, user]) => user === value);
}

export function* namedValues(text: string, kind: TextKind): Iterable<Span> {
  for (const { name, index } of tellingNames(text)) {
    const tied = tieAt(text, index + name.length);
    const literal = tied && valueAt(text, tied.end);
    if (!tied || !literal || literal.value.startsWith("--")) continue;
    const before = lineBefore(text, index, 80);
    // In a connection string `Pwd` is the password, and in a shell the folder. A lone `pass` is mostly a test's result.
    const role = /^pwd$/i.test(name) && before.endsWith(";") ? "password" : roleOf(name);
    const isVague = /^(?:pass|pw)$/i.test(name) && !looksLikePassword(literal.value) && !isRandom(literal.value, 16) &&
      !/user/i.test(before);
    const isUserOfUrl = before.endsWith("://");
    if (isVague || isUserOfUrl || !isNamedSecret(name, literal.value, role, kind)) continue;
    const setting = { name, role, tie: tied.tie, literal, before, after: lineAfter(text, literal.end, 80) };
    const isCutShort = setting.after.startsWith("...");
    const opensPicture = /\balt=media\S{1,8}$/.test(before);
    if (isCutShort || opensPicture || repeatsUser(text, literal)) continue;
    const isCall = !literal.isQuoted && /^[\w.]+[([]/.test(literal.value);
    if ((isFirm(setting, kind) && !isCall) || speaksForItself(setting, kind)) {
      yield spanAt(literal.start, literal.value);
    }
  }
}
