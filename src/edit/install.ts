import { slotOf } from "../../installers/mod.ts";
import { Exit, KitbagError, type Notice } from "../base/errors.ts";
import { absolutePath, projectKit, shellQuote } from "../base/paths.ts";
import { tryDecode } from "../base/text.ts";
import {
  folderFor,
  installerIds,
  installerNamed,
  installRecords,
  isForHere,
  isMoved,
  listedInstallers,
  movedFolders,
  namedInstalls,
} from "../engine/installs.ts";
import type { Machine } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../kit/names.ts";
import type { Profile } from "../kit/profile.ts";
import { vaultIn, vaultPath } from "../kit/vault.ts";
import { type InstallRecord, recordedProfiles, type ScopeIntent } from "../state/state.ts";
import { withRenames } from "./add/selection.ts";
import { type InstallOptions, verifyInstall } from "./install_checks.ts";

function vaultOfClaude({ disk, context }: Machine): string | undefined {
  const folders = [context.env.CLAUDE_CONFIG_DIR || [], "~/.claude"].flat();
  return folders.map((folder) => `${absolutePath(folder, context.home, context.cwd)}/CLAUDE.md`)
    .filter((path) => disk.typeOf(path) === "file")
    .map((path) => vaultIn(tryDecode(disk.bytes(path) ?? new Uint8Array()) ?? "", context.home)).find(Boolean);
}

/** Remembers the flags and the environment of an install, so that no later sync depends on its own. */
function recordChoices(machine: Machine, scope: string, profile: Profile, options: InstallOptions): void {
  const { home, cwd, env } = machine.context;
  const choices = machine.intent(scope).choices[profile.name] ??= {};
  if (options.vault !== undefined && scope !== USER) {
    const remedy = "Give --vault without -p.";
    throw new KitbagError(Exit.usage, "a project's files are shared, so they hold no vault", { remedy });
  }
  if (options.vault !== undefined) choices.vault = vaultPath(options.vault, home, cwd);
  if (scope === USER) choices.foundVault = vaultOfClaude(machine) ?? choices.foundVault;
  if (options.rename) choices.rename = withRenames(choices.rename, options.rename);
  // Renaming what was skipped asks for it again.
  const skip = [
    ...choices.skip?.filter((name) => !Object.hasOwn(options.rename ?? {}, name)) ?? [],
    ...options.skip ?? [],
  ];
  choices.skip = skip.length > 0 ? [...new Set(skip)] : undefined;
  choices.hadManifest = profile.path === undefined ? undefined : true;
  if (options.allowHidden) choices.allowHidden = true;
  if (env.KITBAG_INSTALL_INTERNAL === "1") choices.internal = true;
  if (env.GH_HOST) choices.githubHost = env.GH_HOST;
  if (options.cap !== undefined) machine.config.cap = options.cap;
  if (options.skillBudget !== undefined) machine.config.skillBudget = options.skillBudget;
}

/** `--kit`, else the one that the profile came from, else the default, else any other in use, else the starter. */
export function chooseKit(machine: Machine, typed: string | undefined, scope: string, profile: string): string {
  const { context, config, state } = machine;
  if (typed !== undefined) return typed === BUILTIN ? BUILTIN : absolutePath(typed, context.home, context.cwd);
  const used = [state.scopes[scope], state.scopes[USER]].flatMap((intent) => intent ? recordedProfiles(intent) : [])
    .filter(({ kit }) => kit !== BUILTIN);
  return used.find((ref) => ref.profile === profile)?.kit ?? config.kit ?? used[0]?.kit ?? BUILTIN;
}

/** The slot may have been taken by name, or through a profile's list. */
export function freeSlot(intent: ScopeIntent, slot: string, { installer, profile }: InstallRecord): void {
  delete intent.installs[slot];
  const except = intent.follows[profile]?.except;
  if (except && !except.includes(installer)) except.push(installer);
}

function slotTaken({ installer, profile }: InstallRecord): string {
  return `${installer} is installed from the profile "${profile}", and has one slot`;
}

function follow(machine: Machine, scope: string, kit: string, profile: Profile, force: boolean): Notice[] {
  const intent = machine.intent(scope);
  const listed = listedInstallers(machine, profile);
  if (listed.length === 0 && !profile.files) {
    const remedy = `Name one, as in \`kitbag install codex\`. Valid: ${installerIds(machine).join(", ")}.`;
    throw new KitbagError(Exit.refused, `the profile "${profile.name}" lists no installers`, { remedy });
  }
  const notices: Notice[] = [];
  const current = installRecords(machine, scope);
  const folders = { ...intent.follows[profile.name]?.folders };
  const except: string[] = [];
  for (const installer of listed) {
    const slot = slotOf(installer, profile);
    const holder = current.get(slot);
    if (holder?.profile === profile.name) {
      delete intent.installs[slot];
      if (isMoved(machine, installer, holder.folder)) folders[installer] = holder.folder;
    } else if (holder && force) freeSlot(intent, slot, holder);
    else if (holder) {
      if (!intent.installs[slot]) except.push(installer);
      notices.push({ level: "warning", message: `skipped: ${slotTaken(holder)}. --force takes it.` });
    }
  }
  intent.follows[profile.name] = { kit, folders: { ...folders, ...movedFolders(machine) }, except };
  return notices;
}

