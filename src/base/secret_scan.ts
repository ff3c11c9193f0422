// Finds credentials in files and values, for import and lint. It adds the `likely` level to the patterns of secrets.ts.
// These can afford to be wrong: import then leaves the value on this machine, and lint only warns.
import type { Json } from "./json.ts";
import {
  DUMMY_TOKEN,
  isCredential,
  maskJson,
  maskText,
  namesCredential,
  type NotSecret,
  PRIVATE_KEY,
  replaceCredentials,
} from "./secrets.ts";

/** A name such as `token` counts in settings, in code only before a literal, and in prose not at all. */
export type TextKind = "prose" | "code" | "settings";

const TEMPLATE_EXPRESSION = /\{\{(.*?)\}\}/g;
const DUMMY_VALUE = new RegExp(`(?<==)${DUMMY_TOKEN}\\s*$`);
/** A word or a name in code, after `token = `. A password may be a word, but no service issues such a token. */
const WORD_FOR_TOKEN = /(?<=[Tt]oken ?[:=] )(?:[a-z]{1,15}|[a-z]+(?:\.[A-Za-z]+)+)(?=[.,;)]?(?:\s|$))/g;
const OPAQUE = /^(?=.*\d)(?=.*[A-Za-z])[\w+=-]{24,}$/;
const RANDOM = /^(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{8,}$/;
const SCHEME = /^(?:Bearer|Basic|token) /i;
/** `NAME=VALUE`, `Name: VALUE`, `"name": "VALUE"` or `--name VALUE` inside a command, a header, a URL or JSON. */
const NAMED_VALUE =
  /(?<=(?<![\w.-]|\$\{)(?:([\w.-]{1,80})\\?["']?[ \t]?[:=][ \t]?|(--[\w-]{1,80}) )\\?["']?(?:(?:Bearer|Basic|token) )?)(?!(?:Bearer|Basic|token) )[^\s"'\\&;,)*:-][^\s"'\\&;,)]{3,}/g;
const PASSWORD_ARGUMENT =
  /(?<=(?:\s-u|--user) ["']?[^\s:]{1,80}:|\b(?:mysql\w*|mariadb)\b.{0,200} -p|\bsshpass\b.{0,200} -p ?)[^\s"')*$][^\s"')]+/g;
const QUOTED_VALUE = /(?<![\w.-])([\w.-]{1,80})["']?\s*[:=]\s*["']([\w+/=.-]{12,})["']/g;
const SHELL_VARIABLE = /(?<![\w{])([A-Z][A-Z\d_]{0,80})=["']?([^\s"'`()[\]<>]{6,})(?=$|[\s"'`)])/g;
/** A whole line that sets one word with no `=`: in YAML, fish or csh, or as `.msmtprc` and `.authinfo` do. */
const BARE_SETTING =
  /^\s*(?:set(?:env|(?: -\S+)*) +|- +|machine .*? (?=password ))?([\w.-]{1,80}):?[ \t]+["']?([^\s"'`()[\]<>{}]{6,})["']?(?:\s+(?:#|port ).*)?\s*$/;
const PLACEHOLDER = /^(?:required|optional|prompt|string|keychain|keyring)$|your|example|changeme|xxx|[,;]$/i;

/** A name such as `API_KEY_PROD` may as well be a setting about a credential, so its value has to look like one. */
function isQualifiedToken(name: string, value: string): boolean {
  return /(?:^|_)(?:TOKEN|SECRET|PASSWORD|API_?KEY)_/.test(name) && !/_(?:FILE|PATH|DIR|ID|NAME)$/.test(name) &&
    RANDOM.test(value);
}

function isNamedToken(name: string, value: string): boolean {
  return (namesCredential(name) || isQualifiedToken(name, value) ||
    /(?:pass(?:word|wd|phrase)|secret|token)$|(?:^|[_.-])(?:pass|pwd|key)$/i.test(name)) &&
    isCredential(value, /pass|secret/i.test(name) ? "password" : "token");
}

/** A long run of letters and digits is a secret, unless it is called a model or a revision. */
function isToken(name: string, value: string): boolean {
  const isOpaque = (OPAQUE.test(value) && /[A-Z]|^[\da-f-]+$|^\w+$/.test(value)) ||
    (/^\w[\w+=./-]*$/.test(value) && /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i.test(value));
  return isNamedToken(name, value) || (isOpaque && !/model|^-*(?:sha\d*|ref|rev|commit)$/i.test(name));
}

/** Replaces the tokens in `NAME=VALUE` and the like. Other values are searched again, since a URL has names in it. */
function replaceNamed(text: string, replacement: (token: string) => string): string {
  return text.replace(
    NAMED_VALUE,
    (value, key: string | undefined, flag: string | undefined) =>
      isToken(key ?? flag ?? "", value) ? replacement(value) : replaceNamed(value, replacement),
  );
}

/** Replaces each token in the value of a variable, header or argument, which is called `name`. */
export function replaceTokens(value: string, name: string, replacement: (token: string) => string): string {
  const scheme = SCHEME.exec(value)?.[0] ?? "";
  const rest = value.slice(scheme.length);
  if (isToken(name, rest) || PRIVATE_KEY.test(value)) return scheme + replacement(rest);
  const named = replaceNamed(value, replacement);
  return replaceCredentials(named, replacement).replace(PASSWORD_ARGUMENT, (token) => replacement(token)).replace(
    /\bhttps?:\/\/\S+/g,
    (url) => url.replace(/(?<=\/)[^/?#]+/g, (part) => isToken("", part) ? replacement(part) : part),
  );
}

export function holdsToken(value: Json, name = "", notSecret?: NotSecret): boolean {
  if (typeof value === "string") {
    return (maskJson(value, name) !== value || replaceTokens(value, name, () => "") !== value) && !notSecret?.(value);
  }
  return typeof value === "object" && value !== null &&
    Object.entries(value).some(([key, member]) => holdsToken(member, Array.isArray(value) ? name : key, notSecret));
}

function assignsToken(line: string, isCode: boolean): boolean {
  return [...line.matchAll(QUOTED_VALUE)].some(([, name = "", value = ""]) =>
    namesCredential(name) && isCredential(value, name) && /\d|[a-z][A-Z]/.test(value)
  ) || [...line.matchAll(SHELL_VARIABLE)].some(([, name = "", value = ""]) =>
    isNamedToken(name, value) && (!isCode || /\d/.test(value))
  );
}

/** Whether a command is given a token as an argument. `-u` and `-p` count only for programs that mean a password. */
function passesToken(line: string, isCode: boolean): boolean {
  const passwords = /\b(?:curl|mysql|mariadb|sshpass)/.test(line) ? line.match(PASSWORD_ARGUMENT) ?? [] : [];
  return passwords.some((value) => isCredential(value, "password") && (!isCode || /\d/.test(value))) ||
    [...line.matchAll(NAMED_VALUE)].some(([value, , flag]) => flag && isNamedToken(flag, value) && RANDOM.test(value));
}

function setsBareToken(line: string): boolean {
  const [, name = "", value = ""] = BARE_SETTING.exec(line) ?? [];
  // A plain word is no credential in `auth plain` or `key Escape`, so those names need a value that looks like one.
  const isTelling = /(?:pass(?:word|wd|phrase)|secret|token|api.?key|key-data)$/i.test(name) ||
    (namesCredential(name) && /\d/.test(value) && value.length >= 12);
  return isTelling && isNamedToken(name, value) && !PLACEHOLDER.test(value);
}

/** How certain it is that a line holds a credential. A template's `{{ variable }}` and the dummy token are none. */
export function credentialLevel(written: string, kind: TextKind): "sure" | "likely" | undefined {
  const line = withoutPlaceholders(written);
  if (kind === "settings" ? maskText(line) !== line : isCredential(line)) return "sure";
  const isLikely = kind !== "prose" &&
    (assignsToken(line, kind === "code") || passesToken(line, kind === "code") ||
      (kind === "settings" && setsBareToken(line)));
  const expressions = [...written.matchAll(TEMPLATE_EXPRESSION)];
  return isLikely || expressions.some(([, inner = ""]) => credentialLevel(inner, kind)) ? "likely" : undefined;
}

function withoutPlaceholders(line: string): string {
  return line.replace(DUMMY_VALUE, "").replace(WORD_FOR_TOKEN, "").replace(TEMPLATE_EXPRESSION, "${variable}");
}

/** Whether a line has a known kind of token, as opposed to a value that only its place in a URL or its name gives away. */
export function hasTokenShape(line: string): boolean {
  return isCredential(withoutPlaceholders(line).replace(/:\/\/|[?&]/g, " "));
}

/** The first line that holds a credential, at either level. */
export function tokenLine(text: string, kind: TextKind, notSecret?: NotSecret): number | undefined {
  return text.split("\n").findIndex((line) => credentialLevel(line, kind) && !notSecret?.(line)) + 1 || undefined;
}

/** How a file of a skill, or any other item, is read. */
export function kindOfText(path: string): TextKind {
  if (/\.example$|\.(?:mdx?|txt|rst|html)$/i.test(path)) return "prose";
  return /(?:^|\/)\.env|\.(?:env|json|toml|ya?ml|ini|cfg|conf)$/.test(path) ? "settings" : "code";
}

export function kindOfDotfile(path: string): TextKind {
  return /\.md$/i.test(path) ? "prose" : "settings";
}
