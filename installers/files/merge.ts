// The keys of a `merge`. They pass through JSON's values, which cannot carry all that TOML or a long number says.
import { Exit, KitbagError } from "../../src/base/errors.ts";
import { isObject, type Json } from "../../src/base/json.ts";
import type { EntryArtifact } from "../../src/core/artifact.ts";
import { parseJsonText } from "../../src/formats/json/mod.ts";
import { type JsonNode, parseTree } from "../../src/formats/json/tree.ts";
import { parseTomlExactly, parseTomlText } from "../../src/formats/toml/document.ts";
import { parseYaml, parseYamlAsText } from "../../src/formats/yaml.ts";

/** Values, and the same tree with what each was written as: text for a number, or in TOML its own type. */
export interface Keys {
  values: Json;
  written: unknown;
}

function spelling(text: string, node: JsonNode): unknown {
  if (node.kind === "scalar") return text.slice(node.start, node.end);
  return Object.fromEntries(node.children.map((child, index) => [child.name ?? index, spelling(text, child.node)]));
}

export function parseKeys(text: string, path: string): Keys {
  if (/\.ya?ml$/.test(path)) {
    return { values: (parseYaml(text, path, Exit.usage) ?? {}) as Json, written: parseYamlAsText(text) };
  }
  try {
    if (path.endsWith(".toml")) return { values: parseTomlText(text), written: parseTomlExactly(text) };
    const root = parseTree(text, "jsonc");
    return { values: parseJsonText(text, "jsonc"), written: root && spelling(text, root) };
  } catch (error) {
    throw error instanceof KitbagError ? error.with({ exit: Exit.usage, path }) : error;
  }
}

function member(tree: unknown, name: string): unknown {
  return (tree as Record<string, unknown> | null | undefined)?.[name];
}

export function keysBelow({ values, written }: Keys, name: string): Keys {
  return { values: (member(values, name) ?? null) as Json, written: member(written, name) };
}

function changeTo({ values: value, written }: Keys, isToml: boolean): string | undefined {
  if (typeof value === "string") return typeof written === "string" ? undefined : "would become text";
  if (typeof value !== "number") return undefined;
  const isFloat = typeof written === "number" || /^[-+]?[\d_]*[.e]/i.test(String(written));
  if (!Number.isFinite(value) || (!isFloat && !Number.isSafeInteger(value))) return "is too large to stay exact";
  return isToml && isFloat && Number.isSafeInteger(value) ? "would become an integer" : undefined;
}

/** The first value that would not arrive as it was written, and what would happen to it. */
export function firstChanged(
  keys: Keys,
  isToml: boolean,
  key: string[] = [],
): { key: string; how: string } | undefined {
  const { values } = keys;
  if (typeof values === "object" && values !== null) {
    return Object.keys(values).map((name) => firstChanged(keysBelow(keys, name), isToml, [...key, name])).find(Boolean);
  }
  const how = changeTo(keys, isToml);
  return how === undefined ? undefined : { key: key.join("."), how };
}

/** An empty map asks only that there be one, so the user's keys in it stay. */
export function entriesOf(
  value: Json,
  key: readonly string[] = [],
): Pick<EntryArtifact, "key" | "value" | "ifAbsent">[] {
  if (!isObject(value)) return [{ key, value }];
  if (key.length > 0 && Object.keys(value).length === 0) return [{ key, value, ifAbsent: true }];
  return Object.entries(value).flatMap(([name, each]) => entriesOf(each, [...key, name]));
}
