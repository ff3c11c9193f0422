import { Exit, KitbagError } from "../../base/errors.ts";
import type { Json, JsonObject } from "../../base/json.ts";

// smol-toml's writer is of no use here: it spells nested objects as tables of their own, and drops nulls in silence.

export function spellPair(path: readonly string[], value: Json): string {
  return `${spellPath(path)} = ${spellValue(value)}`;
}

/** `lineBreak` is a line ending and the indentation of the pairs. */
export function spellTable(path: readonly string[], table: JsonObject, lineBreak: string): string {
  const pairs = Object.entries(table).map(([name, value]) => spellPair([name], value));
  return [`[${spellPath(path)}]`, ...pairs].join(lineBreak);
}

export function spellPath(path: readonly string[]): string {
  return path.map((name) => /^[\w-]+$/.test(name) ? name : spellValue(name)).join(".");
}

export function spellValue(value: Json): string {
  if (value === null) {
    throw new KitbagError(Exit.badTarget, "TOML cannot hold null", { remedy: "give a value, or leave the key out" });
  }
  if (typeof value === "string") return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  // Spelled as an integer, a huge number would be out of range.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(spellValue).join(", ")}]`;
  const pairs = Object.entries(value).map(([name, member]) => spellPair([name], member));
  return pairs.length ? `{ ${pairs.join(", ")} }` : "{}";
}

/** A value of `parseTomlExactly`, spelled so that it keeps its type. */
export function spellExactly(value: unknown): string {
  if (value instanceof Date) return value.toISOString().replace(/\.000(?!\d)/, "");
  if (typeof value === "number") {
    const special = { NaN: "nan", Infinity: "inf", "-Infinity": "-inf" }[String(value)];
    return special ?? (/[.e]/.test(String(value)) ? String(value) : `${value}.0`);
  }
  if (typeof value !== "object" || value === null) return typeof value === "string" ? spellValue(value) : String(value);
  if (Array.isArray(value)) return `[${value.map(spellExactly).join(", ")}]`;
  const pairs = Object.entries(value).map(([name, member]) => `${spellPath([name])} = ${spellExactly(member)}`);
  return pairs.length ? `{ ${pairs.join(", ")} }` : "{}";
}
