import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, type JsonObject } from "../base/json.ts";
import { basename, resolve } from "../base/path.ts";
import { shellQuote, staysBelow } from "../base/paths.ts";
import { counted, unknownName } from "../base/words.ts";
import { parseJsonText } from "../formats/json/mod.ts";
import { textOf } from "./document.ts";
import type { Plugin } from "./item.ts";
import { isGitUrl, shorthandUrl } from "./location.ts";
import { MANIFEST_FILES, MARKETPLACE_FILES, PLUGIN_PARTS } from "./plugin_parts.ts";
import type { SourceTree } from "./tree.ts";

export interface DeclaredPlugin {
  plugin: Plugin;
  /** Where its manifest is, or would be. */
  manifestPath: string;
  manifest?: JsonObject;
  /** Its entry in the marketplace, and that file. */
  listing?: { path: string; data: JsonObject };
  /** The marketplace's name, if one lists it. */
  market?: string;
  /** What its own manifest, and then its entry in the marketplace, have under this key. Lists are flattened. */
  values(key: string): Json[];
  /** Its entry in the marketplace lists its skills. */
  listedSkills?: Json[];
  /** Its folder is the marketplace's own, which other plugins may share. */
  isAtRoot: boolean;
}

/** A plugin that a marketplace lists in another git repository. */
export interface RemotePlugin {
  name: string;
  url: string;
  ref?: string;
  subdir?: string;
}

function readJsonFile(tree: SourceTree, path: string): JsonObject | undefined {
  const text = tree.text(path);
  const data = orElse(() => text === undefined ? undefined : parseJsonText(text, "jsonc"), (error) => {
    throw error.with({ exit: Exit.refused, path });
  });
  return isObject(data) ? data : undefined;
}

function firstFile(tree: SourceTree, root: string, names: readonly [string, ...string[]]): string {
  return `${root}/${names.find((name) => tree.typeOf(`${root}/${name}`)) ?? names[0]}`;
}

/** The objects that a plugin has for hooks or servers: in their usual file, inline, or in a file that it names. */
export function partFiles(
  tree: SourceTree,
  { plugin: { root }, values, manifest, manifestPath, listing }: DeclaredPlugin,
  key: string,
  usual: string,
): { path: string; data: JsonObject }[] {
  const paths = new Set(
    [usual, ...values(key).filter((value) => typeof value === "string")].map((path) => resolve(root, path)),
  );
  return [
    ...[...paths].filter((path) => path.endsWith(".json")).flatMap((path) =>
      [readJsonFile(tree, path) ?? []].flat().map((data) => ({ path, data }))
    ),
    ...[manifest?.[key]].flat().filter(isObject).map((data) => ({ path: manifestPath, data })),
    ...[listing?.data[key]].flat().filter(isObject).map((data) => ({ path: listing?.path ?? "", data })),
  ];
}

/** Codex's marketplaces give a plugin's folder as a map. */
function withPlainSource(listing: JsonObject): JsonObject {
  const { source, path } = isObject(listing.source) ? listing.source : {};
  return source === "local" && typeof path === "string" ? { ...listing, source: path } : listing;
}

function marketAt(tree: SourceTree, root: string): { path: string; market?: JsonObject; listings: JsonObject[] } {
  const path = firstFile(tree, root, MARKETPLACE_FILES);
  const market = readJsonFile(tree, path);
  return { path, market, listings: [market?.plugins].flat().filter(isObject).map(withPlainSource) };
}

/** Returns what a plugin needs beside it: `NAME` in its own marketplace, and `NAME@MARKETPLACE` in another. */
export function dependenciesOf({ values, market }: DeclaredPlugin): string[] {
  return values("dependencies").map((needed) => {
    const [name, other] = isObject(needed) ? [needed.name, needed.marketplace] : textOf(needed).split("@");
    return other && other !== market && !/^[\^~\d]/.test(textOf(other)) ? `${name}@${other}` : textOf(name);
  });
}

/** A marketplace keeps a plugin's old names as further entries for the same folder. The manifest's own name counts. */
function withoutAliases(plugins: readonly DeclaredPlugin[]): DeclaredPlugin[] {
  const identity = ({ plugin, values }: DeclaredPlugin): string =>
    canonicalJson([plugin.root, PLUGIN_PARTS.map(([, key]) => values(key))]);
  return [...Map.groupBy(plugins, identity).values()].flatMap((same) =>
    same.find(({ plugin, manifest }) => plugin.name === manifest?.name) ?? same.slice(0, 1)
  );
}

export function remoteOf({ name, source }: JsonObject): RemotePlugin | undefined {
  const { source: type, url, repo, path, sha, ref } = isObject(source) ? source : {};
  const typed = textOf(repo ?? url);
  const address = isGitUrl(typed) ? typed : shorthandUrl(typed);
  const [subdir, pin] = [textOf(path).replace(/^\.(?:\/|$)|\/$/g, ""), textOf(sha ?? ref)];
  const isSound = address && !/\p{Cc}/u.test(address) && !pin.startsWith("-") && (subdir === "" || staysBelow(subdir));
  if (!isSound || type === "npm" || type === "archive") return undefined;
  return { name: textOf(name), url: address, ref: pin || undefined, subdir: subdir || undefined };
}

