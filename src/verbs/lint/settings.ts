import * as z from "zod";
import { Exit } from "../../base/errors.ts";
import { strict, validateLeniently } from "../../formats/validate.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { words } from "../../sources/entry.ts";
import type { Inspection } from "./inspection.ts";

const limit = (usual: number) => z.number("expected a number").int().nonnegative().default(usual);

const settingsSchema = strict({
  budgets: strict({
    rules: limit(8192),
    description: strict({ min: limit(80), max: limit(1024) }).prefault({}),
    descriptions: limit(12_000),
  }).prefault({}),
  sections: strict({ require: words, only: words.optional(), skip: words.optional() }).optional(),
  ignore: words.optional(),
});

export type Settings = z.output<typeof settingsSchema>;

export function settingsPath({ folder }: Inspection): string {
  return `${folder}/lint.yaml`;
}

/** What `lint.yaml` asks for. Where it is missing or invalid, the defaults hold. */
export function readSettings(inspection: Inspection): Settings {
  const path = settingsPath(inspection);
  return inspection.attempt({ path }, () => {
    const text = inspection.machine.disk.text(path, Exit.usage) ?? "";
    const data = parseYaml(text, path, Exit.usage) ?? {};
    return validateLeniently(
      settingsSchema,
      data,
      { path, text, exit: Exit.usage },
      (fault) => inspection.addFault(fault, { path }),
    );
  }) ?? settingsSchema.parse({});
}
