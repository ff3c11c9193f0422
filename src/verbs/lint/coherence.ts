import { relative } from "node:path";
import { nearest } from "../../base/words.ts";
import type { Item } from "../../sources/item.ts";
import { unmetLinks } from "../../sources/vet.ts";
import { type Content, itemsByAgent } from "./content.ts";
import { fieldOf } from "./frontmatter.ts";
import type { Inspection } from "./inspection.ts";

function checkClashes(inspection: Inspection, { profile }: Content, items: readonly Item[]): void {
  // Without a profile, names clash only within one plugin, since a marketplace's plugins are installed one by one.
  const keyOf = ({ kind, name, plugin }: Item): string =>
    `${profile.path ?? plugin.name} ${kind} ${name.toLowerCase()}`;
  for (const [first, ...others] of Map.groupBy(items, keyOf).values()) {
    for (const item of others.filter(({ origin }) => origin !== first?.origin)) {
      const other = relative(inspection.folder, first?.origin ?? "");
      const reason = `the ${item.kind} ${other} is also named "${item.name}"`;
      inspection.add("error", fieldOf(item, "name"), reason, "Rename one of them.");
    }
  }
}

function checkLinks(inspection: Inspection, { unreadable, hasOthers }: Content, items: readonly Item[]): void {
  for (const item of items) {
    for (const { name, line } of unmetLinks(item, items).filter((link) => !unreadable.includes(link.name))) {
      const match = nearest(name, items.map((each) => each.name));
      inspection.add(
        hasOthers ? "warning" : "error",
        { path: item.origin, line },
        `[[${name}]] leads to nothing ${hasOthers ? "in the kit" : "that is installed with it"}`,
        match ? `Did you mean [[${match}]]?` : "Add or select that item, or take the link out.",
      );
    }
  }
}

/** Checks the items that one agent gets together for equal names and for links that lead nowhere. */
export function checkCoherence(inspection: Inspection, content: Content): void {
  for (const items of itemsByAgent(inspection, content)) {
    checkClashes(inspection, content, items);
    checkLinks(inspection, content, items);
  }
}
