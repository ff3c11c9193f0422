import { Exit, type KitbagError, orElse, withFlags } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { relative } from "../base/path.ts";
import type { Candidate } from "./discover.ts";
import { isTrue } from "./document.ts";
import type { SourceEntry } from "./entry.ts";
import { type Item, safeName } from "./item.ts";
import { traitsOf } from "./kinds.ts";

export type Selection = Pick<SourceEntry, "only" | "skip" | "rename" | "internal" | "rule">;

export interface Selected {
  items: Item[];
  /** Rules, memories and prompts, when the entry does not publish them. */
  heldBack: Candidate[];
  /** Every name by which something in the source can be called. */
  known: string[];
  /** All that could be read, selected or not. */
  readable: Item[];
  /** The selected items that cannot be read. */
  refused: Refusal[];
}

export interface Refusal {
  /** Such as `skill pdf`. */
  label: string;
  error: KitbagError;
}

/** Every way to name an item: `NAME` and `PLUGIN/NAME`. */
function spellings({ plugin }: Pick<Item, "plugin">, names: readonly string[]): string[] {
  return [...names.map((name) => `${plugin.name}/${name}`), ...names];
}

/** Its path in its plugin, which tells it from another of the same name there. */
export function placeOf(plugin: Item["plugin"], path: string): string {
  return relative(plugin.root, path) || ".";
}

export function isCalled(item: Item, typed: string): boolean {
  return spellings(item, [item.name, placeOf(item.plugin, item.origin)]).includes(typed);
}

export function isAlwaysLoaded({ kind }: Pick<Item, "kind">): boolean {
  return traitsOf(kind).alwaysLoaded ?? false;
}

export function isInternal({ document: { data } }: Item): boolean {
  return isObject(data.metadata) && isTrue(data.metadata.internal);
}

/** Reads the selected items and renames them. Only an item that would be installed can fail: at once, unless it `collects`. */
export function select(
  candidates: readonly Candidate[],
  { only, skip = [], rename = {}, internal, rule }: Selection,
  collects = false,
): Selected {
  const selected: Selected = { items: [], heldBack: [], known: [], readable: [], refused: [] };
  const isChosen = (names: readonly string[]): boolean =>
    !names.some((name) => skip.includes(name)) && (!only || names.some((name) => only.includes(name)));
  for (const candidate of candidates) {
    const isHeld = !rule && isAlwaysLoaded(candidate);
    const place = placeOf(candidate.plugin, candidate.path);
    const item = orElse(candidate.read, (error) => {
      if (isHeld || !isChosen(spellings(candidate, [place, candidate.name]))) return undefined;
      const skipping = withFlags(`--skip ${candidate.name} leaves it out.`, "skip");
      if (error.exit === Exit.unreachable) throw error;
      const refusal = error.with({ remedy: [...error.remedies, skipping] });
      if (!collects) throw refusal;
      selected.refused.push({ label: `${candidate.kind} ${candidate.name}`, error: refusal });
    });
    if (item && !internal && isInternal(item)) continue;
    const names = spellings(candidate, [place, ...item?.aliases ?? [candidate.name]]);
    const old = names.find((name) => Object.hasOwn(rename, name));
    const name = old === undefined ? item?.name ?? candidate.name : safeName(rename[old] ?? "", candidate.path);
    if (item) selected.readable.push(item);
    selected.known.push(...names, name);
    if (!isChosen([...names, name])) continue;
    if (isHeld) selected.heldBack.push(candidate);
    else if (item) selected.items.push(old === undefined ? item : { ...item, name, installAs: undefined });
  }
  return selected;
}

/** The item, limited to a source's `paths` if its kind can be. */
export function withPaths(item: Item, paths: string[] | undefined): Item {
  return paths && traitsOf(item.kind).takesPaths ? { ...item, paths } as Item : item;
}
