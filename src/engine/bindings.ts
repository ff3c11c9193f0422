import { type KitbagError, orElse } from "../base/errors.ts";
import { absolutePath } from "../base/paths.ts";
import type { Binding } from "../kit/folders.ts";
import { kitFolder, profileNames } from "../kit/kit.ts";
import { BUILTIN, USER } from "../kit/names.ts";
import { recordedProfiles } from "../state/state.ts";
import { isForHere } from "./installs.ts";
import type { Machine } from "./machine.ts";

/** The kits of the user scope, the preferred one first. A project's kit is never among them. */
export function ownKits(machine: Machine): string[] {
  const recorded = recordedProfiles(machine.intent(USER)).map(({ kit }) => kit).filter((kit) => kit !== BUILTIN);
  return [...new Set([...machine.config.kit ? [machine.config.kit] : [], ...recorded])];
}

/**
 * The folders that the user's own kits bind. A profile counts before it is installed, since another account must not
 * stand in for it. One that cannot be read goes to `onUnreadable`.
 */
export function folderBindings(
  machine: Machine,
  onUnreadable?: (kit: string, profile: string, error: KitbagError) => void,
): Binding[] {
  const { disk, context, context: { home } } = machine;
  return ownKits(machine).flatMap((kit) =>
    (orElse(() => profileNames(disk, kitFolder(context, kit))) ?? []).flatMap((name) => {
      const profile = orElse(() => machine.profile(kit, name), (error) => void onUnreadable?.(kit, name, error));
      if (!profile?.folders || !isForHere(machine, USER, profile)) return [];
      return profile.folders.map((folder) => ({ profile: name, folder: absolutePath(folder, home, home) }));
    })
  );
}
