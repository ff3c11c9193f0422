import { Exit, KitbagError } from "../base/errors.ts";
import { suggestion, unknownName } from "../base/nearest.ts";
import { lineOfKey } from "../formats/yaml.ts";
import type { Profile } from "../kit/profile.ts";
import type { InstallRecord, ScopeIntent } from "../state/state.ts";
import type { Machine } from "./machine.ts";

/** Not an install of a profile, but a switch for all agents of a scope. */
export const HOOK = "hook";

/** The installers that are not agents. They belong to the user scope alone. */
export const EXTRAS = ["statusline", "wezterm", "files"];

export function installerIds(machine: Machine): string[] {
  return [...machine.agents.map(({ id }) => id), ...EXTRAS];
}

function findInstaller(machine: Machine, typed: string): string | undefined {
  return EXTRAS.includes(typed) ? typed : machine.agent(typed)?.id;
}

export function installerId(machine: Machine, typed: string): string {
  const id = findInstaller(machine, typed);
  if (id === undefined) throw unknownName("installer", typed, [...installerIds(machine), HOOK]);
  return id;
}

/** Claude's profiles live side by side. Every other installer has one slot in a scope. */
export function isPerProfile(installer: string): boolean {
  return ["claude", "statusline", "files"].includes(installer);
}

export function slotOf({ installer, profile }: Pick<InstallRecord, "installer" | "profile">): string {
  return isPerProfile(installer) ? `${installer}:${profile}` : installer;
}

/** Owns whatever a profile installs, so that a profile that cannot be read freezes all of it. */
export function profileOwner(profile: string): string {
  return `profile ${profile}`;
}

/** A profile's `files` belong to no one installer. */
export function filesOwner(profile: string): string {
  return `files of ${profile}`;
}

export function recordedProfile(
  machine: Machine,
  intent: ScopeIntent,
  install: Pick<InstallRecord, "kit" | "profile">,
): Profile {
  const profile = machine.profile(install.kit, install.profile);
  if (profile.path !== undefined || !intent.choices[install.profile]?.hadManifest) return profile;
  throw new KitbagError(Exit.unreachable, `the kit ${profile.kit} has lost its profiles folder`, {
    remedy: "Bring it back, or install again to go on without it.",
  });
}

export function listedInstallers(machine: Machine, profile: Profile): string[] {
  return (profile.installers ?? []).map((typed, index) => {
    const id = findInstaller(machine, typed);
    if (id !== undefined) return id;
    throw new KitbagError(Exit.usage, `installers: unknown installer "${typed}"`, {
      path: profile.path,
      line: lineOfKey(machine.disk.text(profile.path ?? "") ?? "", ["installers", index]),
      remedy: suggestion(typed, installerIds(machine)),
    });
  });
}

/**
 * Every install of a scope, by slot: those made by name, then those that followed profiles list. A profile that cannot
 * be read goes to `onUnreadable`.
 */
export function installsOf(
  machine: Machine,
  intent: ScopeIntent,
  onUnreadable: (profile: string, error: KitbagError) => void,
): Map<string, InstallRecord> {
  const installs = new Map(Object.entries(intent.installs));
  for (const [profile, { kit, folders, except }] of Object.entries(intent.follows)) {
    try {
      for (const installer of listedInstallers(machine, recordedProfile(machine, intent, { kit, profile }))) {
        const slot = slotOf({ installer, profile });
        if (!except.includes(installer) && !installs.has(slot)) {
          installs.set(slot, { installer, profile, kit, folder: folders[installer] });
        }
      }
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      onUnreadable(profile, error);
    }
  }
  return installs;
}