/** Those of the chosen plugins that must be fetched from elsewhere. */
export function remotePlugins(tree: SourceTree, root: string, chosen: readonly string[]): RemotePlugin[] {
  return marketAt(tree, root).listings.flatMap((listing) =>
    chosen.includes(textOf(listing.name)) && remoteOf(listing) || []
  );
}

function notFetched(listing: JsonObject, isLive: boolean): KitbagError {
  const [remote, name] = [remoteOf(listing), textOf(listing.name)];
  if (!remote) {
    const remedy = `Only Claude can install it: \`claude plugin install ${
      shellQuote(name)
    }\`, with its marketplace added.`;
    return new KitbagError(Exit.refused, `the plugin "${name}" is in no git repository`, { remedy });
  }
  const words = [
    remote.url,
    ...remote.subdir ? ["--from", remote.subdir] : [],
    ...remote.ref ? ["--pin", remote.ref] : [],
  ];
  const remedy = isLive ? `Run \`kitbag add ${words.map(shellQuote).join(" ")}\`.` : "`kitbag update` fetches it.";
  return new KitbagError(isLive ? Exit.refused : Exit.unreachable, `the plugin "${name}" lives in another repository`, {
    remedy,
  });
}

/**
 * A source's plugins: those of its marketplace, else the source itself. `name` is the source's, and `fetched` has the
 * folders of plugins from other repositories.
 */
export function pluginsOf(
  tree: SourceTree,
  root: string,
  name: string,
  chosen: readonly string[] | undefined,
  fetched: ReadonlyMap<string, string> = new Map(),
): { plugins: DeclaredPlugin[]; remote: string[] } {
  const { path: marketPath, market, listings } = marketAt(tree, root);
  function declared(folder: string, fallbackName: string, listing: JsonObject = {}): DeclaredPlugin {
    const manifestPath = firstFile(tree, folder, MANIFEST_FILES);
    const manifest = readJsonFile(tree, manifestPath);
    const pluginName = textOf(listing.name) || textOf(manifest?.name) || fallbackName;
    return {
      plugin: { name: pluginName, root: folder, isDeclared: Boolean(listing.name ?? manifest) },
      manifestPath,
      manifest,
      listing: listing.name ? { path: marketPath, data: listing } : undefined,
      market: listing.name ? textOf(market?.name) : undefined,
      values: (key) => [manifest?.[key] ?? [], listing[key] ?? []].flat(),
      listedSkills: listing.skills === undefined ? undefined : [listing.skills].flat(),
      isAtRoot: folder === root,
    };
  }
  const remote = listings.filter(({ source }) => typeof source !== "string");
  const base = resolve(root, isObject(market?.metadata) ? textOf(market.metadata.pluginRoot) : "");
  const wanted = new Set(chosen ?? listings.map((listing) => textOf(listing.name)));
  function read(listing: JsonObject): DeclaredPlugin | [] {
    const { source } = listing;
    const folder = typeof source === "string"
      ? resolve(source.startsWith(".") ? root : base, source)
      : fetched.get(textOf(listing.name));
    if (folder === undefined && chosen?.includes(textOf(listing.name))) throw notFetched(listing, tree.isLive);
    if (folder === undefined) return [];
    if (tree.typeOf(folder) === "folder") return declared(folder, basename(folder), listing);
    tree.skip(folder, `the plugin ${textOf(listing.name)} is listed, but its folder is missing`);
    return [];
  }
  const listed: DeclaredPlugin[] = [];
  // The set grows while it is read, by each plugin's dependencies.
  for (const each of wanted) {
    const found = listings.filter((listing) => textOf(listing.name) === each).flatMap(read);
    for (const needed of found.flatMap(dependenciesOf)) wanted.add(needed);
    listed.push(...found);
  }
  const own = listed.some(({ isAtRoot }) => isAtRoot) ? [] : [declared(root, name)];
  const plugins = [...own.filter(({ plugin }) => chosen?.includes(plugin.name) ?? true), ...listed];
  const missing = chosen?.find((each) => !plugins.some(({ plugin }) => plugin.name === each));
  if (missing !== undefined) {
    throw unknownName(
      "plugin",
      missing,
      listings.length > 0 ? listings.map((listing) => textOf(listing.name)) : own.map(({ plugin }) => plugin.name),
    );
  }
  if (!chosen && remote.length > 0) {
    const count = counted(remote.length, "plugin");
    tree.notices.push({
      level: "info",
      message: `${count} of ${name} in other repositories come only by name; \`kitbag add SOURCE --list\` names them`,
    });
  }
  return { plugins: withoutAliases(plugins), remote: remote.map((listing) => textOf(listing.name)) };
}
