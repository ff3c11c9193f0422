import * as z from "zod";
import { strict } from "../../formats/validate.ts";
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
  return inspection.readYaml(settingsPath(inspection), settingsSchema) ?? settingsSchema.parse({});
}
