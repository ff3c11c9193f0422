import type { SourceItems } from "../../installers/installer.ts";
import { Exit, KitbagError, type Notice, withFlags } from "../base/errors.ts";
import { valueAt } from "../base/json.ts";
import { shellQuote } from "../base/paths.ts";
import { type Item, slug } from "../sources/item.ts";
import { placeOf, type Refusal } from "../sources/select.ts";
import { unmetLinks } from "../sources/vet.ts";

export type NamedSource = Pick<SourceItems, "id" | "name" | "show" | "isAdded" | "skipsRefused">;
type Holding = NamedSource & Pick<SourceItems, "items"> & { isOwn?: boolean };

interface Owned {
  item: Item;
  source: Holding;
}

const SKIP_REFUSED = withFlags("--skip-refused takes the rest, and lists what it leaves.", "skip-refused");

/** One error for all, with the first one's exit code. */
export function allRefusals(errors: readonly KitbagError[], canSkip: boolean): KitbagError {
  const [first = new KitbagError(Exit.refused, "refused"), second] = errors;
  const all = errors.flatMap(({ remedies }) => remedies);
  // Of many remedies with one flag, one shows how.
  const remedy = [
    ...canSkip ? [SKIP_REFUSED] : [],
    ...[...Map.groupBy(all, ({ flags, text }) => String(flags ?? text)).values()].flatMap((like) => like.slice(0, 1)),
  ];
  if (!second) return first.with({ remedy: [...first.remedies, ...canSkip ? [SKIP_REFUSED] : []] });
  return new KitbagError(
    first.exit,
    `${errors.length} refusals:\n  ${errors.map(({ located }) => located).join("\n  ")}`,
    { remedy },
  );
}

export function refusedNotices({ id }: NamedSource, refused: readonly Refusal[]): Notice[] {
  const lines = refused.map(({ label, error }) => `\n  ${label}: ${error.located}`);
  return refused.length > 0
    ? [{ level: "warning", cause: "refused-item", message: `left out of ${id}, as refused:${lines.join("")}` }]
    : [];
}

/** Plugins' commands that would have one name each go under their plugin's, as in Claude Code. */
export function withCommandsApart<Source extends Holding>(sources: readonly Source[]): Source[] {
  const commands = sources.flatMap(({ items }) => items.filter(({ kind }) => kind === "command"));
  const shared = new Set(
    [...Map.groupBy(commands, ({ name }) => name.toLowerCase()).values()]
      .filter((like) => new Set(like.map(({ plugin }) => plugin.root)).size > 1).flat(),
  );
  const apart = (item: Item): Item =>
    shared.has(item) && item.plugin.isDeclared ? { ...item, name: `${slug(item.plugin.name)}/${item.name}` } : item;
  return sources.map((source) => ({ ...source, items: source.items.map(apart) }));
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

/** The pairs of different items of one kind and name. */
function clashesIn(sources: readonly Holding[]): [Owned, Owned][] {
  const named = new Map<string, Owned>();
  const clashes: [Owned, Owned][] = [];
  for (const source of sources) {
    // An item with a place of its own takes nobody's name.
    for (const item of source.items.filter(({ installAt, lies }) => !installAt && !lies)) {
      // File systems that ignore case would make two such names one file.
      const key = `${item.kind} ${item.name.toLowerCase()}`;
      const first = named.get(key);
      if (!first) named.set(key, { item, source });
      else if (first.item.origin !== item.origin) clashes.push([first, { item, source }]);
    }
  }
  return clashes;
}

function where({ item, source }: Owned): string {
  return source.show(item.origin);
}

export function clashRefusal(sources: readonly Holding[]): KitbagError[] {
  const clashes = clashesIn(sources);
  if (clashes.length === 0) return [];
  const lines = clashes.map(([first, second]) =>
    `${first.item.kind} "${first.item.name}": ${where(first)} and ${where(second)}`
  );
  const isMarketplace = clashes.some(([first, second]) =>
    first.source === second.source && first.item.plugin !== second.item.plugin
  );
  return [
    new KitbagError(Exit.conflict, `names clash:\n  ${lines.join("\n  ")}`, {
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
    }),
  ];
}

/** Claude links its notes to others that do not exist yet, and gives each note a type. */
function isLearned({ isOwn }: Holding, { document: { data } }: Item): boolean {
  return Boolean(isOwn) && (data.type ?? valueAt(data.metadata, ["type"])) !== undefined;
}

function unmetIn(sources: readonly Holding[]): (Owned & { error: KitbagError })[] {
  const items = sources.flatMap((source) => source.items);
  return sources.flatMap((source) =>
    source.items.filter((item) => !item.installAt && !item.lies && !isLearned(source, item)).flatMap((item) =>
      unmetLinks(item, items).slice(0, 1).map((unmet) => ({
        item,
        source,
        error: new KitbagError(Exit.unmetDependency, `needs [[${unmet.name}]], which is not installed`, {
          path: source.show(item.origin),
          line: unmet.line,
          remedy: [
            `Enable it or add its source, or run \`kitbag disable ${item.name}\`.`,
            withFlags(`Select it too with --only ${shellQuote(unmet.name)}.`, "only"),
            withFlags(`Leave this out with --skip ${item.name}.`, "skip"),
          ],
        }),
      }))
    )
  );
}

interface Checks {
  /** Whether the agent gets it. Only then can it clash. */
  isPlaced(item: Item): boolean;
  /** A link may well lead into a source that is out of reach. */
  hasAll: boolean;
  onSkipped(source: string, notice: Notice): void;
}

/** One agent's sources without what they skip as refused. Throws one error for all other clashes and unmet links. */
export function withNamesChecked<Source extends Holding>(
  given: readonly Source[],
  { isPlaced, hasAll, onSkipped }: Checks,
): Source[] {
  const sources = withCommandsApart(given);
  const placed = (): Holding[] => sources.map((source) => ({ ...source, items: source.items.filter(isPlaced) }));
  const skipped = new Map<Source, Refusal[]>();
  function skip({ item, source: { id, skipsRefused } }: Owned, error: KitbagError): boolean {
    const source = skipsRefused && sources.find((each) => each.id === id && each.items.includes(item));
    if (!source) return false;
    source.items = source.items.filter((each) => each !== item);
    skipped.getOrInsert(source, []).push({
      label: `${item.kind} ${item.plugin.isDeclared ? `${item.plugin.name}/` : ""}${item.name}`,
      error,
    });
    return true;
  }
  const taken = (holder: Owned): KitbagError => new KitbagError(Exit.conflict, `its name is taken by ${where(holder)}`);
  for (const [first, second] of clashesIn(placed())) skip(second, taken(first)) || skip(first, taken(second));
  // What is left out may be what another memory needs.
  while (hasAll && unmetIn(sources).filter((unmet) => skip(unmet, unmet.error)).length > 0);
  const unmet = hasAll ? unmetIn(sources) : [];
  const errors = [...clashRefusal(placed()), ...unmet.map(({ error }) => error)];
  const involved = [...clashesIn(placed()).flat(), ...unmet];
  if (errors.length > 0) throw allRefusals(errors, involved.some(({ source }) => source.isAdded));
  for (const [source, refused] of skipped) {
    for (const notice of refusedNotices(source, refused)) onSkipped(source.id, notice);
  }
  return sources;
}
