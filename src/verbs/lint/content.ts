import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { basename, relative } from "../../base/path.ts";
import { lineAt } from "../../base/text.ts";
import { nearest } from "../../base/words.ts";
import { listedRefs, type SourceRef } from "../../engine/source_refs.ts";
import { chosenServer, offeredServers } from "../../engine/source_servers.ts";
import type { Profile } from "../../kit/profile.ts";
import { discover } from "../../sources/discover.ts";
import type { Item } from "../../sources/item.ts";
import type { DeclaredPlugin } from "../../sources/plugins.ts";
import { select, withPaths } from "../../sources/select.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { hiddenCharacters, htmlComments, unmetLinks } from "../../sources/vet.ts";
import { emptyIntent } from "../../state/state.ts";
import { checkFrontmatter, fieldOf, mainFile } from "./frontmatter.ts";
import type { Inspection, Place } from "./inspection.ts";
import { placeOf } from "./profiles.ts";

function checkClashes(inspection: Inspection, { profile }: Content, items: readonly Item[]): void {
  // Without a profile, names clash only within one plugin, since a marketplace's plugins are installed one by one.
  const keyOf = ({ kind, name, plugin }: Item): string =>
    `${profile.path ?? plugin.name} ${kind} ${name.toLowerCase()}`;
  for (const [first, ...others] of Map.groupBy(items, keyOf).values()) {
    for (const item of others.filter(({ origin, when }) => origin !== first?.origin && !(when && first?.when))) {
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

/** What one profile takes from inside the kit. */
export interface Content {
  profile: Profile;
  /** Every item of its sources that could be read. */
  read: Item[];
  /** Those that it installs, each with the agents that its source is limited to. */
  selected: { item: Item; agents: readonly string[] | undefined }[];
  /** The names of those that could not be read. */
  unreadable: string[];
  /** It also has sources elsewhere, which are neither fetched nor checked. */
  hasOthers: boolean;
}

function checkItem(inspection: Inspection, item: Item, allowHidden: boolean | undefined): void {
  checkFrontmatter(inspection, item);
  for (const { message, details: { path = item.origin, line } } of allowHidden ? [] : hiddenCharacters(item)) {
    inspection.add("error", { path, line }, message, "Remove it.");
  }
  const { path, text } = mainFile(item);
  for (const { message } of htmlComments(item)) {
    const line = lineAt(text, text.indexOf("<!--"));
    inspection.add("warning", { path, line }, message, "Remove it, or make it plain text.");
  }
}

function checkServers(inspection: Inspection, tree: SourceTree, plugins: readonly DeclaredPlugin[]): string[] {
  const offered = plugins.flatMap((plugin) =>
    inspection.attempt({ path: plugin.plugin.root }, () => offeredServers(tree, [plugin], true)) ?? []
  );
  for (const server of offered) {
    const { name, path } = server;
    const line = (tree.text(path) ?? "").split("\n").findIndex((each) => each.includes(JSON.stringify(name))) + 1;
    const place = { path, line: line || 1 };
    orElse(
      () => chosenServer([server], name, false),
      (error) => inspection.add("error", place, `${name}: ${error.message}`, error.details.remedy),
    );
  }
  return offered.map(({ name }) => name);
}

function readSource(inspection: Inspection, content: Content, { entry }: SourceRef, folder: string): void {
  const { profile } = content;
  const at = (key: string): Place => placeOf(inspection, profile, ["sources", entry.from, key]);
  // A plain source is read as `add` would read it, which also finds .claude/skills.
  const tree = new SourceTree(inspection.machine.disk, inspection.folder, profile.path !== undefined);
  const root = entry.subdir ? `${folder}/${entry.subdir}` : folder;
  if (tree.typeOf(root) !== "folder") {
    const remedy = "A path starts at the kit's folder.";
    throw new KitbagError(Exit.usage, `the source ${root} is missing`, { remedy });
  }
  const { candidates, declared: plugins } = discover(tree, root, basename(root), entry);
  const readable = candidates.flatMap((candidate) => {
    const item = inspection.attempt({ path: candidate.path }, candidate.read);
    if (!item) content.unreadable.push(candidate.name);
    return item ? { ...candidate, read: () => item } : [];
  });
  for (const { read } of readable) {
    content.read.push(read());
    checkItem(inspection, read(), entry.allowHidden);
  }
  for (const { level, path = root, message, cause } of tree.notices) {
    // `checkFrontmatter` tells of guessed frontmatter too, and with a line.
    if (level !== "warning" || cause === "guessed-frontmatter") continue;
    if (cause !== "skill-file-name") inspection.add("warning", { path }, message);
    else inspection.add("error", { path }, `agents load only ${SKILL_FILE}`, "Rename it.");
  }
  const servers = checkServers(inspection, tree, plugins);
  for (const name of entry.mcp ?? []) inspection.requireKnown(at("mcp"), "MCP server", name, servers, "error");
  const { items, known } = select(readable, entry);
  const names = [...new Set([...known.filter((name) => !name.includes("/")), ...content.unreadable])];
  const lists = { only: entry.only, skip: entry.skip, rename: Object.keys(entry.rename ?? {}) };
  for (const [key, typed] of Object.entries(lists)) {
    for (const name of typed?.filter((each) => !known.includes(each)) ?? []) {
      inspection.requireKnown(at(key), "name", name, names, "warning");
    }
  }
  const when = profile.sources?.find(({ from }) => from === entry.from)?.when;
  for (const item of items.filter(({ name }) => !profile.disabled?.includes(name))) {
    content.selected.push({ item: withPaths({ when, ...item }, entry.paths), agents: entry.agents });
  }
}

/** Checks each item of the sources that a profile has inside the kit, whether or not it selects the item. */
export function checkContent(inspection: Inspection, profile: Profile): Content {
  const content: Content = { profile, read: [], selected: [], unreadable: [], hasOthers: false };
  for (const entry of profile.sources ?? []) {
    inspection.attempt(placeOf(inspection, profile, ["sources", entry.from]), () => {
      const [ref] = listedRefs(inspection.machine, { ...profile, sources: [entry] }, emptyIntent());
      if (ref?.kit && ref.location.type === "folder") readSource(inspection, content, ref, ref.location.path);
      else content.hasOthers = true;
    });
  }
  return content;
}

/** For each agent, the items that it gets. */
export function itemsByAgent({ machine }: Inspection, { selected }: Content): Item[][] {
  return machine.agents.map((agent) => {
    const gets = (ids: readonly string[] | undefined): boolean =>
      ids?.some((id) => machine.agent(id) === agent) ?? true;
    return selected.filter(({ item, agents }) => gets(agents) && gets(item.agents)).map(({ item }) => item);
  });
}
