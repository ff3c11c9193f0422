// The rule for a value that follows a telling name: in settings, the environment, a header, a flag or a default in code.
import { type Role, roleOf } from "./names.ts";
import { isRandom } from "./randomness.ts";
import { lineAfter, lineBefore, type Literal, literalAt, type Span, spanAt, type TextKind } from "./text.ts";
import { isNamedSecret, looksLikePassword } from "./values.ts";

const NAME = /(?<![\w.-])[\w.-]{2,80}(?![\w.-])/g;
/** Most words are no such name, and this is much quicker than `roleOf`. */
const MAY_TELL = /pass|pw|psk|tok|secret|key|auth|cred|pat$|bearer|jwt|cookie|sess|si[dg]$/i;
export const SCHEME = /^(?:Bearer|Basic|Token|Bot|Api-?Key|Key|SSWS) +/i;

/** How a value is tied to its name. `assigned` and `keyed` are firm. The others also occur between mere words. */
type Tie = "assigned" | "keyed" | "fallback" | "listed" | "spaced";

/** Each pattern reads from the end of the name to the start of the value. The first that matches decides. */
const TIES: readonly [Tie, RegExp][] = [
  ["assigned", /=(?![=>~\s])|:[-=](?=\S)/y],
  // `key: str = "…"`, `.get("KEY") or "…"`, `env.KEY ?? "…"`, `.get("KEY", "…")`
  ["fallback", /: ?[\w&|[\] ]{3,20} = (?=["'])|["']?[)\]]?\s{1,20}(?:\|\||\?\?|or|\?:) (?=["'`])/y],
  ["fallback", /(?<=[A-Z])["'],\s{0,20}(?:default ?= ?)?(?=["'])/y],
  // A list of variables, as Kubernetes and property lists have it.
  ["keyed", /["']?,?\s{1,40}["']?value["']?: ?|<\/key>\s{0,40}<string>|>(?=[^<>\s]{1,200}<\/)/y],
  ["keyed", /(?:\\?["'`]|\*\*)?\]?[ \t]{0,40}(?::=|=>|\?=|=(?![=~])|:(?!:))(?:\*\*)?[ \t]{0,40}/y],
  ["listed", /\\?["'],\s{0,80}(?=\\?["'])|["']?\r?\n[ \t]{0,40}- |(?:`|\*\*)? {0,40}\| {1,40}|\((?=["'])/y],
  ["spaced", /["']?[ \t]{1,40}(?:\\\r?\n[ \t]{0,40})?/y],
];

/** What comes before a name that sets it with no `=`: in fish, csh, a Dockerfile, `.netrc` or a tool's own command. */
const SETS_BY_SPACE = /(?:\bset(?:env|x| -\w+)*|\bENV|\bconfig(?: --\w+)?|\blogin \S+|\bmachine \S+) +$/;
const USER = /(?:user(?:name)?["']? ?[:=]| -u) ?["']?([\w-]{1,40})/gi;
const EXPRESSION = /^[!&*@$]?[A-Za-z_][\w$]*(?:(?:\??\.|->|::)[A-Za-z_][\w$]*)*[!?]?(?:$|[([<])|^[[({/]/;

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

/** Whether the syntax alone says that this is a value being set, so that even a plain word counts. */
function isFirm({ name, tie, literal, before, after }: Setting, kind: TextKind): boolean {
  const endsLine = /^["']?[,;]?\s*(?:$|#|port )/.test(after);
  const isFlag = name.startsWith("--");
  const isWholeSetting = kind === "settings" && endsLine && /^[\s-]*["']?$/.test(before);
  if (tie === "assigned") return literal.isQuoted || isFlag || kind === "settings" || /^[A-Z\d_]+$/.test(name);
  if (tie === "keyed") {
    return kind === "prose" ? literal.isQuoted && /^["']/.test(after) : literal.isQuoted || isWholeSetting;
  }
  if (tie === "fallback") return true;
  if (tie === "listed") return isFlag;
  return SETS_BY_SPACE.test(before) || isWholeSetting ||
    (isFlag && (literal.isQuoted || kind === "settings" && endsLine));
}

/** Where the syntax is not firm, the value may as well be the next word of a sentence, or an expression. */
function speaksForItself({ name, role, tie, literal: { value, isQuoted } }: Setting, kind: TextKind): boolean {
  const isFlag = name.startsWith("--");
  if (tie === "spaced" && !isFlag) return false;
  const isPlainWord = /^\w+!?$/.test(value);
  if (!isQuoted && !isPlainWord && EXPRESSION.test(value)) return isRandom(value, 24) && !/[([<]/.test(value);
  const mayBeVariable = kind === "code" && !isQuoted && !isFlag && isPlainWord && !/\d\d|\d[A-Za-z]/.test(value);
  if (mayBeVariable || (tie === "listed" && role !== "password" && !isRandom(value, 12))) return false;
  return looksLikePassword(value) || (isRandom(value, 16) && !/[([{<]/.test(value));
}

/** Whether a password is the name of the user that is set beside it, as in a throwaway database. */
function repeatsUser(text: string, { value, start, end }: Literal): boolean {
  const nearby = text.slice(Math.max(0, start - 200), end + 200);
  return [...nearby.matchAll(USER)].some(([, user]) => user === value);
}

export function* namedValues(text: string, kind: TextKind): Iterable<Span> {
  for (const { 0: name, index } of text.matchAll(NAME)) {
    if (!MAY_TELL.test(name)) continue;
    const tied = tieAt(text, index + name.length);
    const literal = tied && valueAt(text, tied.end);
    if (!tied || !literal || literal.value.startsWith("--")) continue;
    const before = lineBefore(text, index, 80);
    // In a connection string `Pwd` is the password, and in a shell the folder. A lone `pass` is mostly a test's result.
    const role = /^pwd$/i.test(name) && before.endsWith(";") ? "password" : roleOf(name);
    const isVague = /^(?:pass|pw)$/i.test(name) && !looksLikePassword(literal.value);
    const isUserOfUrl = before.endsWith("://");
    if (isVague || isUserOfUrl || !isNamedSecret(name, literal.value, role, kind)) continue;
    const setting = { name, role, tie: tied.tie, literal, before, after: lineAfter(text, literal.end, 80) };
    const isCutShort = setting.after.startsWith("...");
    if (isCutShort || repeatsUser(text, literal)) continue;
    const isCall = !literal.isQuoted && /^[\w.]+[([]/.test(literal.value);
    if ((isFirm(setting, kind) && !isCall) || speaksForItself(setting, kind)) {
      yield spanAt(literal.start, literal.value);
    }
  }
}
