// In a layer of settings, `deny+` adds items to the list `deny` of the layers below, and `deny-` takes items out of it.
// A plain `deny` replaces that list, so what the layers below gain later would never arrive.
import { canonicalJson, isObject, type Json, type JsonObject } from "../../src/base/json.ts";

const SUFFIXES = { add: "+", remove: "-" } as const;

/** Returns the key under which a layer adds to the list at `key`, or removes from it. */
export function listEditKey(key: readonly string[], edit: keyof typeof SUFFIXES): string[] {
  return key.with(-1, key.at(-1) + SUFFIXES[edit]);
}

/** Returns the settings with each such edit made to its list. */
export function withListEdits(settings: JsonObject): JsonObject {
  const edited = new Map<string, Json>();
  const edits: [name: string, items: Json[]][] = [];
  for (const [name, value] of Object.entries(settings)) {
    if (Array.isArray(value) && /\w[+-]$/.test(name)) edits.push([name, value]);
    else edited.set(name, isObject(value) ? withListEdits(value) : value);
  }
  for (const [name, items] of edits) {
    const list = name.slice(0, -1);
    const named = new Set(items.map((item) => canonicalJson(item)));
    const others = [edited.get(list) ?? []].flat().filter((item) => !named.has(canonicalJson(item)));
    edited.set(list, name.endsWith(SUFFIXES.add) ? [...others, ...items] : others);
  }
  return Object.fromEntries(edited);
}
