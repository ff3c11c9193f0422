import * as z from "zod";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { strict, validate } from "../formats/validate.ts";
import { parseYaml } from "../formats/yaml.ts";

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

function refuseMisnamed(disk: Disk, kitFolder: string): void {
  const name = disk.list(kitFolder).find((each) => /^presets\.ya?ml$/i.test(each) && each !== "presets.yaml");
  if (name === undefined) return;
  const remedy = "Rename it to presets.yaml.";
  throw new KitbagError(Exit.usage, "is not read under this name", { path: `${kitFolder}/${name}`, remedy });
}

/** A key that was left empty is not set, as in a profile or a mode. */
function withoutEmptyKeys(data: unknown): unknown {
  if (!isObject(data)) return data;
  const given = Object.entries(data).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, withoutEmptyKeys(value)]));
}

/** A kit's presets by name. It need not have any. */
export function loadPresets(disk: Disk, kitFolder: string): Map<string, Preset> {
  const path = presetsPath(kitFolder);
  const text = disk.text(path, Exit.usage);
  if (text === undefined) refuseMisnamed(disk, kitFolder);
  const data = withoutEmptyKeys(parseYaml(text ?? "", path, Exit.usage) ?? {});
  return new Map(Object.entries(validate(presetsSchema, data, { path, text, exit: Exit.usage })));
}
