// Reads a file of settings, whatever its format.
import { Exit } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, sameJson } from "../base/json.ts";
import type { EntryFormat } from "./editor.ts";
import { parseEnv } from "./env.ts";
import { parseJsonText } from "./json/mod.ts";
import { parseTomlText } from "./toml/document.ts";
import { parseYaml } from "./yaml.ts";

/** For a file that no declaration describes. */
export function formatOf(path: string): "toml" | "jsonc" {
  return path.endsWith(".toml") ? "toml" : "jsonc";
}

export function parseData(text: string, format: EntryFormat): Json {
  if (format === "env") return Object.fromEntries(parseEnv(text));
  return format === "toml" ? parseTomlText(text) : parseJsonText(text, format);
}

export function isYaml(path: string): boolean {
  return /\.ya?ml$/.test(path);
}

/** Reads a file of a kit, which may also be YAML. */
export function parseFile(path: string, text: string): Json {
  return isYaml(path) ? parseYaml(text, path, Exit.usage) as Json ?? {} : parseData(text, formatOf(path));
}

/** Lists of words for a program, whose order and repeats matter. */
const COMMAND_LINES = ["args", "command"];

/** Whether the list at `key` is one entry. In any other, each item is one. */
export function isWholeList(format: EntryFormat, key: readonly string[]): boolean {
  return format === "toml" || COMMAND_LINES.includes(key.at(-1) ?? "");
}

/** The keys that say what a map is, such as a server or a source. Its other keys mean nothing without them. */
export const DEFINING_KEYS = ["type", "command", "url", "from"];

export function isRecord(value: Json | undefined): boolean {
  return isObject(value) && DEFINING_KEYS.some((key) => typeof value[key] === "string");
}

/**
 * Whether a map in a list may be an edit of `old`. It has no name to go by, so it must keep either all plain values,
 * such as a hook group's matcher, or all lists and maps.
 */
export function isVersionOf(old: Json | undefined, other: Json | undefined): boolean {
  if (!isObject(old) || !isObject(other)) return false;
  const { true: nested = [], false: plain = [] } = Object.groupBy(
    Object.keys(old),
    (key) => `${typeof old[key] === "object"}`,
  );
  const areKept = (keys: readonly string[]): boolean => keys.every((key) => sameJson(old[key], other[key]));
  const hasSameKeys = sameJson(Object.keys(old).sort(), Object.keys(other).sort());
  return (hasSameKeys && areKept(plain)) || (nested.length > 0 && areKept(nested));
}

/** Returns what `old` was edited into, among a list's `fresh` items. Gives nothing unless no other match is possible. */
export function editOf(old: Json, gone: readonly Json[], fresh: readonly Json[]): Json | undefined {
  const [edit, rival] = fresh.filter((item) => isVersionOf(old, item));
  return rival === undefined && gone.filter((item) => isVersionOf(item, edit)).length === 1 ? edit : undefined;
}

/** Returns the `items` that `list` lacks. */
export function lacking(list: readonly Json[], items: readonly Json[]): Json[] {
  const held = new Set(list.map((item) => canonicalJson(item)));
  return items.filter((item) => !held.has(canonicalJson(item)));
}
