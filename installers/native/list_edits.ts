// How one layer of settings goes over those below it.
import { canonicalJson, isObject, type Json, type JsonObject } from "../../src/base/json.ts";

const SUFFIXES = { add: "+", remove: "-" } as const;

/**
 * Returns the key under which a layer adds to the list at `key`, or removes from it: `deny+` or `deny-`. A plain `deny`
 * replaces the list, so that what the layers below gain later never arrives.
 */
export function listEditKey(key: readonly string[], edit: keyof typeof SUFFIXES): string[] {
  return key.with(-1, key.at(-1) + SUFFIXES[edit]);
}

/** Maps merge. `null` removes a key that is there, and otherwise is a value if the layer `keepsNull`. */
export function withLayer(below: Json | undefined, layer: JsonObject, keepsNull: boolean): JsonObject {
  const merged = new Map(Object.entries(isObject(below) ? below : {}));
  const isListEdit = ([name, value]: [string, Json]): boolean => Array.isArray(value) && /\w[+-]$/.test(name);
  for (const [name, value] of Object.entries(layer).filter((member) => !isListEdit(member))) {
    if (value === null && (merged.has(name) || !keepsNull)) merged.delete(name);
    else merged.set(name, isObject(value) ? withLayer(merged.get(name), value, keepsNull) : value);
  }
  for (const [name, value] of Object.entries(layer).filter(isListEdit)) {
    const items = [value].flat();
    const named = new Set(items.map((item) => canonicalJson(item)));
    const others = [merged.get(name.slice(0, -1)) ?? []].flat().filter((item) => !named.has(canonicalJson(item)));
    merged.set(name.slice(0, -1), name.endsWith(SUFFIXES.add) ? [...others, ...items] : others);
  }
  return Object.fromEntries(merged);
}
