import { absolutePath } from "../../base/context.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import { folderFor, isMoved, movedFolders } from "../../engine/folders.ts";
import {
  EXTRAS,
  HOOK,
  installerId,
  installerIds,
  installsOf,
  listedInstallers,
  slotOf,
} from "../../engine/installs.ts";
import type { ScopeFlags, World } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../../kit/kit.ts";
import type { Profile } from "../../kit/profile.ts";
import { type Install, recordedProfiles, type ScopeIntent, USER } from "../../state/state.ts";
import { verifyInstall } from "./checks.ts";
import { recordChoices } from "./choices.ts";

export interface InstallOptions extends ScopeFlags {
  installers: readonly string[];
  profile?: string;
  kit?: string;
  vault?: string;
  rename?: Record<string, string>;
  skip?: readonly string[];
  skillBudget?: number | "off";
  cap?: number;
  allowHidden?: boolean;
  force?: boolean;
}

/** `--kit`, else the one that the profile came from, else the default, else any other in use, else the starter. */
export function chooseKit(world: World, typed: string | undefined, scope: string, profile: string): string {
  const { context, config, state } = world;
  if (typed !== undefined) return typed === BUILTIN ? BUILTIN : absolutePath(typed, context.home, context.cwd);
  const used = [state.scopes[scope], state.scopes[USER]].flatMap((intent) => intent ? recordedProfiles(intent) : [])
    .filter(({ kit }) => kit !== BUILTIN);
  return used.find((use) => use.profile === profile)?.kit ?? config.kit ?? used[0]?.kit ?? BUILTIN;
}

/** Frees a slot, whether it was taken by name or through a profile's list. */
export function vacate(intent: ScopeIntent, slot: string, { installer, profile }: Install): void {
  delete intent.installs[slot];
  const except = intent.follows[profile]?.except;
  if (except && !except.includes(installer)) except.push(installer);
}

function slotTaken({ installer, profile }: Install): string {
  return `${installer} is installed from the profile "${profile}", and has one slot`;
}

function follow(world: World, intent: ScopeIntent, kit: string, profile: Profile, force: boolean): Notice[] {
  const listed = listedInstallers(world, profile);
  if (listed.length === 0 && !profile.files) {
    throw new KitbagError(Exit.refused, `the profile "${profile.name}" lists no installers`, {
      remedy: `Name one, as in \`kitbag install codex\`. Valid: ${installerIds(world).join(", ")}.`,
    });
  }
  const notices: Notice[] = [];
  const current = installsOf(world, intent, () => {});
  const folders = { ...intent.follows[profile.name]?.folders };
  const except: string[] = [];
  for (const installer of listed) {
    const slot = slotOf({ installer, profile: profile.name });
    const holder = current.get(slot);
    if (holder?.profile === profile.name) {
      delete intent.installs[slot];
      if (isMoved(world, installer, holder.folder)) folders[installer] = holder.folder;
    } else if (holder && force) vacate(intent, slot, holder);
    else if (holder) {
      if (!intent.installs[slot]) except.push(installer);
      notices.push({ level: "warning", message: `skipped: ${slotTaken(holder)}. --force takes it.` });
    }
  }
  intent.follows[profile.name] = { kit, folders: { ...folders, ...movedFolders(world) }, except };
  return notices;
}

function installByName(world: World, intent: ScopeIntent, install: Install, force: boolean): void {
  const slot = slotOf(install);
  const holder = installsOf(world, intent, () => {}).get(slot);
  if (holder && holder.profile !== install.profile) {
    if (!force) {
      throw new KitbagError(Exit.conflict, slotTaken(holder), { remedy: `--force gives it to "${install.profile}".` });
    }
    vacate(intent, slot, holder);
  }
  intent.installs[slot] = { ...install, folder: folderFor(world, install.installer) };
}

function installProfile(world: World, options: InstallOptions): Edit {
  const { profile: name = DEFAULT_PROFILE, force = false } = options;
  const installers = options.installers.map((typed) => installerId(world, typed));
  const scope = world.editedScope(options);
  const extra = installers.find((installer) => EXTRAS.includes(installer));
  if (extra && scope !== USER) {
    throw new KitbagError(Exit.usage, `${extra} is set up for a user, not for a project`, {
      remedy: "Run this without -p.",
    });
  }
  const intent = world.intent(scope);
  const kit = chooseKit(world, options.kit, scope, name);
  const profile = world.profile(kit, name);
  recordChoices(world, scope, profile, options);
  const notices = installers.length === 0 ? follow(world, intent, kit, profile, force) : [];
  if (options.kit === undefined && kit !== BUILTIN) notices.push({ level: "info", message: `from the kit ${kit}` });
  for (const installer of installers) installByName(world, intent, { installer, profile: name, kit }, force);
  return {
    scopes: [scope],
    notices,
    announces: (use) => use.profile === name && !use.added,
    verify: (content) => verifyInstall(content, profile, { ...options, installers }),
  };
}

export function install(world: World, options: InstallOptions): Edit {
  if (!options.installers.includes(HOOK)) return installProfile(world, options);
  const scope = world.editedScope(options);
  world.intent(scope).hook = true;
  const installers = options.installers.filter((typed) => typed !== HOOK);
  if (installers.length > 0) return installProfile(world, { ...options, installers });
  return {
    scopes: [scope],
    verify({ posts }) {
      if (posts.size === 0) {
        throw new KitbagError(Exit.refused, "no agent is installed to get the hook", {
          remedy: "Name one too, as in `kitbag install claude hook`.",
        });
      }
    },
  };
}
