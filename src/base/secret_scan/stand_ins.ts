// Values that stand where a credential would, and are none: references, placeholders, examples and public keys.
import { DUMMY_TOKEN } from "../secrets.ts";
import { isRandom, isSequence, longestPart } from "./randomness.ts";
import type { TextKind } from "./text.ts";

function anyOf(...patterns: RegExp[]): (value: string) => boolean {
  return (value) => patterns.some((pattern) => pattern.test(value));
}

/** Whether a value is filled in from elsewhere. `$ecret99!` is no variable, since a name has no `!`. */
const isReference = anyOf(
  /\$[{(]|\{\{|[#%]\{|\{[\w.:[\]-]*\}|<%|^\{[\w.]*$|^<|^\[[\w -]*\]?$|^\(|^%\(|^%\w+%?$|^[@:!*&][A-Za-z_]+$/,
  /^\$(?:$|[@*]|\d$|env:|(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+\d?)(?:$|[\s/:.$["'`;)-]))|[:/_=-]\$[A-Z_]{3,}\b/,
  /^(?:op|vault|keychain|keyring|env|file|cmd|exec|arn|ssm|secrets?|ref\+\w+|pass|bw):|^ENC\[/i,
  /^(?:process\.env|os\.environ|import\.meta|secrets\.|vars?\.|env\.)/,
  /^[A-Z][A-Z\d]*(?:_[A-Z][A-Z\d]*)*_[A-Z]+$/,
);

const isPlace = anyOf(
  /^~\w*(?:$|\/)|^\.{1,2}\/|^\/[a-z._-]*$|^\/(?:[a-z.][a-z\d._-]*|[A-Z][a-z]+)\/|^[A-Z]:\\/,
  /^[a-z][a-z\d+]*:\/\/|^[\w.+-]+@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}$/,
  /\.(?:json|ya?ml|toml|pem|key|crt|pub|p12|txt|md|env|[jt]sx?|py|sh|age|gpg|conf|html|png|svg)$/,
);

const isPublic = anyOf(
  /^(?:pk[_.-](?:live|test|eyJ|lf)|phc_|sb_publishable_|pubkey-|age1|npub1|ssh-|ecdsa-|sha\d{1,3}[-:]|SHA256:|h1:)/,
  /^0x[\da-fA-F]{40}$|^\$(?:2[aby]|argon2\w*|[156])\$|\.apps\.googleusercontent\.com$/,
);

/** Marks that nobody leaves in a real token, however random the rest is. */
const isCensored = anyOf(/example|redacted|placeholder/i, /x{5}|X{5}|\*{3}|•|…|\.{3}|0{12}/);

/** Parts of the keys that vendors print in their own documentation: Stripe, GitHub, Azure's emulators, Telegram, RFCs. */
const isPublished = anyOf(
  /4eC39HqLyjWD|BQokikJOvBiI|16C7e42F292c|Eby8vdM02xNO|C2y6yDjf5\/R|ABC-DEF1234|AAHdqTcvCH1v|SflKxwRJSMeK/,
  /mF_9\.B5f-4|2YotnFZFEjr1|tGzv3JOkF0XG|QWxhZGRpbjpv|dGhlIHNhbXBs|^(?:550e8400-e29b|123e4567-e89b)/,
);

/** A word that addresses the reader or calls the value false. */
const TELLING_WORD =
  /(?:^|[^a-z])(?:yours?|here|insert|replace|paste|enter|change|changeme|changeit|dummy|fake|mock|sample|todo|tbd|unused|no|not|none|x{3,})(?![a-z])/;

/** Values that switch something, name a type, or are a program's well-known default. */
const SETTING_WORD = new RegExp(
  `^(?:${DUMMY_TOKEN}|lm-studio|true|false|yes|no|on|off|null|nil|undefined|empty|allow|deny|ask|auto|default|required|` +
    "passed|optional|prompt|string|str|text|number|boolean|bytes|any|hidden|enabled?|disabled?|keychain|keyring|stdin|always|" +
    "never|read|write|inherit|include|omit|basic|bearer|plain|oauth2?|test(?:ing)?|pass(?:word|wd|phrase)?|pwd?|" +
    "secret|token|postgres|mysql|redis|root|admin|guest|user|app|dev|minioadmin|x-oauth-basic|" +
    "my(?:[_-]?(?:api|access|secret|token|key|password))+)$",
  "i",
);

/** What the authors of guides and tests build their passwords and tokens from. */
const TEXTBOOK_WORD = new RegExp(
  "^(?:my|the|an?|some|super|very|top|secure|strong|weak|short|long|valid|invalid|wrong|bad|new|old|test|demo|dev|" +
    "local|prod|production|staging|live|admin|root|user|db|app|api|access|auth|refresh|session|client|jwt|key|token|" +
    "secret|s3cr[e3]t|pass|word|p[a@4]ssw[o0]rd|pwd?|hashed|plain|value|random|foo|bar|baz|abc|def|ghi|xyz|sk|ci|" +
    "postgres|mysql|redis|string|name|actual|real|expired|hardcoded|proj|ant|any|thing|for|in|only|me|this|is)+$",
);
const TEXTBOOK_NUMBER = /^(?:[12]|0?12(?:3(?:4(?:5(?:6(?:7(?:890?)?)?)?)?)?)?|456|789)$/;

/** The claims of jwt.io's example, and of the key that Supabase means for browsers. */
const HARMLESS_CLAIMS = /"John Doe"|"sub":"1234567890"|"role":"anon"|"supabase-demo"/;

/** Returns the text that base64 or base64url stands for, or nothing if it is neither. */
export function decodeBase64(encoded: string): string | undefined {
  const digits = encoded.replaceAll("-", "+").replaceAll("_", "/").replace(/={1,2}$/, "");
  return /^[A-Za-z\d+/]*$/.test(digits) && digits.length % 4 !== 1 ? atob(digits) : undefined;
}

/** Whether a value is a JSON Web Token that is meant to be seen. */
function isHarmlessJwt(value: string): boolean {
  return value.startsWith("eyJ") && HARMLESS_CLAIMS.test(decodeBase64(value.split(".")[1] ?? "") ?? "");
}

/** Splits `mySecret_key1` into `my`, `secret`, `key` and `1`. */
export function wordsOf(value: string): string[] {
  return (value.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether a value is one that guides and tests use, such as `SecurePass123!` or `abc123`. */
export function isTextbook(value: string): boolean {
  const plain = value.replace(/(?<=p)[@4](?=ss)/i, "a").replace(/(?<=ssw)0/, "o").replace(/(?<=s)3cr[e3]t/i, "ecret");
  const isStock = (word: string): boolean =>
    TEXTBOOK_NUMBER.test(word) || (word.length <= 24 && TEXTBOOK_WORD.test(word));
  const core = longestPart(value);
  return wordsOf(plain).every(isStock) || (core.length >= 6 && isSequence(core) && !/[a-z]{4}/.test(afterRuns(core)));
}

/** Leaves out what counts up, so that `madeup12345678` keeps its word. */
function afterRuns(value: string): string {
  return [...value].filter((each, index) => each.charCodeAt(0) - value.charCodeAt(index - 1) !== 1).join("")
    .replace(/(.)\1+/g, "$1");
}

/** Whether a value is no credential, whatever names it. A textbook value counts in settings: there it is in use. */
export function isStandIn(value: string, kind: TextKind): boolean {
  if (isReference(value) || isPlace(value) || isPublic(value) || isCensored(value) || isPublished(value)) return true;
  if (isHarmlessJwt(value) || SETTING_WORD.test(value) || !/[A-Za-z\d]/.test(value)) return true;
  const isTelling = TELLING_WORD.test(wordsOf(value).join(" ")) || /^your/i.test(value);
  if (isTelling && !isRandom(value, 16)) return true;
  return kind !== "settings" && isTextbook(value);
}
