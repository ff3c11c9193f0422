import * as z from "zod";
import type { Disk } from "../core/disk.ts";
import { Exit } from "../core/errors.ts";
import { strict, validate } from "../core/parse/validate.ts";
import { parseYaml } from "../core/parse/yaml.ts";

const presetSchema = strict({
  description: z.string().optional().describe("One line for --list"),
  profile: z.string().min(1).optional(),
  mode: z.string().min(1).optional(),
  project: z.string().min(1).optional().describe("The folder to start in; a relative one starts at the home folder"),
});

export const presetsSchema = z.record(z.string(), presetSchema, { error: "expected a map of presets by name" });

export type Preset = z.output<typeof presetSchema>;

export function presetsPath(kitFolder: string): string {
  return `${kitFolder}/presets.yaml`;
}

/** A kit's presets by name. It need not have any. */
export function loadPresets(disk: Disk, kitFolder: string): Map<string, Preset> {
  const path = presetsPath(kitFolder);
  const text = disk.text(path, Exit.usage) ?? "";
  const data = parseYaml(text, path, Exit.usage) ?? {};
  return new Map(Object.entries(validate(presetsSchema, data, { path, text, exit: Exit.usage })));
}
