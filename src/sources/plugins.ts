import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { basename, resolve } from "../base/path.ts";
import { shellQuote, staysBelow } from "../base/paths.ts";
import { counted, unknownName } from "../base/words.ts";
import { parseJsonText } from "../formats/json/mod.ts";
import { textOf } from "./document.ts";
import type { Plugin } from "./item.ts";
import { isGitUrl, shorthandUrl } from "./location.ts";
import type { SourceTree } from "./tree.ts";

export interface DeclaredPlugin {
  plugin: Plugin;
  /** Where its manifest is, or would be. */
  manifestPath: string;
  hasManifest: boolean;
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

/** The objects that a plugin has for hooks or servers: in their usual file, inline, or in a file that it names. */
export function partFiles(
  tree: SourceTree,
  { plugin: { root }, values, manifestPath }: DeclaredPlugin,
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
    ...values(key).filter(isObject).map((data) => ({ path: manifestPath, data })),
  ];
}

function marketAt(tree: SourceTree, root: string): { market?: JsonObject; listings: JsonObject[] } {
  const market = readJsonFile(tree, `${root}/.claude-plugin/marketplace.json`);
  return { market, listings: (Array.isArray(market?.plugins) ? market.plugins : []).filter(isObject) };
}

function remoteOf({ name, source }: JsonObject): RemotePlugin | undefined {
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
  const { market, listings } = marketAt(tree, root);
  function declared(folder: string, fallbackName: string, listing: JsonObject = {}): DeclaredPlugin {
    const manifestPath = `${folder}/.claude-plugin/plugin.json`;
    const manifest = readJsonFile(tree, manifestPath);
    const pluginName = textOf(listing.name) || textOf(manifest?.name) || fallbackName;
    return {
      plugin: { name: pluginName, root: folder, isDeclared: Boolean(listing.name ?? manifest) },
      manifestPath,
      hasManifest: manifest !== undefined,
      market: listing.name ? textOf(market?.name) : undefined,
      values: (key) => [manifest?.[key] ?? [], listing[key] ?? []].flat(),
      listedSkills: listing.skills === undefined ? undefined : [listing.skills].flat(),
      isAtRoot: folder === root,
    };
  }
  const remote = listings.filter(({ source }) => typeof source !== "string");
  const base = resolve(root, isObject(market?.metadata) ? textOf(market.metadata.pluginRoot) : "");
  const listed = listings.flatMap((listing) => {
    const { source } = listing;
    if (chosen && !chosen.includes(textOf(listing.name))) return [];
    const folder = typeof source === "string"
      ? resolve(source.startsWith(".") ? root : base, source)
      : fetched.get(textOf(listing.name));
    if (folder === undefined && chosen) throw notFetched(listing, tree.isLive);
    if (folder === undefined) return [];
    if (tree.typeOf(folder) === "folder") return declared(folder, basename(folder), listing);
    tree.skip(folder, `the plugin ${textOf(listing.name)} is listed, but its folder is missing`);
    return [];
  });
  const own = listed.some(({ isAtRoot }) => isAtRoot) ? [] : [declared(root, name)];
  const plugins = [...own, ...listed].filter(({ plugin }) => chosen?.includes(plugin.name) ?? true);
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
  return { plugins, remote: remote.map((listing) => textOf(listing.name)) };
}
