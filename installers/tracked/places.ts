// Where a tracked repository's things lie, here and in the kit. The installer fills these places, and a finder reads them.
import type { SettingsPlace } from "../../src/agents/agent.ts";
import { memoryFolder } from "../../src/agents/claude/memory.ts";
import { hasProfiles } from "../../src/agents/claude/profiles.ts";
import { type ScopeContext, settingsFile } from "../../src/agents/loading/places.ts";
import { basename } from "../../src/base/path.ts";
import { isWithin } from "../../src/base/paths.ts";
import { NOTE } from "../../src/core/artifact.ts";
import { storedReceipts } from "../../src/core/receipts.ts";
import { DEFAULT_PROFILE } from "../../src/kit/names.ts";
import { isOpen, type TrackedHome } from "./homes.ts";

interface Place {
  live: string;
  /** The root that `ownersAt` takes. */
  at: string;
  /** It lies in the work tree `at`, where git is not to show it. */
  isInWorkTree: boolean;
}

/** A live folder that has what a folder of the kit has. For `instructions`, both are one file. */
export interface Mirror extends Place {
  kind: typeof NOTE | "rule" | "skill" | "file" | "instructions";
  inKit: string;
}

export interface PersonalSettings extends Place {
  format: SettingsPlace["format"];
  inKit: string;
}

export interface PersonalServers extends Place {
  key: readonly string[];
  /** The manifest that declares them, among the `profiles/` of the repository's folder. */
  profile: string;
}

/** What one account has learned stays with its profile. */
function forProfile(folder: string, { profile: { name } }: TrackedHome): string {
  return name === DEFAULT_PROFILE ? folder : `${folder}-${name}`;
}

/** Returns the kit's folder for the notes of this home's profile. */
export function notesInKit(home: TrackedHome): string {
  return forProfile(`${home.project.folder}/memory`, home);
}

export function instructionsInKit({ project }: TrackedHome): string {
  return `${project.folder}/instructions.md`;
}

function noteMirrors(home: TrackedHome, { disk, home: userHome }: ScopeContext): Mirror[] {
  const { agent, folder, root, clone, workTrees, project, profile } = home;
  if (!hasProfiles(agent.id)) return [];
  const live = memoryFolder(disk, folder, root, userHome);
  // Every account reads a folder that the clone's settings name, so its notes are the default profile's.
  const isOwn = isWithin(folder, live) || profile.name === DEFAULT_PROFILE;
  const common = { kind: NOTE, isInWorkTree: false } as const;
  return [
    ...isOwn && (clone || disk.typeOf(live)) ? [{ ...common, live, inKit: notesInKit(home), at: root }] : [],
    { ...common, live: `${folder}/agent-memory`, inKit: forProfile(`${profile.kit}/agent-memory`, home), at: folder },
    ...workTrees.map((at) => (
      {
        ...common,
        live: `${at}/.claude/agent-memory-local`,
        inKit: `${project.folder}/agent-memory`,
        at,
        isInWorkTree: true,
      }
    )),
  ];
}

/** Returns where a work tree gets the personal instructions, if it needs a copy of its own. */
function instructionsPlace(home: TrackedHome, at: string, { disk, kitbagHome }: ScopeContext): string | undefined {
  const { instructions, rules } = home.agent.personal ?? {};
  if (!instructions) return undefined;
  const has = (root: string, ...names: string[]): boolean => names.some((name) => disk.typeOf(`${root}/${name}`));
  const hasOwn = (root: string): boolean =>
    has(root, instructions) &&
    !storedReceipts(disk, kitbagHome).some(({ path, takenOn }) => path === `${root}/${instructions}` && !takenOn);
  // Claude reads no AGENTS.md beside a CLAUDE.local.md, and a rule file has no such effect.
  const isUsual = (root: string): boolean =>
    has(root, "CLAUDE.md", ".claude/CLAUDE.md") || !has(root, "AGENTS.md", ".claude/AGENTS.md") || hasOwn(root) ||
    /^@(?:\.\/)?AGENTS\.md/m.test(disk.text(instructionsInKit(home)) ?? "");
  const readsMains = at !== home.root && isWithin(home.root, at) && isUsual(home.root) && !has(at, instructions);
  if (readsMains) return undefined;
  return isUsual(at) ? `${at}/${instructions}` : `${at}/${rules}/kitbag-personal.md`;
}

export function mirrorsOf(home: TrackedHome, context: ScopeContext): Mirror[] {
  const { agent: { id, personal, project: { skills } }, project: { folder } } = home;
  const inWorkTrees = (personal ? home.workTrees : []).flatMap((at) => {
    const mirror = (kind: Mirror["kind"], live: string | undefined, inKit: string): Mirror[] =>
      live === undefined ? [] : [{ kind, live, inKit, at, isInWorkTree: true }];
    return [
      ...mirror("instructions", instructionsPlace(home, at, context), instructionsInKit(home)),
      ...mirror("rule", personal?.rules && `${at}/${personal.rules}`, `${folder}/rules`),
      ...mirror("skill", skills[0] && `${at}/${skills[0]}`, `${folder}/skills`),
      ...(personal?.folders ?? []).flatMap((name) =>
        mirror("file", `${at}/${name}`, `${folder}/native/${id}/${basename(name)}`)
      ),
    ];
  });
  return [...noteMirrors(home, context), ...inWorkTrees];
}

/** Returns the files of personal settings. One that git tracks is the team's, and is not among them. */
export function personalSettingsOf(home: TrackedHome, { disk }: ScopeContext): PersonalSettings[] {
  const { agent: { id, personal }, project, root, workTrees } = home;
  if (!personal) return [];
  const { file, format } = personal.settings;
  // Claude reads the main work tree's file from the others too.
  const isRead = (at: string): boolean =>
    !hasProfiles(id) || at === root || !workTrees.includes(root) || disk.typeOf(`${at}/${file}`) !== undefined;
  return workTrees.filter((at) => isRead(at) && isOpen(disk, at, `${at}/${file}`)).map((at) => (
    { live: `${at}/${file}`, format, inKit: `${project.folder}/native/${id}.${format}`, at, isInWorkTree: true }
  ));
}

export function serversOf(home: TrackedHome, context: ScopeContext): PersonalServers[] {
  const { agent: { personal, user: { mcp } }, root, clone, profile } = home;
  if (!personal || !mcp || !clone) return [];
  if (personal.serversBelow === undefined) {
    return personalSettingsOf(home, context).map((place) => ({ ...place, key: mcp.key, profile: DEFAULT_PROFILE }));
  }
  const key = [personal.serversBelow, root, ...mcp.key];
  return [{ live: settingsFile(mcp, home, context), key, profile: profile.name, at: root, isInWorkTree: false }];
}
