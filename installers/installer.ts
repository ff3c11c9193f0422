import type { Agent, Loading } from "../src/agents/agent.ts";
import { defaultFolder } from "../src/agents/registry.ts";
import { absolutePath, type Context } from "../src/base/context.ts";
import type { Disk } from "../src/base/disk.ts";
import type { Notice } from "../src/base/notice.ts";
import type { Hook } from "../src/kit/profile.ts";
import type { Item } from "../src/sources/item.ts";
import type { Config } from "../src/state/config.ts";
import type { WantedServer } from "./content/mcp.ts";

/** What an installer may know. It reads the disk, and writes only notices. */
export interface InstallContext {
  disk: Disk;
  context: Context;
  config: Config;
  /** The project's root, or nothing at user scope. */
  root: string | undefined;
  notices: Notice[];
  /** What is worth saying when a source is added or changes. `isFault`: in a file that the user can mend. */
  sourceNotices: { source: string; notice: Notice; isFault?: boolean }[];
}

/** The block that holds a profile's own rules. */
export const PROFILE_BLOCK = "rules";

/** The selected items of one source. */
export interface SourceItems {
  /** Tells sources apart. */
  id: string;
  /** Names its rule files. It is the same on every machine. */
  name: string;
  /** Names the block that holds its rules. */
  block: string;
  items: Item[];
  /** It was added by a command, not listed in a manifest. */
  isAdded: boolean;
  copiesMemories: boolean;
  /** It is read where the user keeps it, not from the store. */
  isLive: boolean;
  /** A path inside it as a person knows it, which for a fetched source is not its place in the store. */
  show(path: string): string;
}

/** One agent, in one folder, with what one profile gives it. */
export interface AgentInstall {
  agent: Agent;
  folder: string;
  owner: string;
  sources: SourceItems[];
  servers: WantedServer[];
  hooks: Hook[];
  /** The sources of it whose last fetch failed. */
  stale: string[];
  vault?: { path: string; chosen: boolean };
}

/** An item, with every seat that wants it. */
export interface Wanted<T extends Item> {
  item: T;
  source: SourceItems;
  installs: AgentInstall[];
}

export function loadingOf(install: Pick<AgentInstall, "agent">, { root }: Pick<InstallContext, "root">): Loading {
  return root === undefined ? install.agent.user : install.agent.project;
}

/** A path of an agent's declaration, made absolute. */
export function placePath(
  declared: string,
  install: Pick<AgentInstall, "folder">,
  { context, root }: Pick<InstallContext, "context" | "root">,
): string {
  return absolutePath(declared.replace("{home}", () => install.folder), context.home, root ?? context.home);
}

/** The folders that an agent reads skills from. The first is the one that we write. */
export function skillFolders(
  install: Pick<AgentInstall, "agent" | "folder">,
  facts: Pick<InstallContext, "context" | "root">,
): string[] {
  const { skills, skillsWhenMoved } = loadingOf(install, facts);
  const isMoved = skillsWhenMoved !== undefined && install.folder !== defaultFolder(install.agent, facts.context);
  return (isMoved ? skillsWhenMoved : skills).map((declared) => placePath(declared, install, facts));
}

/** Each source freezes on its own, and for each seat, so that a missing source cannot block an uninstall. */
export function sourceOwner(installOwner: string, sourceId: string): string {
  return `${installOwner} < ${sourceId}`;
}

export function isSourceOwner(owner: string, sourceId: string): boolean {
  return owner.endsWith(sourceOwner("", sourceId));
}

export function ownersOf(wanted: readonly Pick<Wanted<Item>, "source" | "installs">[]): string[] {
  return [
    ...new Set(
      wanted.flatMap(({ source, installs }) => installs.flatMap(({ owner }) => [owner, sourceOwner(owner, source.id)])),
    ),
  ];
}

export function wantedOf<Kind extends Item["kind"]>(
  installs: readonly AgentInstall[],
  kind: Kind,
): Wanted<Extract<Item, { kind: Kind }>>[] {
  const wanted = new Map<string, Wanted<Extract<Item, { kind: Kind }>>>();
  const isOfKind = (item: Item): item is Extract<Item, { kind: Kind }> => item.kind === kind;
  for (const install of installs) {
    for (const source of install.sources) {
      for (const item of source.items.filter(isOfKind)) {
        const key = `${item.origin}\0${item.name}`;
        const entry = wanted.get(key) ?? { item, source, installs: [] };
        if (!entry.installs.includes(install)) entry.installs.push(install);
        wanted.set(key, entry);
      }
    }
  }
  return [...wanted.values()];
}
