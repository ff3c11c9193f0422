import type { Json } from "../../../base/json.ts";
import { spellValue } from "../../../formats/toml/spell.ts";

/** A key as `-c` takes it, which is without TOML's quotes, and its value. */
export type Override = [key: string, value: Json | undefined];

export function configFlags(overrides: readonly Override[]): string[] {
  return overrides.flatMap(([key, value]) => value === undefined ? [] : ["-c", `${key}=${spellValue(value)}`]);
}
