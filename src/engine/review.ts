// What a new revision or a new source brings, for a person to read before it lands.
import { orElse } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";
import { encode, sameBytes, tryDecode } from "../base/text.ts";
import type { FolderFile } from "../core/artifact.ts";
import type { Item } from "../sources/item.ts";
import { CLAUDES_OWN } from "../sources/plugin_parts.ts";
import { asNewItem, type FoundPower, inFiles, inHooks, inItem, inServer, type Power } from "../sources/powers.ts";
import { itemDigest, type LoadedSource } from "./load_sources.ts";

export interface TextChange {
  path: string;
  before: string;
  after: string;
}

/** Of a plugin's further files only the programs count, since its items and hooks are judged by themselves. */
function inPrograms(root: string, files: ReadonlyMap<string, FolderFile>): FoundPower[] {
  return inFiles(root, new Map([...files].filter(([name]) => !/\.(?:md|json)$|^(?:tests?|docs|\.\w+)\//.test(name))));
}

export function powersOf(source: LoadedSource, before?: LoadedSource): FoundPower[] {
  const { items, hooks = [], plugins, offered, servers, show, tree, discovery } = source;
  const earlier = new Map(before?.items.map((item) => [before.show(item.origin), item]));
  const textAt = (path: string): string => orElse(() => tree.text(path)) ?? "";
  return [
    ...items.flatMap((item) => inItem(item, show, earlier.get(show(item.origin)))),
    ...hooks.flatMap(({ path, data, plugin, files }) => [
      ...inHooks(show(path), textAt(path), data.hooks),
      ...inPrograms(show(plugin.root), files()),
    ]),
    ...(plugins ?? []).flatMap(({ root, files }) => inPrograms(show(root), files)),
    ...(plugins ? discovery.declared : []).flatMap(({ plugin: { root }, values, manifestPath }) =>
      CLAUDES_OWN.flatMap(([words, key, place]) => {
        const text = place?.endsWith(".json") ? textAt(`${root}/${place}`) : textAt(`${root}/${place}/${place}.json`);
        const args = [...values(key).map((value) => JSON.stringify(value)), ...text ? [text] : []];
        return args.length > 0 ? inServer(show(text ? `${root}/${place}` : manifestPath), "", words, { args }) : [];
      })
    ),
    ...offered.filter(({ name }) => plugins || servers.has(name)).map(({ path, name, declared }) =>
      inServer(show(path), textAt(path), name, declared)
    ),
  ];
}

function itemsOf({ items, show }: LoadedSource): FoundPower[] {
  return items.flatMap((item) => asNewItem(item, show));
}

/** What the source can do now, and could not as it was `before`. */
export function newPowers(source: LoadedSource, before: LoadedSource | undefined): Power[] {
  const had = before ? [...powersOf(before, before), ...itemsOf(before)] : [];
  const known = new Set(had.map(({ id }) => id));
  const scripts = new Set(had.filter(({ kind }) => kind === "script").map(({ path }) => path));
  return [...powersOf(source, before), ...itemsOf(source)].flatMap(({ id, ...power }) => {
    if (known.has(id)) return [];
    known.add(id);
    return power.kind === "script" && scripts.has(power.path)
      ? { ...power, detail: `${power.detail} has changed` }
      : power;
  });
}

function filesOf({ items, hooks = [], plugins = [], show }: LoadedSource): Map<string, Uint8Array | string> {
  const below = (root: string, files: ReadonlyMap<string, { bytes: Uint8Array }>): [string, Uint8Array][] =>
    [...files].map(([name, { bytes }]) => [show(`${root}/${name}`), bytes]);
  const ofItem = (item: Item): [string, Uint8Array | string][] =>
    item.kind === "skill"
      ? [...below(item.origin, item.files), ...below(item.plugin.root, item.pluginFiles)]
      : [[show(item.origin), item.text]];
  return new Map([
    ...items.flatMap(ofItem),
    ...hooks.flatMap(({ plugin, files }) => below(plugin.root, files())),
    ...plugins.flatMap(({ root, files }) => below(root, files)),
  ]);
}

/** Every file that differs, as the source has it, and so once for all agents. */
export function textChanges(source: LoadedSource, before: LoadedSource): TextChange[] {
  const [old, fresh] = [filesOf(before), filesOf(source)];
  return [...new Set([...fresh.keys(), ...old.keys()])].flatMap((path) => {
    const [was, is] = [encode(old.get(path) ?? ""), encode(fresh.get(path) ?? "")];
    const shown = (bytes: Uint8Array): string =>
      maskText(tryDecode(bytes) ?? `(${bytes.length} bytes that are not text)\n`);
    return sameBytes(was, is) ? [] : { path, before: shown(was), after: shown(is) };
  });
}

/** One item that an update adds, changes or removes. */
export interface ItemChange {
  action: "added" | "changed" | "removed";
  label: string;
  /** How many new powers it has. */
  powers: number;
}

export function itemChanges(source: LoadedSource, before: LoadedSource): ItemChange[] {
  const byLabel = ({ items }: LoadedSource): Map<string, Item> =>
    new Map(items.map((item) => [`${item.kind} ${item.name}`, item]));
  const [old, fresh] = [byLabel(before), byLabel(source)];
  const powers = newPowers(source, before).filter(({ kind }) => kind !== "new item");
  return [...new Set([...fresh.keys(), ...old.keys()])].flatMap((label): ItemChange | [] => {
    const [was, is] = [old.get(label), fresh.get(label)];
    if (!is) return { action: "removed", label, powers: 0 };
    if (was && itemDigest(was) === itemDigest(is)) return [];
    const own = powers.filter(({ path }) => isWithin(source.show(is.origin), path));
    return { action: was ? "changed" : "added", label, powers: own.length };
  });
}
