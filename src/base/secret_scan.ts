// Finds the credentials in a file or a setting. Both are judged by the same rules, which are in secret_scan/.
import { isObject, type Json } from "./json.ts";
import { commandPasswords } from "./secret_scan/commands.ts";
import { authorizations, cookies, isExampleLogin, urlLogins } from "./secret_scan/logins.ts";
import { namedValues, SCHEME } from "./secret_scan/named_values.ts";
import { roleOf } from "./secret_scan/names.ts";
import { randomWords } from "./secret_scan/random_words.ts";
import { statedPasswords, strongPasswords } from "./secret_scan/sentences.ts";
import { privateKeys, vendorTokens } from "./secret_scan/shapes.ts";
import { tableCells } from "./secret_scan/tables.ts";
import { kindOf, type Rule, type Span, spanAt, type TextKind } from "./secret_scan/text.ts";
import { urlTokens } from "./secret_scan/url_paths.ts";
import { isNamedSecret } from "./secret_scan/values.ts";
import { flagBefore, type NotSecret } from "./secrets.ts";

const RULES: readonly Rule[] = [
  vendorTokens,
  privateKeys,
  namedValues,
  urlLogins,
  authorizations,
  cookies,
  commandPasswords,
  urlTokens,
  statedPasswords,
  strongPasswords,
  tableCells,
  randomWords,
];

/** Returns the spans in order, with those that overlap joined. */
function joined(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && start < last.end) last.end = Math.max(last.end, end);
    else result.push({ start, end });
  }
  return result;
}

function credentialsIn(text: string, kind: TextKind): Span[] {
  const spans = RULES.flatMap((rule) => [...rule(text, kind)]);
  // Several rules find the base64 of a guide's `user:password`, so it is let through here, once.
  const isExample = ({ start, end }: Span): boolean =>
    text.endsWith("Basic ", start) && isExampleLogin(text.slice(start, end), kind);
  return joined(spans).filter((span) => !isExample(span));
}

/** Returns the 1-based lines that hold, or may hold, a credential. `path` only tells the kind of text. */
export function credentialLines(text: string, path: string): number[] {
  const lines = new Set<number>();
  let line = 1;
  let lineEnd = text.indexOf("\n");
  for (const { start } of credentialsIn(text, kindOf(path, text))) {
    while (lineEnd >= 0 && lineEnd < start) {
      line++;
      lineEnd = text.indexOf("\n", lineEnd + 1);
    }
    lines.add(line);
  }
  return [...lines];
}

/** Returns the credentials in a setting's value. It is read after its name, as it would be in a file. */
function credentialsOfValue(value: string, name: string): Span[] {
  const scheme = SCHEME.exec(value)?.[0] ?? "";
  const rest = value.slice(scheme.length);
  const isExample = scheme === "Basic " && isExampleLogin(rest, "settings");
  if (!isExample && isNamedSecret(name, rest, roleOf(name), "settings")) return [spanAt(scheme.length, rest)];
  const isInList = name === "" || name === "args";
  const lead = isInList ? "" : name.startsWith("-") ? ` ${name} ` : `${name}: `;
  return credentialsIn(lead + value, "settings").filter(({ end }) => end > lead.length)
    .map(({ start, end }) => ({ start: Math.max(0, start - lead.length), end: end - lead.length }));
}

/** Replaces each token in the value of a variable, header or argument, which is called `name`. */
export function replaceTokens(value: string, name: string, replacement: (token: string) => string): string {
  let result = "";
  let done = 0;
  for (const { start, end } of credentialsOfValue(value, name)) {
    result += value.slice(done, start) + replacement(value.slice(start, end));
    done = end;
  }
  return result + value.slice(done);
}

/** Whether a command that is given as a list has a password, which only its program tells: `redis-cli`, `-a`, … */
function passesPassword(words: readonly Json[], notSecret?: NotSecret): boolean {
  const command = words.map((word) => typeof word === "string" && !notSecret?.(word) ? word : "-").join(" ");
  const isCommand = words.some((word) => typeof word === "string" && word.startsWith("-"));
  return isCommand && [...commandPasswords(command, "settings")].length > 0;
}

/** Whether a setting, or anything inside it, holds a credential. */
export function holdsToken(value: Json, name = "", notSecret?: NotSecret): boolean {
  if (typeof value === "string") return credentialsOfValue(value, name).length > 0 && !notSecret?.(value);
  if (Array.isArray(value)) {
    return passesPassword(value, notSecret) ||
      value.some((item, index) => holdsToken(item, flagBefore(value, index) || name, notSecret));
  }
  if (!isObject(value)) return false;
  const { command = "", args } = value;
  return (Array.isArray(args) && passesPassword([command, ...args], notSecret)) ||
    Object.entries(value).some(([key, member]) => holdsToken(member, key, notSecret));
}
