import { slotOf } from "../../installers/mod.ts";
import type { Agent } from "../agents/agent.ts";
import { hasProfiles, isUsedByClaude, profileFolders } from "../agents/claude/profiles.ts";
import {
  type AgentHome,
  contentFolders,
  placePath,
  type ScopeContext,
  skillFolders,
} from "../agents/loading/places.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { type Notice, orElse } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { absolutePath, FOLDER_MARKER, isWithin } from "../base/paths.ts";
import { install } from "../edit/install.ts";
import { isKit } from "../edit/kit/new_kit.ts";
import { openManifest } from "../edit/kit/own_kit.ts";
import { folderFor, listedInstallers } from "../engine/installs.ts";
import { Machine, MachineDraft } from "../engine/machine.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import { profileNames } from "../kit/kit.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { nativeOf, type Profile } from "../kit/profile.ts";
import { slug } from "../sources/item.ts";

// The agents' folders that this machine has, whether or not kitbag has installed anything there.

export interface Home extends AgentHome {
  profile: string;
  slot: string;
}

/** The folder that many agents read. */
export function sharedFolder({ home }: Context): string {
  return `${home}/.agents`;
}

/** Every path at which an agent's declaration expects configuration. */
export function declaredPaths({ user }: Agent): string[] {
  return [
    ...user.rules.map(({ file, folder }) => file ?? folder),
    ...user.skills,
    ...[user.subagents, user.commands, user.outputStyles].map((place) => place?.folder),
    ...[user.settings, user.mcp, user.hook].map((place) => place?.file),
  ].flatMap((path) => path ?? []);
}

function canNameProfile(name: string): boolean {
  return name === slug(name) && name !== DEFAULT_PROFILE;
}

/** Whether `CLAUDE_CONFIG_DIR` merely selects one `~/.claude-NAME` beside `~/.claude`, and does not move Claude. */
export function selectsProfile(disk: Disk, { env, home, cwd }: Context): boolean {
  const selected = env.CLAUDE_CONFIG_DIR && absolutePath(env.CLAUDE_CONFIG_DIR, home, cwd);
  if (!selected || !isUsedByClaude(disk, `${home}/.claude`)) return false;
  return profileFolders(disk, home).some(({ name, folder }) => folder === selected && canNameProfile(name));
}

/** Returns the context that an import reads: a variable that merely selects one of Claude's profiles moves no folder. */
export function importContext(context: Context): Context {
  const { CLAUDE_CONFIG_DIR: _selected, ...env } = context.env;
  return selectsProfile(new Disk(), context) ? { ...context, env } : context;
}

/** An editor's folder may hold nothing but its own state, so most agents need more than a folder. */
function isPresent(home: Home, context: ScopeContext): boolean {
  const { agent, folder } = home;
  const pathOf = (declared: string): string => placePath(declared, home, context);
  const own = declaredPaths(agent).map(pathOf).filter((path) => isWithin(folder, path));
  const apart = [agent.user.mcp?.defaultFile ?? []].flat().map(pathOf);
  const signs = [...agent.quirks?.imported ? [folder] : [], ...own, ...apart];
  return signs.some((path) => orElse(() => context.disk.typeOf(path)));
}

/** `skip` is told of each folder that looks like an agent's and is passed over. */
export function findHomes({ machine, installs }: ScopeInstalls, skip?: (path: string, reason: string) => void): Home[] {
  const context = machine.contextAt(USER);
  const { disk } = context;
  const homeOf = (agent: Agent, profile: string, folder: string): Home => {
    const slot = slotOf(agent.id, { name: profile });
    const installed = installs.find((each) => each.slot === slot);
    return { agent, slot, profile: installed?.profile.name ?? profile, folder: installed?.folder ?? folder };
  };
  const defaults = machine.agents.map((agent) => homeOf(agent, DEFAULT_PROFILE, folderFor(machine, agent.id) ?? ""));
  for (const { agent, folder } of defaults) {
    const usual = folderFor(machine, agent.id, {}) ?? folder;
    const isUnused = usual !== folder && disk.list(usual).length > 0 && disk.real(usual) !== disk.real(folder);
    if (isUnused) skip?.(usual, `the default profile's folder is ${folder}`);
  }

  const homes = defaults.filter((home) => isPresent(home, context));
  // Skills in the folder that many agents share need one agent to stand for them all.
  const sharedSkills = `${sharedFolder(context)}/skills`;
  const readsShared = (home: Home): boolean => skillFolders(home, context).includes(sharedSkills);
  if (disk.typeOf(sharedSkills) && !homes.some(readsShared)) homes.push(...defaults.filter(readsShared).slice(0, 1));

  for (const { installer, profile: { name: profile }, slot, folder } of installs) {
    const agent = machine.agent(installer);
    if (agent && !defaults.some((home) => home.slot === slot)) homes.push({ agent, profile, slot, folder });
  }
  for (const claude of defaults.filter(({ agent }) => hasProfiles(agent.id))) {
    for (const { name, folder, use } of profileFolders(disk, context.home)) {
      if ([claude, ...homes].some((home) => disk.real(home.folder) === disk.real(folder))) continue;
      if (use === "used" && canNameProfile(name)) homes.push(homeOf(claude.agent, name, folder));
      else skip?.(folder, use === "empty" ? "it is empty" : "it does not look like a Claude profile");
    }
  }
  return distinct(homes, ({ slot }) => slot);
}

export function profileOf(machine: Machine, kit: string, { profile }: Pick<Home, "profile">): Profile | undefined {
  const isThere = isKit(machine.disk, kit) && profileNames(machine.disk, kit).includes(profile);
  return isThere ? machine.profile(kit, profile) : undefined;
}

/** Whether the kit has something for a home that is not installed, so that what lies there may be an old copy. */
export function isCovered(machine: Machine, kit: string, home: Home): boolean {
  const profile = profileOf(machine, kit, home);
  const { id } = home.agent;
  if (!profile) return false;
  return listedInstallers(machine, profile).includes(id) || Object.keys(nativeOf(profile, id)).length > 0;
}

/** Installs the kit for these homes, and lists them in their manifests so that other machines do the same. */
export function join(machine: MachineDraft, kit: string, homes: readonly Home[]): Notice[] {
  return [...Map.groupBy(homes, ({ profile }) => profile)].flatMap(([profile, ofProfile]) => {
    const editor = openManifest(machine, kit, profile);
    const ids = ofProfile.map(({ agent }) => agent.id);
    const listed = listedInstallers(machine, machine.profile(kit, profile));
    const unlisted = ids.filter((id) => !listed.includes(id));
    if (unlisted.length > 0) editor.set("installers", [...[editor.get("installers") ?? []].flat(), ...unlisted]);
    // Only what the user has is installed, so a list that names more is not followed.
    const follows = listed.every((id) => ids.includes(id));
    return install(machine, { installers: follows ? [] : ids, kit, profile }).notices ?? [];
  });
}

/** Whether an agent's folder holds what a kitbag installed, as a container's volume does after a rebuild. */
export function holdsOutput(machine: Machine): boolean {
  const context = machine.contextAt(USER);
  const { disk } = context;
  return findHomes(new ScopeInstalls(machine, USER)).some((home) =>
    contentFolders(home, context).some(({ folder }) =>
      orElse(() =>
        disk.list(folder).some((name) => name.startsWith("kitbag-") || disk.lists(`${folder}/${name}`, FOLDER_MARKER))
      )
    )
  );
}
