import { parse, TomlError } from "smol-toml";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { withoutBom } from "../../base/text.ts";
import { MAX_DEPTH } from "../editor.ts";

/** A table header or a `key = value` pair, without its indentation or a comment behind it. */
export interface Statement {
  kind: "header" | "pair";
  /** The table that a header opens, or that a pair is written in. */
  table: string[];
  /** From the root. */
  path: string[];
  start: number;
  end: number;
}

export interface TomlDocument {
  value: JsonObject;
  statements: Statement[];
}

/** What an editor or a paste leaves in a line, and a person would not spot. */
function unseenCause(line: string): string {
  if (/\r(?!$)/.test(line)) return ": its lines end in CR alone";
  if (line.includes("\u00A0")) return ": the line has a no-break space";
  return line.startsWith("```") ? ": a code fence was pasted with it" : "";
}

/** Dates, `inf`, `nan` and integers too big for a number come back as strings. */
export function parseTomlText(text: string): JsonObject {
  let table: unknown;
  try {
    table = parse(withoutBom(text), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    const line = error instanceof TomlError ? error.line : 1;
    throw new KitbagError(Exit.badTarget, `not valid TOML${unseenCause(text.split("\n")[line - 1] ?? "")}`, {
      line,
      remedy: "fix the syntax, and define each key and table only once",
    });
  }
  return toJson(table, 0) as JsonObject;
}

/** Valid TOML with its own types: an integer is a bigint, a float a number, and a date a `Date`. */
export function parseTomlExactly(text: string): unknown {
  return parse(withoutBom(text), { integersAsBigInt: true });
}

function toJson(value: unknown, depth: number): Json {
  if (depth > MAX_DEPTH) {
    throw new KitbagError(Exit.badTarget, `nested more than ${MAX_DEPTH} levels deep`, {
      line: 1,
      remedy: "flatten the file",
    });
  }
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => toJson(item, depth + 1));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, toJson(member, depth + 1)]));
  }
  return typeof value === "boolean" || Number.isFinite(value) ? value as Json : String(value);
}

let lastParse: { text: string; document: TomlDocument } | undefined;

/** The result is cached and shared: do not change it. */
export function parseTomlDocument(text: string): TomlDocument {
  if (lastParse?.text !== text) lastParse = { text, document: { value: parseTomlText(text), statements: scan(text) } };
  return lastParse.document;
}

const TOKEN = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\]|\\[^])*"|'[^']*'|#[^\r\n]*|[\w-]+|\S|\n/g;

export function commentsIn(text: string): string[] {
  return text.match(TOKEN)?.filter((token) => token.startsWith("#")) ?? [];
}

/** smol-toml gives no positions. The text is known to be valid, so telling strings, comments and brackets is enough. */
function scan(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: string[] = [];
  let current: Statement | undefined;
  let inKey = false, depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === "\n" && depth === 0) current = undefined;
    if (token === "\n" || token.startsWith("#")) continue;
    if (!current) {
      if (token === "[") table = [];
      current = token === "["
        ? { kind: "header", table, path: table, start: index, end: index }
        : { kind: "pair", table, path: [...table], start: index, end: index };
      statements.push(current);
      inKey = true;
    }
    current.end = index + token.length;
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    else if (token === "=") inKey = false;
    else if (inKey && token !== ".") current.path.push(unquote(token));
  }
  return statements;
}

function unquote(key: string): string {
  return /^["']/.test(key) ? String(parseTomlText(`key = ${key}`).key) : key;
}

export function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  return prefix.every((name, index) => path[index] === name);
}
