import { basename, resolve } from "node:path";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../base/json.ts";
import { counted, unknownName } from "../base/words.ts";
import { parseJsonText } from "../formats/json/mod.ts";
import { textOf } from "./document.ts";
import type { Plugin } from "./item.ts";
import { type Kind, traitsOf } from "./kinds.ts";
import type { SourceTree } from "./tree.ts";

export interface DeclaredPlugin {
  plugin: Plugin;
  /** Paths that its manifests name, beside the conventional folders. */
  paths(kind: Kind): string[];
  /** A marketplace entry that lists its skills shares its folder with others, and has only those. */
  listedOnly: boolean;
}

export function readJsonFile(tree: SourceTree, path: string): JsonObject | undefined {
  const text = tree.text(path);
  const data = orElse(() => text === undefined ? undefined : parseJsonText(text, "jsonc"), (error) => {
    throw error.with({ exit: Exit.refused, path });
  });
  return isObject(data) ? data : undefined;
}

function declared(tree: SourceTree, root: string, fallbackName: string, listing: JsonObject = {}): DeclaredPlugin {
  const manifest = readJsonFile(tree, `${root}/.claude-plugin/plugin.json`);
  const pathsOf = (key: string): string[] =>
    [manifest?.[key], listing[key]].flat().flatMap((path) => typeof path === "string" ? resolve(root, path) : []);
  return {
    plugin: {
      name: textOf(listing.name) || textOf(manifest?.name) || fallbackName,
      root,
      isDeclared: Boolean(listing.name ?? manifest),
    },
    paths: (kind) => [traitsOf(kind).pluginKey ?? []].flat().flatMap(pathsOf),
    listedOnly: !manifest && listing.skills !== undefined,
  };
}

function commandToAdd(source: Json | undefined): string {
  const { url, repo, path } = isObject(source) ? source : {};
  return `kitbag add ${textOf(repo ?? url) || "ITS-REPOSITORY"}${path ? ` --from ${textOf(path)}` : ""}`;
}

/** A source's plugins: those of its marketplace that lie inside it, else the source itself. `name` is the source's. */
export function pluginsOf(
  tree: SourceTree,
  root: string,
  name: string,
  chosen: readonly string[] | undefined,
): { plugins: DeclaredPlugin[]; remote: string[] } {
  const market = readJsonFile(tree, `${root}/.claude-plugin/marketplace.json`);
  const listings = (Array.isArray(market?.plugins) ? market.plugins : []).filter(isObject);
  const remote = listings.filter(({ source }) => typeof source !== "string");
  const base = resolve(root, isObject(market?.metadata) ? textOf(market.metadata.pluginRoot) : "");
  const local = listings.flatMap((listing) => {
    if (typeof listing.source !== "string" || (chosen && !chosen.includes(textOf(listing.name)))) return [];
    const folder = resolve(listing.source.startsWith(".") ? root : base, listing.source);
    if (tree.typeOf(folder) === "folder") return declared(tree, folder, basename(folder), listing);
    tree.skip(folder, `the plugin ${textOf(listing.name)} is listed, but its folder is missing`);
    return [];
  });
  const own = local.some(({ plugin }) => plugin.root === root) ? [] : [declared(tree, root, name)];
  const plugins = [...own, ...local].filter(({ plugin }) => chosen?.includes(plugin.name) ?? true);
  const missing = chosen?.find((each) => !plugins.some(({ plugin }) => plugin.name === each));
  const elsewhere = remote.find((listing) => listing.name === missing);
  if (missing !== undefined && elsewhere) {
    const remedy = `Run \`${commandToAdd(elsewhere.source)}\`.`;
    throw new KitbagError(Exit.refused, `the plugin "${missing}" lives in another repository`, { remedy });
  }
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
      message: `${count} of ${name} in other repositories are not fetched; \`kitbag add SOURCE --list\` names them`,
    });
  }
  return { plugins, remote: remote.map((listing) => textOf(listing.name)) };
}
