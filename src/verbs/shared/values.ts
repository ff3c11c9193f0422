import { Exit, KitbagError } from "../../base/errors.ts";
import { commaList } from "../../base/lists.ts";
import { validate } from "../../formats/validate.ts";
import { type Config, configSchema } from "../../state/config.ts";

export function badValue(flag: string, typed: string, expected: string): KitbagError {
  return new KitbagError(Exit.usage, `${flag} cannot be "${typed}"`, { remedy: `Give ${expected}.` });
}

export function renames(values: readonly string[] | undefined): Record<string, string> | undefined {
  return values && Object.fromEntries((commaList(values) ?? []).map((pair) => {
    const [, old, renamed] = /^([^=]+)=([^=]+)$/.exec(pair) ?? [];
    if (old === undefined || renamed === undefined) throw badValue("--rename", pair, "OLD=NEW");
    return [old, renamed];
  }));
}

/** A value for `config.json`, from a flag or from `config set`. */
export function configValue<Key extends "cap" | "cooldown" | "skillBudget">(
  key: Key,
  typed: string | undefined,
): Config[Key] {
  const value = key !== "cooldown" && /^\d+$/.test(typed ?? "") ? Number(typed) : typed;
  const remedy = `"${typed}" was given.`;
  return validate(configSchema, { [key]: value }, { exit: Exit.usage, remedy })[key];
}
