import { Exit, KitbagError } from "../core/errors.ts";

export function badValue(flag: string, typed: string, expected: string): KitbagError {
  return new KitbagError(Exit.usage, `${flag} cannot be "${typed}"`, { remedy: `Give ${expected}.` });
}

/** A repeatable flag's values, which commas may also separate. */
export function commaList(values: readonly string[] | undefined): string[] | undefined {
  return values?.flatMap((value) => value.split(",")).map((value) => value.trim()).filter(Boolean);
}

export function renames(values: readonly string[] | undefined): Record<string, string> | undefined {
  return values && Object.fromEntries((commaList(values) ?? []).map((pair) => {
    const [, old, renamed] = /^([^=]+)=([^=]+)$/.exec(pair) ?? [];
    if (old === undefined || renamed === undefined) throw badValue("--rename", pair, "OLD=NEW");
    return [old, renamed];
  }));
}

export function skillBudget(typed: string | undefined): number | "off" | undefined {
  if (typed === undefined || typed === "off") return typed;
  if (/^[1-9]\d*$/.test(typed)) return Number(typed);
  throw badValue("--skill-budget", typed, "a number of bytes, such as 8000, or off");
}
