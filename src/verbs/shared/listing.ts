import { canRunHook } from "../../../installers/content/hooks.ts";
import type { Seat } from "../../../installers/installer.ts";
import { itemDigest } from "../../engine/load_sources.ts";
import type { World } from "../../engine/machine.ts";
import { ScopeContent } from "../../engine/resolve.ts";
import type { SourceUse } from "../../engine/source_refs.ts";
import type { Item } from "../../sources/item.ts";

export interface ListedInstall {
  installer: string;
  profile: string;
  kit: string;
  scope: string;
  folder?: string;
}

export interface ListedSource {
  source: string;
  scope: string;
  profile: string;
  /** Where it is written down. */
  recordedIn: "kit" | "machine" | "lock";
  /** Its commit or content hash; none when it is read live. */
  revision?: string;
  pin?: string;
  agents: string[];
  fetchedAt?: string;
  /** Why its last fetch failed. */
  stale?: string;
}

export interface ListedItem {
  kind: Item["kind"];
  name: string;
  source: string;
  scope: string;
  hash: string;
  renamedFrom?: string;
  disabled: boolean;
  agents: string[];
}

/** An agent that gets something in a scope. */
export interface ListedSeat extends Pick<Seat, "agent" | "folder"> {
  scope: string;
  profile: string | undefined;
  /** It is to have the session-start hook, and can. */
  wantsHook: boolean;
}

export interface Listing {
  seats: ListedSeat[];
  installs: ListedInstall[];
  sources: ListedSource[];
  items: ListedItem[];
  /** Why something could not be read, and so is not listed. */
  problems: string[];
}

function sourceLabel({ kit, name, id }: SourceUse): string {
  return kit ? name : id;
}

function sourcesOf(content: ScopeContent): ListedSource[] {
  const { scope, intent, bundles, world } = content;
  return content.uses.map((use) => {
    const { key, added, profile, entry: { pin } } = use;
    const { fetchedAt, error: stale } = key ? bundles.store.record(world.disk, key) : {};
    const recordedIn = added?.shared ? "lock" : added ? "machine" : "kit";
    return {
      source: sourceLabel(use),
      scope,
      profile,
      recordedIn,
      revision: key && intent.revisions[key],
      pin,
      agents: content.agentsOf(use),
      fetchedAt,
      stale,
    };
  });
}

function itemsOf({ scope, seats, bundles, intent, active }: ScopeContent): ListedItem[] {
  const listed = bundles.all().flatMap(({ use, items }) =>
    items.map((item): [string, ListedItem] => {
      const { kind, name, origin, aliases: [original] } = item;
      const holders = seats.filter((seat) =>
        seat.bundles.some((bundle) => bundle.items.some((each) => each.origin === origin && each.name === name))
      );
      const isOff = intent.disabled[name] ||
        (holders.length === 0 && active.some(({ profile }) => profile.disabled?.includes(name)));
      return [origin + name, {
        kind,
        name,
        source: sourceLabel(use),
        scope,
        hash: itemDigest(item).slice(0, 7),
        renamedFrom: original === name ? undefined : original,
        disabled: isOff,
        agents: [...new Set(holders.map(({ agent }) => agent.id))],
      }];
    })
  );
  return [...new Map(listed).values()];
}

function seatsOf({ posts, seats, scope, facts }: ScopeContent): ListedSeat[] {
  return [...posts].map(([slot, { agent, folder, profile, uses }]) => ({
    agent,
    folder,
    scope,
    profile: profile?.name ?? uses[0]?.profile,
    wantsHook: seats.some((seat) =>
      seat.owner === slot && seat.hooks.includes("session-start") && canRunHook(seat, facts)
    ),
  }));
}

export function listing(world: World, scopes: readonly string[]): Listing {
  const contents = scopes.map((scope) => new ScopeContent(world, scope));
  return {
    installs: contents.flatMap(({ installs, active, scope }) =>
      [...installs].map(([slot, install]) => ({
        ...install,
        scope,
        folder: active.find((each) => each.slot === slot)?.folder ?? install.folder,
      }))
    ),
    seats: contents.flatMap(seatsOf),
    sources: contents.flatMap(sourcesOf),
    items: contents.flatMap(itemsOf),
    problems: [...new Set(contents.flatMap(({ frozen }) => [...frozen.values()].map((error) => error.located)))],
  };
}
