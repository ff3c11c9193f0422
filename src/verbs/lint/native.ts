import { placeholdersOf } from "../../../installers/installer.ts";
import { readHooks, scriptsOf } from "../../../installers/kit_hooks/hooks.ts";
import { kitHooksFile } from "../../../installers/kit_hooks/mod.ts";
import { nativeFiles, sharedFormatOf } from "../../../installers/native/mod.ts";
import { readKitSettings, settingsLayers } from "../../../installers/native/settings.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { currentFolder } from "../../agents/registry.ts";
import { USER } from "../../kit/names.ts";
import { filledBytes } from "../../kit/placeholders.ts";
import { nativeOf, type Profile } from "../../kit/profile.ts";
import type { Inspection, Place } from "./inspection.ts";
import { placeOf } from "./profiles.ts";

function checkKitHooks(inspection: Inspection, profile: Profile, context: ScopeContext): void {
  const origin = kitHooksFile(profile, context);
  if (!origin) return;
  inspection.attempt({ path: origin }, () => {
    const file = { profile, origin, folder: context.home };
    scriptsOf(readHooks(file, context), file, context);
  });
}

/** Reads the kit's hooks, and every agent's `settings` and `files`, as an install would. */
export function checkNative(inspection: Inspection, profile: Profile): void {
  const { machine, machine: { disk } } = inspection;
  const context = machine.contextAt(USER);
  if (profile.path !== undefined) checkKitHooks(inspection, profile, context);
  for (const agent of machine.agents.filter(({ id }) => Object.keys(nativeOf(profile, id)).length > 0)) {
    const folder = currentFolder(agent, context);
    const values = placeholdersOf(profile, folder, context);
    const at = (key: string): Place => placeOf(inspection, profile, [agent.id, key]);
    inspection.attempt(at("settings"), () => settingsLayers({ profile, folder }, agent.id, context));
    for (const [name, path] of inspection.attempt(at("files"), () => nativeFiles(profile, agent.id, context)) ?? []) {
      inspection.attempt({ path }, () => {
        if (sharedFormatOf(`${folder}/${name}`, { agent, folder }, context)) readKitSettings(path, values, disk);
        else filledBytes(disk.bytes(path) ?? new Uint8Array(), values, path);
      });
    }
  }
}
