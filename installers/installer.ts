import type { AgentHome, ScopeContext } from "../src/agents/loading/places.ts";
import { type Remedy, withFlags } from "../src/base/errors.ts";
import type { Notice } from "../src/base/notice.ts";
import type { Hook } from "../src/kit/profile.ts";
import type { Item } from "../src/sources/item.ts";
import type { WantedServer } from "./content/mcp.ts";

/** What an installer may know. It reads the disk, and writes only notices. */
export interface InstallContext extends ScopeContext {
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
export interface AgentInstall extends AgentHome {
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

/** The way past a file of the user's that has an item's name. */
export function renameOrSkip({ aliases, name }: Item): Remedy {
  const text = `--rename ${aliases[0]}=NEW installs ours under another name, and --skip ${name} leaves it out.`;
  return withFlags(text, "rename", "skip");
}
