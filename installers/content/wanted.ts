import type { Origin } from "../../src/core/origin.ts";
import { type Remedy, withFlags } from "../../src/base/errors.ts";
import type { Item } from "../../src/sources/item.ts";
import type { AgentInstall, InstallContext, SourceItems } from "../installer.ts";
import { sourceOwner } from "../owners.ts";

/** An item, with every install that wants it. */
export interface Wanted<T extends Item> {
  item: T;
  source: SourceItems;
  installs: AgentInstall[];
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
        const key = `${item.origin}\0${item.name}\0${item.variant}`;
        const entry = wanted.get(key) ?? { item, source, installs: [] };
        if (!entry.installs.includes(install)) entry.installs.push(install);
        wanted.set(key, entry);
      }
    }
  }
  return [...wanted.values()];
}

export function ownersOf(wanted: readonly Pick<Wanted<Item>, "source" | "installs">[]): string[] {
  return [
    ...new Set(
      wanted.flatMap(({ source, installs }) => installs.flatMap(({ owner }) => [owner, sourceOwner(owner, source.id)])),
    ),
  ];
}

/** The way past a file of the user's that has an item's name. */
export function renameOrSkip({ aliases, name }: Item): Remedy {
  const text = `--rename ${aliases[0]}=NEW installs ours under another name, and --skip ${name} leaves it out.`;
  return withFlags(text, "rename", "skip");
}

export function describeBroken(
  { item, source }: Wanted<Item>,
  broken: readonly string[],
  context: InstallContext,
): void {
  if (broken.length === 0) return;
  const shown = broken.slice(0, 3).join(", ") + (broken.length > 3 ? " and more" : "");
  const message = `${item.kind} ${item.name}: will not work from the copy: ${shown}`;
  context.sourceNotices.push({ source: source.id, notice: { level: "warning", message, cause: "broken-in-copy" } });
}

export function itemOrigin({ item, source }: Pick<Wanted<Item>, "item" | "source">): Origin {
  return { via: source.isOwn ? "copy" : "fetched", path: source.show(item.origin) };
}
