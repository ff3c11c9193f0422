// Reads a file of settings, whatever its format.
import { Exit } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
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
