import { basename } from "node:path";
import { parseJsonText } from "../core/editors/json.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { readDefinition } from "./definition.ts";
import { textOf } from "./document.ts";
import type { Item, Plugin } from "./item.ts";
import { readRule } from "./rule.ts";
import { readSkill, skillFileIn } from "./skill.ts";
import type { SourceTree } from "./tree.ts";

/** Something that was found and not yet read, so that what is left out cannot fail the rest. */
export interface Candidate {
  kind: Item["kind"];
  /** Its name by its place, which the item itself may overrule. */
  name: string;
  plugin: Plugin;
  read(): Item;
}

/** How many grouping folders may lie between `skills/` and a skill. */
const SKILL_GROUP_DEPTH = 2;

function readManifest(tree: SourceTree, path: string): JsonObject | undefined {
  const text = tree.text(path);
  try {
    const data = text === undefined ? undefined : parseJsonText(text, "jsonc");
    return isObject(data) ? data : undefined;
  } catch (error) {
    if (!(error instanceof KitbagError)) throw error;
    throw new KitbagError(Exit.refused, error.message, { ...error.details, path });
  }
}

function skillsIn(tree: SourceTree, plugin: Plugin, folder: string, depth = 0): Candidate[] {
  return tree.list(folder).flatMap((name): Candidate[] => {
    const path = `${folder}/${name}`;
    if (name.startsWith(".") || tree.typeOf(path) !== "folder") return [];
    if (skillFileIn(tree, path)) return [{ kind: "skill", name, plugin, read: () => readSkill(tree, plugin, path) }];
    const nested = depth < SKILL_GROUP_DEPTH ? skillsIn(tree, plugin, path, depth + 1) : [];
    if (nested.length === 0 && depth === 0) tree.warn(path, "skipped: it has no SKILL.md");
    return nested;
  });
}

function markdownIn(
  tree: SourceTree,
  plugin: Plugin,
  kind: Exclude<Item["kind"], "skill">,
  folder: string,
): Candidate[] {
  return tree.walk(folder).flatMap((file): Candidate[] => {
    const [path, name] = [`${folder}/${file}`, /^(.+)\.mdc?$/i.exec(file)?.[1]];
    if (/^(?:readme(?:\.|$)|\.)/i.test(basename(file))) return [];
    if (name === undefined) {
      tree.warn(path, `skipped: a ${kind} is a Markdown file`);
      return [];
    }
    const read = (): Item =>
      kind === "rule" ? readRule(tree, plugin, path, name) : readDefinition(tree, plugin, kind, path, name);
    return [{ kind, name, plugin, read }];
  });
}

/** What a source offers: by folder convention, else a `SKILL.md` at its root. */
export function discover(tree: SourceTree, root: string): Candidate[] {
  const manifest = readManifest(tree, `${root}/.claude-plugin/plugin.json`);
  const plugin = { name: textOf(manifest?.name) || basename(root), root };
  const found = [
    ...skillsIn(tree, plugin, `${root}/skills`),
    ...markdownIn(tree, plugin, "rule", `${root}/rules`),
    ...markdownIn(tree, plugin, "subagent", `${root}/agents`),
    ...markdownIn(tree, plugin, "command", `${root}/commands`),
  ];
  if (!skillFileIn(tree, root) || found.some(({ kind }) => kind === "skill")) return found;
  return [{ kind: "skill", name: plugin.name, plugin, read: () => readSkill(tree, plugin, root) }];
}
