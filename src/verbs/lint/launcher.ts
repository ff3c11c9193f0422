import { Exit } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { DEFAULT_PROFILE, profileNames } from "../../kit/kit.ts";
import { loadMode, type Mode, modeNames } from "../../kit/mode.ts";
import { modelId, modelTable } from "../../kit/models.ts";
import { presetsPath, presetsSchema } from "../../kit/presets.ts";
import type { Profile } from "../../kit/profile.ts";
import { findHidden } from "../../sources/hidden.ts";
import { checkTextCredentials } from "./credentials.ts";
import { fieldIn, type Inspection, type Place } from "./inspection.ts";
import { placeOf } from "./profiles.ts";

const MODEL_KEYS = ["driver", "escalates_to"] as const;

/** The keys of a mode whose short name none of these profiles defines. */
function unresolved(mode: Mode, profiles: readonly Profile[]): { key: string; name: string; known: string[] }[] {
  const table = modelTable(Object.assign({}, ...profiles.map(({ claude }) => claude?.models)));
  return MODEL_KEYS.flatMap((key) => {
    const name = mode[key];
    return name === undefined || modelId(table, name) ? [] : { key, name, known: [...table.keys()] };
  });
}

function checkMode(inspection: Inspection, name: string, profiles: readonly Profile[]): Mode | undefined {
  const { machine: { disk, context }, folder } = inspection;
  const file = disk.list(`${folder}/modes`).find((each) => each.replace(/\.md$/i, "") === name);
  const path = `${folder}/modes/${file ?? `${name}.md`}`;
  const text = inspection.attempt({ path }, () => disk.text(path, Exit.usage)) ?? "";
  const hidden = findHidden(text);
  if (hidden) inspection.add("error", { path, ...hidden }, `hidden character ${hidden.codePoint}`, "Remove it.");
  checkTextCredentials(inspection, path, text);
  const mode = inspection.attempt({ path }, () => loadMode(disk, context, folder, name));
  if (!mode || !isWithin(folder, mode.path)) return mode;
  const faults = unresolved(mode, profiles);
  for (const { key, name, known } of faults) {
    inspection.requireKnown(fieldIn(path, text, key), "model", name, known, "error");
  }
  return faults.length === 0 ? mode : undefined;
}

/** Checks modes and presets, and that a profile which uses a mode has the models that the mode names. */
export function checkLauncher(inspection: Inspection, profiles: readonly Profile[]): void {
  const { machine: { disk, context }, folder } = inspection;
  const modes = new Map(modeNames(disk, context, folder).map((name) => [name, checkMode(inspection, name, profiles)]));
  const checkUse = (place: Place, name: string, profile: Profile | undefined): void => {
    inspection.requireKnown(place, "mode", name, [...modes.keys()], "error");
    const mode = modes.get(name);
    for (const model of mode && profile ? unresolved(mode, [profile]) : []) {
      const reason = `the mode ${name} needs the model "${model.name}", which the profile ${profile?.name} lacks`;
      inspection.add("error", place, reason, "Add it to that profile's claude.models.");
    }
  };
  for (const profile of profiles) {
    if (profile.claude?.mode) checkUse(placeOf(inspection, profile, ["claude", "mode"]), profile.claude.mode, profile);
  }
  const path = presetsPath(folder);
  const presets = inspection.readYaml(path, presetsSchema);
  const known = [...new Set([DEFAULT_PROFILE, ...profileNames(disk, folder)])];
  for (const [name, { profile = DEFAULT_PROFILE, mode }] of Object.entries(presets ?? {})) {
    // Only a warning, since the profile may be a folder that was made by hand on some machine.
    inspection.requireKnown(inspection.keyIn(path, [name, "profile"]), "profile", profile, known, "warning");
    if (mode) checkUse(inspection.keyIn(path, [name, "mode"]), mode, profiles.find((each) => each.name === profile));
  }
}
