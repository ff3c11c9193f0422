import { factsOf, type Installer } from "../../installers/installer.ts";
import { slotOf } from "../../installers/mod.ts";
import { currentFolder } from "../agents/registry.ts";
import type { Context } from "../base/context.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { byText } from "../base/paths.ts";
import { suggestion, unknownName } from "../base/words.ts";
import { lineOfKey } from "../formats/yaml.ts";
import { USER } from "../kit/names.ts";
import type { Profile } from "../kit/profile.ts";
import { holds } from "../sources/when.ts";
import type { InstallRecord, ScopeIntent } from "../state/state.ts";
import type { Machine } from "./machine.ts";

export function installerIds({ installers }: Machine): string[] {
  return installers.filter(({ implicit }) => !implicit).map(({ id }) => id).sort(byText);
}

export function installerNamed(machine: Machine, typed: string): Installer {
  const installer = machine.installer(typed);
  if (!installer) throw unknownName("installer", typed, installerIds(machine));
  return installer;
}

/** An installer's folder by an environment. Only an install asks; a sync uses what was recorded. */
export function folderFor(machine: Machine, id: string, env: Context["env"] = machine.context.env): string | undefined {
  const [installer, context] = [machine.installer(id), { ...machine.context, env }];
  const agent = machine.agent(installer?.agent ?? "");
  return agent ? currentFolder(agent, context) : installer?.locate?.(context);
}

export function recordedProfile(
  machine: Machine,
  intent: ScopeIntent,
  install: Pick<InstallRecord, "kit" | "profile">,
): Profile {
  const profile = machine.profile(install.kit, install.profile);
  if (profile.path !== undefined || !intent.choices[install.profile]?.hadManifest) return profile;
  const remedy = "Bring it back, or install again to go on without it.";
  throw new KitbagError(Exit.unreachable, `the kit ${profile.kit} has lost its profiles folder`, { remedy });
}

export function listedInstallers(machine: Machine, profile: Profile): string[] {
  return (profile.installers ?? []).map((typed, index) => {
    const id = machine.installer(typed)?.id;
    if (id !== undefined) return id;
    throw new KitbagError(Exit.usage, `installers: unknown installer "${typed}"`, {
      path: profile.path,
      line: lineOfKey(machine.disk.text(profile.path ?? "") ?? "", ["installers", index]),
      remedy: suggestion(typed, installerIds(machine)),
    });
  });
}

/** The installs that were made by name. A manifest may have moved one to another slot since, if that is free. */
export function namedInstalls(machine: Machine, intent: ScopeIntent): ScopeIntent["installs"] {
  const installs = { ...intent.installs };
  for (const [stored, install] of Object.entries(intent.installs)) {
    if (!machine.installer(install.installer)?.hasOwnSlot) continue;
    const slot = orElse(() => slotOf(install.installer, recordedProfile(machine, intent, install)));
    if (slot === undefined || installs[slot]) continue;
    delete installs[stored];
    installs[slot] = install;
  }
  return installs;
}

/**
 * Every install of a scope, by slot: those made by name, then those that followed profiles list. A profile that cannot
 * be read goes to `onUnreadable`.
 */
export function installRecords(
  machine: Machine,
  scope: string,
  onUnreadable?: (profile: string, error: KitbagError) => void,
  intent = machine.intent(scope),
): Map<string, InstallRecord> {
  const installs = new Map(Object.entries(namedInstalls(machine, intent)));
  for (const [profile, { kit, folders, except }] of Object.entries(intent.follows)) {
    const listed = orElse(
      () => {
        const followed = recordedProfile(machine, intent, { kit, profile });
        const ids = isForHere(machine, scope, followed) ? listedInstallers(machine, followed) : [];
        return ids.map((installer) => ({ installer, slot: slotOf(installer, followed) }));
      },
      (error) => void onUnreadable?.(profile, error),
    );
    for (const { installer, slot } of listed ?? []) {
      if (except.includes(installer) || installs.has(slot)) continue;
      installs.set(slot, { installer, profile, kit, folder: folders[installer] });
    }
  }
  return installs;
}

export function isMoved(machine: Machine, installer: string, folder: string | undefined): folder is string {
  return folder !== undefined && folder !== folderFor(machine, installer, {});
}

/** The folders that today's environment moves, by installer. */
export function movedFolders(machine: Machine): Record<string, string> {
  return Object.fromEntries(
    installerIds(machine).flatMap((installer) => {
      const folder = folderFor(machine, installer);
      return isMoved(machine, installer, folder) ? [[installer, folder]] : [];
    }),
  );
}

/** Whether a profile's `when` holds in a scope. */
export function isForHere(machine: Machine, scope: string, profile: Profile): boolean {
  return holds(profile.when, scope === USER ? factsOf(profile, machine.contextAt(USER)) : undefined);
}
