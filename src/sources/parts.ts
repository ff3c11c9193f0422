// The parts of a source that are not items: its hooks, and what no copy can bring. None is left out in silence.
import { type Notice, orElse, type Remedy, withFlags } from "../base/errors.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { isWithin, shellQuote } from "../base/paths.ts";
import { counted, firstFew } from "../base/words.ts";
import type { FolderFile } from "../core/artifact.ts";
import type { Discovery } from "./discover.ts";
import type { SourceEntry } from "./entry.ts";
import type { Plugin } from "./item.ts";
import { CONTENT_FOLDERS } from "./kinds.ts";
import { CLAUDES_OWN } from "./plugin_parts.ts";
import { type DeclaredPlugin, dependenciesOf, partFiles } from "./plugins.ts";
import type { SourceTree } from "./tree.ts";

/** One file of a plugin's hooks, in Claude's form. */
export interface PluginHooks {
  plugin: Plugin;
  path: string;
  data: JsonObject;
  /** The whole plugin, since a hook's script may read any file of it. */
  files(): Map<string, FolderFile>;
}

export function filesOf(tree: SourceTree, { root }: Plugin): Map<string, FolderFile> {
  const names = tree.walk(root).filter((name) => !tree.leavesSource(`${root}/${name}`));
  return new Map(names.map((name) => [name, tree.file(`${root}/${name}`)]));
}

export function hooksOf(tree: SourceTree, declared: DeclaredPlugin): PluginHooks[] {
  const { plugin } = declared;
  let files: Map<string, FolderFile> | undefined;
  // A manifest has the events with or without the wrapper.
  const parts = partFiles(tree, declared, "hooks", "hooks/hooks.json")
    .map(({ path, data }) => ({ path, events: isObject(data.hooks) ? data.hooks : data }));
  const ofEntry = parts.find(({ path }) => path === declared.listing?.path);
  return parts.flatMap((part) => {
    // The marketplace's entry replaces the plugin's own hooks, event by event.
    const kept = Object.entries(part.events).filter(([event]) => part === ofEntry || !ofEntry?.events[event]);
    return kept.some(([, groups]) => Array.isArray(groups))
      ? {
        plugin,
        path: part.path,
        data: { hooks: Object.fromEntries(kept) },
        files: () => files ??= filesOf(tree, plugin),
      }
      : [];
  });
}

function leftOut(message: string, remedy?: Remedy): Notice {
  return { level: "warning", message: `left out: ${message}.`, remedy };
}

function hookNotices(tree: SourceTree, declared: readonly DeclaredPlugin[], isAdded: boolean): Notice[] {
  const hooks = declared.flatMap((each) =>
    orElse(() => hooksOf(tree, each), () => [{ plugin: each.plugin, data: {} as JsonObject }])
  );
  const names = [...new Set(hooks.map(({ plugin }) => plugin.name))];
  const events = [...new Set(hooks.flatMap(({ data }) => Object.keys(data.hooks ?? {})))];
  const remedy = isAdded ? withFlags("--hooks installs them.", "hooks") : { text: '"hooks: true" installs them.' };
  return names.length > 0 ? [leftOut(`the hooks of ${firstFew(names, 8)} (${firstFew(events, 4)})`, remedy)] : [];
}

/** Such as Copilot's, which keep each hook in a folder of its own. */
function foreignHookNotices(tree: SourceTree, root: string): Notice[] {
  const names = tree.disk.list(`${root}/hooks`).filter((name) =>
    orElse(() => tree.typeOf(`${root}/hooks/${name}/hooks.json`))
  );
  return names.length > 0 ? [leftOut(`hooks that are not in a Claude plugin's form: ${firstFew(names, 4)}`)] : [];
}

