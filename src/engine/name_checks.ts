import type { Bundle } from "../../installers/installer.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { shellQuote } from "../base/paths.ts";
import { type Item, slug } from "../sources/item.ts";
import { placeOf } from "../sources/select.ts";
import { unmetLinks } from "../sources/vet.ts";

interface Owned {
  item: Item;
  bundle: Bundle;
}

/** The flag that renames the later of two items, and only that one. */
function renameFlag(first: Owned, { item, bundle }: Owned): string {
  const flag = (old: string, renamed: string): string => `--rename ${shellQuote(`${old}=${slug(renamed)}`)}`;
  const prefix = first.bundle === bundle || !bundle.isAdded ? `${item.plugin.name}/` : "";
  if (first.bundle !== bundle || first.item.plugin !== item.plugin) {
    const owner = first.item.plugin.name === item.plugin.name ? bundle.name : item.plugin.name;
    return flag(`${prefix}${item.aliases[0]}`, `${owner}-${item.name}`);
  }
  const alias = item.aliases.find((each) => !first.item.aliases.includes(each) && slug(each) !== slug(item.name));
  const place = placeOf(item.plugin, item.origin);
  return flag(prefix + (alias ?? place), alias ?? place.replace(/^\w+\/(?=.*[/.])/, "").replaceAll(".", "-"));
}

/** Name is identity: among what one agent gets, two different items of one kind cannot share one. */
export function refuseClashes(bundles: readonly Bundle[]): void {
  const named = new Map<string, Owned>();
  const clashes: [Owned, Owned][] = [];
  for (const bundle of bundles) {
    for (const item of bundle.items) {
      // File systems that ignore case would make two such names one file.
      const key = `${item.kind} ${item.name.toLowerCase()}`;
      const first = named.get(key);
      if (!first) named.set(key, { item, bundle });
      else if (first.item.origin !== item.origin) clashes.push([first, { item, bundle }]);
    }
  }
  if (clashes.length === 0) return;
  const where = ({ item, bundle }: Owned): string => bundle.show(item.origin);
  const lines = clashes.map(([first, second]) =>
    `${first.item.kind} "${first.item.name}": ${where(first)} and ${where(second)}`
  );
  const isMarketplace = clashes.some(([first, second]) =>
    first.bundle === second.bundle && first.item.plugin !== second.item.plugin
  );
  throw new KitbagError(Exit.conflict, `names clash:\n  ${lines.join("\n  ")}`, {
    remedy: `Rename, which is remembered: ${[...new Set(clashes.map((pair) => renameFlag(...pair)))].join(" ")}\n` +
      `Or choose with ${isMarketplace ? "--plugin NAME, " : ""}--only NAME or --skip NAME.`,
  });
}

export function refuseUnmetLinks(bundles: readonly Bundle[]): void {
  const items = bundles.flatMap((bundle) => bundle.items);
  for (const bundle of bundles) {
    for (const item of bundle.items) {
      const [unmet] = unmetLinks(item, items);
      if (!unmet) continue;
      throw new KitbagError(Exit.unmetDependency, `needs [[${unmet.name}]], which is not installed`, {
        path: bundle.show(item.origin),
        line: unmet.line,
        remedy: `Select it too with --only ${shellQuote(unmet.name)}, enable it or add its source, ` +
          `or leave this out with --skip ${item.name} or \`kitbag disable ${item.name}\`.`,
      });
    }
  }
}
