import * as z from "zod/mini";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { type Json, overlay } from "../base/json.ts";
import { option, strict, validate } from "../formats/validate.ts";
import { parseYaml } from "../formats/yaml.ts";

const presetSchema = strict({
  description: option(z.string(), "One line for --list"),
  profile: z.optional(z.string().check(z.minLength(1))),
  mode: z.optional(z.string().check(z.minLength(1))),
  project: option(z.string().check(z.minLength(1)), "The folder to start in; a relative one starts at the home folder"),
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

/** A kit's presets by name. It need not have any. */
export function loadPresets(disk: Disk, kitFolder: string): Map<string, Preset> {
  const path = presetsPath(kitFolder);
  const text = disk.text(path, Exit.usage);
  if (text === undefined) refuseMisnamed(disk, kitFolder);
  // A key that was left empty is not set, as in a profile or a mode.
  const data = overlay({}, (parseYaml(text ?? "", path, Exit.usage) ?? {}) as Json);
  return new Map(Object.entries(validate(presetsSchema, data, { path, text, exit: Exit.usage })));
}
