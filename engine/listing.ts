import { hash } from "../core/hash.ts";
import { folderDigest } from "../core/reconcile/folder.ts";
import type { Item } from "../sources/item.ts";
import { ScopeContent } from "./wanted.ts";
import type { World } from "./world.ts";

export interface ListedInstall {
  installer: string;
  profile: string;
  kit: string;
  scope: string;
  folder?: string;
}

export interface ListedItem {
  kind: Item["kind"];
  name: string;
  source: string;
  scope: string;
  hash: string;
  renamedFrom?: string;
  agents: string[];
}

export interface Listing {
  installs: ListedInstall[];
  items: ListedItem[];
  /** Why something could not be read, and so is not listed. */
  problems: string[];
}

function shortHash(item: Item): string {
  return (item.kind === "skill" ? folderDigest(item.files) : hash(`${item.document.yaml}${item.document.body}`)).slice(
    0,
    7,
  );
}

export function listing(world: World, scopes: readonly string[]): Listing {
  const result: Listing = { installs: [], items: [], problems: [] };
  for (const scope of scopes) {
    const { installs, active, seats, frozen } = new ScopeContent(world, scope);
    for (const [slot, install] of installs) {
      result.installs.push({
        ...install,
        scope,
        folder: active.find((each) => each.slot === slot)?.folder ?? install.folder,
      });
    }
    const items = new Map<string, ListedItem>();
    for (const { agent, bundles } of seats) {
      for (const [source, item] of bundles.flatMap(({ id, items }) => items.map((item) => [id, item] as const))) {
        const { kind, name, origin, aliases: [original] } = item;
        const listed = items.get(origin + name) ??
          {
            kind,
            name,
            source,
            scope,
            hash: shortHash(item),
            renamedFrom: original === name ? undefined : original,
            agents: [],
          };
        if (!listed.agents.includes(agent.id) && (item.agents?.includes(agent.id) ?? true)) {
          listed.agents.push(agent.id);
        }
        items.set(origin + name, listed);
      }
    }
    result.items.push(...items.values());
    result.problems.push(...new Set([...frozen.values()].map((error) => error.located)));
  }
  return result;
}
