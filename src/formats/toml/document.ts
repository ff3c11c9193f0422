import { parse, TomlError } from "smol-toml";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";
import { keepingLast, withoutBom } from "../../base/text.ts";
import { MAX_DEPTH, tooDeep } from "../editor.ts";
import { pasteError } from "../pasted.ts";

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

/** Dates, `inf`, `nan` and integers too big for a number come back as strings. */
export function parseTomlText(text: string): JsonObject {
  let table: unknown;
  try {
    table = parse(withoutBom(text), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    const line = error instanceof TomlError ? error.line : 1;
    const remedy = "fix the syntax, and define each key and table only once";
    throw pasteError(withoutBom(text).split(/\r?\n/)[line - 1] ?? "", Exit.badTarget, { line }) ??
      new KitbagError(Exit.badTarget, "not valid TOML", { line, remedy });
  }
  return toJson(table, 0) as JsonObject;
}

/** Valid TOML with its own types: an integer is a bigint, a float a number, and a date a `Date`. */
export function parseTomlExactly(text: string): unknown {
  return parse(withoutBom(text), { integersAsBigInt: true });
}

function toJson(value: unknown, depth: number): Json {
  if (depth > MAX_DEPTH) throw tooDeep(1);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map((item) => toJson(item, depth + 1));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, toJson(member, depth + 1)]));
  }
  return typeof value === "boolean" || Number.isFinite(value) ? value as Json : String(value);
}

/** The result is cached and shared: do not change it. */
export const parseTomlDocument = keepingLast((text): TomlDocument => ({
  value: parseTomlText(text),
  statements: scan(text),
}));

const TOKEN = /"""(?:[^\\]|\\[^])*?"{3,5}|'''[^]*?'{3,5}|"(?:[^"\\]|\\[^])*"|'[^']*'|#[^\r\n]*|[\w-]+|\S|\n/g;

export function commentsIn(text: string): string[] {
  return text.match(TOKEN)?.filter((token) => token.startsWith("#")) ?? [];
}

/** Finds the positions, which smol-toml lacks. The text is valid, so it is enough to know strings, comments and brackets. */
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
