import { Exit } from "../../base/errors.ts";
import { isObject, type Json } from "../../base/json.ts";
import { isWithin } from "../../base/paths.ts";
import { installerIds } from "../../engine/installs.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { manifestFiles, profileNames, readProfile } from "../../kit/kit.ts";
import { loadMode, type Mode, modeNames } from "../../kit/mode.ts";
import { modelId, modelTable } from "../../kit/models.ts";
import { DEFAULT_PROFILE, NO_MODE } from "../../kit/names.ts";
import { presetsPath, presetsSchema } from "../../kit/presets.ts";
import type { Profile } from "../../kit/profile.ts";
import { findHidden } from "../../sources/vet.ts";
import { fieldIn, type Inspection, type Place } from "./inspection.ts";

/** The keys along `steps` that a manifest has. A list's item is found by name, since `extends` shifts positions. */
function ownKeys(node: Json | undefined, [step, ...rest]: readonly string[]): PropertyKey[] {
  if (step === undefined || typeof node !== "object" || node === null) return [];
  if (!Array.isArray(node)) return Object.hasOwn(node, step) ? [step, ...ownKeys(Reflect.get(node, step), rest)] : [];
  const index = node.findIndex((item) => (isObject(item) ? item.from : item) === step);
  return index < 0 ? [] : [index, ...ownKeys(node[index], rest)];
}

/** Where a profile's key is written: in its own manifest, or in one that it extends. */
export function placeOf(inspection: Inspection, profile: Profile, steps: readonly string[]): Place {
  const { machine: { disk }, folder } = inspection;
  const files = manifestFiles(disk, folder);
  const holders: { path: string; keys: PropertyKey[] }[] = [];
  for (let path = profile.path; path !== undefined;) {
    const data = (parseYaml(disk.text(path) ?? "", path, Exit.usage) ?? {}) as Record<string, Json>;
    holders.push({ path, keys: ownKeys(data, steps) });
    path = typeof data.extends === "string" ? files.get(data.extends) : undefined;
  }
  const [best] = holders.sort((a, b) => b.keys.length - a.keys.length);
  return best ? inspection.keyIn(best.path, best.keys) : { path: folder };
}

function checkProfile(inspection: Inspection, profile: Profile): void {
  const { machine } = inspection;
  const at = (...steps: string[]): Place => placeOf(inspection, profile, steps);
  for (const id of profile.installers?.filter((each) => !machine.agent(each)) ?? []) {
    inspection.requireKnown(at("installers", id), "installer", id, installerIds(machine), "error");
  }
  for (const { from, agents } of profile.sources ?? []) inspection.requireAgents(at("sources", from, "agents"), agents);
  for (const [name, { agents, extra = {} }] of Object.entries(profile.mcp ?? {})) {
    inspection.requireAgents(at("mcp", name, "agents"), agents);
    for (const id of Object.keys(extra)) inspection.requireAgents(at("mcp", name, "extra", id), [id]);
  }
}

/** The valid part of every profile. A plain source has the one implicit profile. */
export function checkProfiles(inspection: Inspection): Profile[] {
  const { machine: { disk, context }, folder } = inspection;
  return profileNames(disk, folder).flatMap((name) =>
    inspection.attempt({ path: folder }, () => {
      const profile = readProfile(disk, context, folder, name, {
        agentIds: inspection.machine.agentIds,
        onFault: (fault) => inspection.addFault(fault, { path: folder }),
      });
      checkProfile(inspection, profile);
      return profile;
    }) ?? []
  );
}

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
    inspection.requireKnown(place, "mode", name, [...modes.keys(), NO_MODE], "error");
    const mode = modes.get(name);
    for (const model of mode && profile ? unresolved(mode, [profile]) : []) {
      const reason = `the mode ${name} needs the model "${model.name}", which the profile ${profile?.name} lacks`;
      inspection.add("error", place, reason, "Add it to that profile's claude.models.");
    }
  };
  for (const profile of profiles) {
    if (profile.claude?.mode) checkUse(placeOf(inspection, profile, ["claude", "mode"]), profile.claude.mode, profile);
    if (profile.codex?.mode) checkUse(placeOf(inspection, profile, ["codex", "mode"]), profile.codex.mode, undefined);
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
