import type { SourceItems } from "../../installers/installer.ts";
import { Exit, KitbagError, withFlags } from "../base/errors.ts";
import { shellQuote } from "../base/paths.ts";
import { type Item, slug } from "../sources/item.ts";
import { placeOf } from "../sources/select.ts";
import { unmetLinks } from "../sources/vet.ts";

interface Owned {
  item: Item;
  source: SourceItems;
}

/** The flag that renames the later of two items, and only that one. */
function renameFlag(first: Owned, { item, source }: Owned): string {
  const flag = (old: string, renamed: string): string => `--rename ${shellQuote(`${old}=${slug(renamed)}`)}`;
  const prefix = first.source === source || !source.isAdded ? `${item.plugin.name}/` : "";
  if (first.source !== source || first.item.plugin !== item.plugin) {
    const owner = first.item.plugin.name === item.plugin.name ? source.name : item.plugin.name;
    return flag(`${prefix}${item.aliases[0]}`, `${owner}-${item.name}`);
  }
  const alias = item.aliases.find((each) => !first.item.aliases.includes(each) && slug(each) !== slug(item.name));
  const place = placeOf(item.plugin, item.origin);
  return flag(prefix + (alias ?? place), alias ?? place.replace(/^\w+\/(?=.*[/.])/, "").replaceAll(".", "-"));
}

/** Throws if one agent would get two different items of one kind and name. */
export function refuseClashes(sources: readonly SourceItems[]): void {
  const named = new Map<string, Owned>();
  const clashes: [Owned, Owned][] = [];
  for (const source of sources) {
    for (const item of source.items) {
      // File systems that ignore case would make two such names one file.
      const key = `${item.kind} ${item.name.toLowerCase()}`;
      const first = named.get(key);
      if (!first) named.set(key, { item, source });
      else if (first.item.origin !== item.origin) clashes.push([first, { item, source }]);
    }
  }
  if (clashes.length === 0) return;
  const where = ({ item, source }: Owned): string => source.show(item.origin);
  const lines = clashes.map(([first, second]) =>
    `${first.item.kind} "${first.item.name}": ${where(first)} and ${where(second)}`
  );
  const isMarketplace = clashes.some(([first, second]) =>
    first.source === second.source && first.item.plugin !== second.item.plugin
  );
  throw new KitbagError(Exit.conflict, `names clash:\n  ${lines.join("\n  ")}`, {
    remedy: [
      withFlags(
        `Rename, which is remembered: ${[...new Set(clashes.map((pair) => renameFlag(...pair)))].join(" ")}`,
        "rename",
      ),
      withFlags("Leave one out with --skip NAME.", "skip"),
      isMarketplace
        ? withFlags("Choose with --plugin NAME or --only NAME.", "plugin", "only")
        : withFlags("Choose with --only NAME.", "only"),
    ],
  });
}

export function refuseUnmetLinks(sources: readonly SourceItems[]): void {
  const items = sources.flatMap((source) => source.items);
  for (const source of sources) {
    for (const item of source.items) {
      const [unmet] = unmetLinks(item, items);
      if (!unmet) continue;
      throw new KitbagError(Exit.unmetDependency, `needs [[${unmet.name}]], which is not installed`, {
        path: source.show(item.origin),
        line: unmet.line,
        remedy: [
          `Enable it or add its source, or run \`kitbag disable ${item.name}\`.`,
          withFlags(`Select it too with --only ${shellQuote(unmet.name)}.`, "only"),
          withFlags(`Leave this out with --skip ${item.name}.`, "skip"),
        ],
      });
    }
  }
}
