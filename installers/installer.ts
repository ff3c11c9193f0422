import type { AgentHome, ScopeContext } from "../src/agents/loading/places.ts";
import type { Context } from "../src/base/context.ts";
import type { KitbagError, Notice } from "../src/base/errors.ts";
import { localHostName } from "../src/base/host_name.ts";
import type { JsonObject } from "../src/base/json.ts";
import type { Artifact, Change, FolderFile } from "../src/core/artifact.ts";
import { MADE, type ManifestPlace, type Origin } from "../src/core/origin.ts";
import type { Claim } from "../src/core/plan/claims.ts";
import type { McpServer } from "../src/kit/mcp.ts";
import { type Placeholders, varsOf } from "../src/kit/placeholders.ts";
import type { Hook, Profile, ProfileName } from "../src/kit/profile.ts";
import type { Item, Skill } from "../src/sources/item.ts";
import type { PluginHooks } from "../src/sources/parts.ts";
import type { Power } from "../src/sources/powers.ts";
import type { MachineFacts } from "../src/sources/when.ts";
import type { WholePlugin } from "../src/sources/whole.ts";
import type { ScopeIntent } from "../src/state/state.ts";

/** Turns what a scope is meant to have into artifacts. It reads through its context, and writes nothing. */
export interface Installer {
  id: string;
  /** Whether this profile's install stands beside the others'. Otherwise a scope has one, from one profile. */
  hasOwnSlot?(profile: ProfileName): boolean;
  /** A project cannot have it. */
  userOnly?: boolean;
  /** It runs in every scope, and cannot be installed by name. */
  implicit?: boolean;
  /** The agent whose folder it writes to. An agent's own installer need not say. */
  agent?: string;
  /** Where it writes by this environment, if that is no agent's folder. Only an install asks, and records the answer. */
  locate?(context: Context): string;
  /** Where it writes for one profile, if not in the folder that was recorded. */
  folder?(profile: ProfileName, recorded: string | undefined, context: Context): string | undefined;
  /** Whether what it writes calls kitbag, through a shim. */
  needsShims?(installs: readonly Install[], scope: InstalledScope): boolean;
  /** Artifacts that decide where others lie, as links do. They are planned first, and again with the rest. */
  groundwork?(scope: InstalledScope, context: ScopeContext): Artifact[];
  /** Adds to what an agent gets, or refuses it, before any installer makes its artifacts. */
  prepare?(agent: AgentInstall, context: InstallContext): void;
  /** Changes the skills' copies for its agent's sake, before they are made. */
  adaptSkills?(skills: readonly PlacedSkill[], context: InstallContext): void;
  /** It is asked in every scope. `installs` are its own there, and may be none. */
  artifacts?(installs: readonly Install[], context: InstallContext): Artifact[] | Promise<Artifact[]>;
  /** Returns a test of what is to stay on the disk, though it is no longer among the artifacts. */
  leaves?(scope: InstalledScope, context: ScopeContext): (claim: Claim) => boolean;
  /** Warnings that depend on what the plan changes. */
  review?(changes: readonly Change[], context: InstallContext): Notice[];
  /** What is left for the user to do, said when they install it. */
  nextSteps?(context: InstallContext): Notice[];
}

/** One installer, installed from one profile. */
export interface Install {
  installer: string;
  /** Its name in the scope, and the owner of what it writes. */
  slot: string;
  profile: Profile;
  folder: string;
}

/** What is installed in one scope, as far as its manifests can be read. */
export interface InstalledScope {
  /** `user`, or a project's root. */
  scope: string;
  intent: ScopeIntent;
  installs: readonly Install[];
  /** By name. */
  profiles: ReadonlyMap<string, Profile>;
}

export interface InstallContext extends ScopeContext, InstalledScope {
  installers: readonly Installer[];
  agentInstalls: AgentInstall[];
  notices: Notice[];
  /** What is worth saying when a source is added or changes. `isFault`: in a file that the user can mend. */
  sourceNotices: { source: string; notice: Notice; isFault?: boolean }[];
  /** What an item can do in an agent's form, and could not as it was written. */
  powers: Power[];
  /** Leaves what this owner installed as it is, since its input cannot be read. */
  freeze(owner: string, error: KitbagError): void;
}

/** The block that holds a profile's own rules. */
export const PROFILE_BLOCK = "rules";

/** The selected items of one source. */
export interface SourceItems {
  /** Tells sources apart. */
  id: string;
  label: string;
  /** Names its rule files. It is the same on every machine. */
  name: string;
  /** Names the block that holds its rules. */
  block: string;
  items: Item[];
  /** It was added by a command, not listed in a manifest. */
  isAdded: boolean;
  /** What would be refused of it is left out, and the rest installed. */
  skipsRefused?: boolean;
  /** Those that were asked for. */
  hooks?: PluginHooks[];
  /** With `whole`, these are installed in place of the items. */
  plugins?: WholePlugin[];
  copiesMemories: boolean;
  /** It is read where the user keeps it, not from the store. */
  isLive: boolean;
  /** It is a folder of the user's kit, so an edit of an item goes straight back to it. */
  isOwn: boolean;
  /** A path inside it as a person knows it, which for a fetched source is not its place in the store. */
  show(path: string): string;
}

export interface WantedServer {
  name: string;
  /** Its own name, where the agent would not take that. */
  declaredAs?: string;
  server: McpServer;
  /** A source's further keys, which an agent gets if it has them. */
  further?: JsonObject;
  origin: Origin;
  owners: string[];
}

/** One agent, in one folder, with what one profile gives it. */
export interface AgentInstall extends AgentHome {
  owner: string;
  /** None where it gets only sources that were added. */
  profile?: Profile;
  sources: SourceItems[];
  servers: WantedServer[];
  hooks: Hook[];
  /** The sources of it whose last fetch failed. */
  stale: string[];
  vault?: { path: string; chosen: boolean };
}

/** One skill in one folder, as it will be there. */
export interface PlacedSkill {
  item: Skill;
  source: SourceItems;
  /** It does not fit an agent's list, and its source skips what is refused. */
  isLeftOut?: boolean;
  name: string;
  description: string;
  folder: string;
  /** Who reads it there. */
  installs: AgentInstall[];
  /** Only Claude reads it there. */
  claudeOnly: boolean;
  /** Files that the copy has beside its own, or in their place. */
  extraFiles: Map<string, FolderFile>;
}

/** What fills in a profile's placeholders. A project's files are shared, so nothing of this machine goes into them. */
export function placeholdersOf(
  profile: Profile | undefined,
  folder: string | undefined,
  context: ScopeContext,
): Placeholders | undefined {
  const { root, home, config } = context;
  return root === undefined ? { home, folder, vars: varsOf(profile ?? {}, config) } : undefined;
}

/** What a `when` is held against. A project has nothing. */
export function factsOf(profile: Profile | undefined, context: ScopeContext): MachineFacts | undefined {
  const { root, os, hostname, config } = context;
  const localName = (): string | undefined => localHostName(context, context.disk);
  return root === undefined ? { os, hostname, localName, vars: varsOf(profile ?? {}, config) } : undefined;
}

/** Makes the folder of a profile that has nothing else in it. */
export function profileMarker({ profile: { name }, folder, slot }: Install): Artifact {
  const [path, label] = [`${folder}/.kitbag-profile`, `profile ${name}`];
  return { kind: "file", path, content: `${name}\n`, label, owners: [slot], origin: MADE, grants: true };
}

/** Returns a key of a profile's manifest, as an origin names it. */
export function declaredAt({ kit, name }: Profile, ...key: string[]): ManifestPlace {
  return { kit, profile: name, key };
}
