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
export interface Facts {
  disk: Disk;
  context: Context;
  config: Config;
  /** The project's root, or nothing at user scope. */
  root: string | undefined;
  notices: Notice[];
  /** What is worth saying when a source is added or changes. `isFault`: in a file that the user can mend. */
  remarks: { source: string; notice: Notice; isFault?: boolean }[];
}

/** The block that holds a profile's own rules. */
export const PROFILE_BLOCK = "rules";

/** The selected items of one source. */
export interface Bundle {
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
export interface Seat {
  agent: Agent;
  folder: string;
  owner: string;
  bundles: Bundle[];
  servers: WantedServer[];
  hooks: Hook[];
  /** The sources of it whose last fetch failed. */
  stale: string[];
  vault?: { path: string; chosen: boolean };
}

/** An item, with every seat that wants it. */
export interface Wanted<T extends Item> {
  item: T;
  bundle: Bundle;
  seats: Seat[];
}

export function loadingOf(seat: Pick<Seat, "agent">, { root }: Pick<Facts, "root">): Loading {
  return root === undefined ? seat.agent.user : seat.agent.project;
}

/** A path of an agent's declaration, made absolute. */
export function placePath(
  declared: string,
  seat: Pick<Seat, "folder">,
  { context, root }: Pick<Facts, "context" | "root">,
): string {
  return absolutePath(declared.replace("{home}", () => seat.folder), context.home, root ?? context.home);
}

/** The folders that an agent reads skills from. The first is the one that we write. */
export function skillFolders(seat: Pick<Seat, "agent" | "folder">, facts: Pick<Facts, "context" | "root">): string[] {
  const { skills, skillsWhenMoved } = loadingOf(seat, facts);
  const isMoved = skillsWhenMoved !== undefined && seat.folder !== defaultFolder(seat.agent, facts.context);
  return (isMoved ? skillsWhenMoved : skills).map((declared) => placePath(declared, seat, facts));
}

/** Each source freezes on its own, and for each seat, so that a missing source cannot block an uninstall. */
export function sourceOwner(seatOwner: string, sourceId: string): string {
  return `${seatOwner} < ${sourceId}`;
}

export function isSourceOwner(owner: string, sourceId: string): boolean {
  return owner.endsWith(sourceOwner("", sourceId));
}

export function ownersOf(wanted: readonly Pick<Wanted<Item>, "bundle" | "seats">[]): string[] {
  return [
    ...new Set(
      wanted.flatMap(({ bundle, seats }) => seats.flatMap(({ owner }) => [owner, sourceOwner(owner, bundle.id)])),
    ),
  ];
}

export function wantedOf<Kind extends Item["kind"]>(
  seats: readonly Seat[],
  kind: Kind,
): Wanted<Extract<Item, { kind: Kind }>>[] {
  const wanted = new Map<string, Wanted<Extract<Item, { kind: Kind }>>>();
  const isOfKind = (item: Item): item is Extract<Item, { kind: Kind }> => item.kind === kind;
  for (const seat of seats) {
    for (const bundle of seat.bundles) {
      for (const item of bundle.items.filter(isOfKind)) {
        const key = `${item.origin}\0${item.name}`;
        const entry = wanted.get(key) ?? { item, bundle, seats: [] };
        if (!entry.seats.includes(seat)) entry.seats.push(seat);
        wanted.set(key, entry);
      }
    }
  }
  return [...wanted.values()];
}