function claudesOwnNotices(tree: SourceTree, declared: readonly DeclaredPlugin[], isAdded: boolean): Notice[] {
  const having = declared.filter(({ plugin }) => plugin.isDeclared).flatMap(({ plugin, values }) => {
    const parts = CLAUDES_OWN.filter(([, key, place]) =>
      values(key).length > 0 || place && orElse(() => tree.typeOf(`${plugin.root}/${place}`))
    );
    return parts.map(([words]) => ({ words, name: plugin.name }));
  });
  if (having.length === 0) return [];
  const kinds = [...Map.groupBy(having, ({ words }) => words)].map(([words, group]) =>
    `the ${words} of ${firstFew(group.map(({ name }) => name), 4)}`
  );
  const remedy = isAdded
    ? withFlags(`--plugin ${shellQuote(having[0]?.name ?? "")} --whole installs it as a plugin.`, "plugin", "whole")
    : { text: '"whole: true" installs them as plugins.' };
  return [leftOut(`${kinds.join("; ")}, which only Claude's own plugin system runs`, remedy)];
}

/** Names the plugins that the chosen ones need, and that did not come with them. */
export function dependencyNotices(declared: readonly DeclaredPlugin[]): Notice[] {
  return declared.flatMap((each) =>
    dependenciesOf(each).filter((name) => !declared.some(({ plugin }) => plugin.name === name)).map((name) => {
      const text = name.includes("@") ? `\`kitbag add ${shellQuote(name)}\` adds it.` : `Choose it too, as ${name}.`;
      return leftOut(`the plugin ${name}, which ${each.plugin.name} depends on`, { text });
    })
  );
}

/** The submodules that lie where content is looked for. A fetch brings none. */
export function submoduleNotices(
  tree: SourceTree,
  top: string,
  root: string,
  { candidates, plugins }: Discovery,
): Notice[] {
  const sections = (orElse(() => tree.text(`${top}/.gitmodules`)) ?? "").split(/^\s*\[/m);
  const places = [root, ...plugins.map((plugin) => plugin.root)].flatMap((folder) =>
    CONTENT_FOLDERS.map((name) => `${folder}/${name}`)
  );
  return sections.flatMap((section) => {
    const [name, url] = ["path", "url"].map((key) =>
      new RegExp(`^\\s*${key}\\s*=\\s*"?(.+?)"?\\s*$`, "m").exec(section)?.[1]
    );
    const path = `${top}/${name}`;
    if (!name || !url || orElse(() => tree.list(path))?.length) return [];
    const holder = candidates.find((candidate) => isWithin(candidate.path, path));
    const isContent = plugins.some((plugin) => plugin.root === path) || places.some((place) => isWithin(place, path));
    if (!holder && !isContent && candidates.length > 0) return [];
    const text = holder || url.startsWith(".")
      ? "Clone the source with --recurse-submodules, and add the clone."
      : `\`kitbag add ${shellQuote(url)}\` adds it.`;
    return { ...leftOut(`the submodule ${relative(top, path)}`, { text }), ...holder && { path: holder.path } };
  });
}

/** Names all of a source that is not installed, and that the entry has not chosen to leave. */
export function leftOutNotices(
  tree: SourceTree,
  root: string,
  discovery: Discovery,
  entry: SourceEntry,
  isAdded: boolean,
): Notice[] {
  const unlisted = entry.unlisted ? [] : discovery.unlisted.filter(({ name }) => !entry.only?.includes(name));
  const remedy = isAdded
    ? withFlags("--unlisted takes them too.", "unlisted")
    : { text: '"unlisted: true" takes them too.' };
  const names = firstFew(unlisted.map(({ name }) => name), 4);
  return [
    ...entry.hooks ? [] : hookNotices(tree, discovery.declared, isAdded),
    ...foreignHookNotices(tree, root),
    ...claudesOwnNotices(tree, discovery.declared, isAdded),
    ...unlisted.length > 0
      ? [{
        ...leftOut(`${counted(unlisted.length, "item")} that Claude Code would not load either (${names})`, remedy),
        level: "info" as const,
      }]
      : [],
  ];
}