function installByName(machine: Machine, scope: string, install: InstallRecord, force: boolean): void {
  const intent = machine.intent(scope);
  const slot = slotOf(install.installer, machine.profile(install.kit, install.profile));
  const holder = installRecords(machine, scope).get(slot);
  if (holder && holder.profile !== install.profile) {
    if (!force) {
      const beside = machine.installer(slot)?.hasOwnSlot
        ? [`With ${slot}.dir, a profile has an install of its own.`]
        : [];
      const remedy = [`--force gives it to "${install.profile}".`, ...beside];
      throw new KitbagError(Exit.conflict, slotTaken(holder), { remedy });
    }
    freeSlot(intent, slot, holder);
  }
  intent.installs[slot] = { ...install, folder: folderFor(machine, install.installer) };
}

function notForHere({ name, path, when }: Profile, scope: string): KitbagError {
  const settings = Object.entries(when?.vars ?? {}).map(([key, [value = ""]]) =>
    `\`kitbag config set vars.${key} ${shellQuote(value)}\` makes this machine match.`
  );
  const [place, remedies] = scope === USER
    ? ["on this machine", settings]
    : ["in a project, which is for every machine", []];
  return new KitbagError(Exit.refused, `the \`when\` of the profile "${name}" does not hold ${place}`, {
    path,
    remedy: [...remedies, "Change its `when`, or install a profile that extends it."],
  });
}

/** Follows a profile that is not for this machine, so that a sync installs it once its `when` holds. */
export function followForLater(machine: Machine, kit: string, profile: Profile): Edit {
  recordChoices(machine, USER, profile, { installers: [] });
  machine.intent(USER).follows[profile.name] ??= { kit, folders: movedFolders(machine), except: [] };
  return { scopes: [USER] };
}

function installProfile(machine: Machine, options: InstallOptions): Edit {
  const { profile: name = DEFAULT_PROFILE, force = false } = options;
  const installers = options.installers.map((typed) => installerNamed(machine, typed).id);
  const scope = machine.editedScope(options);
  const extra = installers.find((installer) => machine.installer(installer)?.userOnly);
  if (extra && scope !== USER) {
    const remedy = "Run this without -p.";
    throw new KitbagError(Exit.usage, `${extra} is set up for a user, not for a project`, { remedy });
  }
  const intent = machine.intent(scope);
  const kit = chooseKit(machine, options.kit, scope, name);
  if (kit === projectKit(scope)) {
    const remedy = `Run \`kitbag install\` alone. The agents are the \`installers\` of ${kit}/profiles/default.yaml.`;
    throw new KitbagError(Exit.usage, "a project's own kit is installed whole, so that all teammates get the same", {
      remedy,
    });
  }
  const profile = machine.profile(kit, name);
  if (!isForHere(machine, scope, profile)) throw notForHere(profile, scope);
  recordChoices(machine, scope, profile, options);
  intent.installs = namedInstalls(machine, intent);
  const notices = installers.length === 0 ? follow(machine, scope, kit, profile, force) : [];
  if (options.kit === undefined && kit !== BUILTIN) notices.push({ level: "info", message: `from the kit ${kit}` });
  for (const installer of installers) installByName(machine, scope, { installer, profile: name, kit }, force);
  return {
    scopes: [scope],
    notices,
    announces: (ref) => ref.profile === name && !ref.added,
    verify: (resolved) => verifyInstall(resolved, profile, { ...options, installers }),
  };
}

export function install(machine: Machine, options: InstallOptions): Edit {
  const scope = machine.editedScope(options);
  // The hook is a switch of the whole scope, and needs no profile.
  const namesHook = options.installers.includes("hook");
  if (namesHook) machine.intent(scope).hook = true;
  const installers = options.installers.filter((typed) => typed !== "hook");
  if (installers.length > 0 || !namesHook) return installProfile(machine, { ...options, installers });
  return {
    scopes: [scope],
    verify({ agentSources }) {
      if (agentSources.size === 0) {
        const remedy = "Name one too, as in `kitbag install claude hook`.";
        throw new KitbagError(Exit.refused, "no agent is installed to get the hook", { remedy });
      }
    },
  };
}
