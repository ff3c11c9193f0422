import { basename } from "node:path";
import { parseJsonText } from "../core/editors/json.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { isObject, type JsonObject } from "../core/json.ts";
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

function rulesIn(tree: SourceTree, plugin: Plugin, folder: string): Candidate[] {
  return tree.walk(folder).flatMap((file): Candidate[] => {
    const name = /^(.+)\.mdc?$/i.exec(file)?.[1];
    if (/^(?:readme(?:\.|$)|\.)/i.test(basename(file))) return [];
    if (name !== undefined) {
      return [{
        kind: "rule",
        name,
        plugin,
        read: () => readRule(tree, plugin, `${folder}/${file}`, name),
      }];
    }
    tree.warn(`${folder}/${file}`, "skipped: a rule is a .md or .mdc file");
    return [];
  });
}

/** What a source offers: by folder convention, else a `SKILL.md` at its root. */
export function discover(tree: SourceTree, root: string): Candidate[] {
  const manifest = readManifest(tree, `${root}/.claude-plugin/plugin.json`);
  const plugin = { name: textOf(manifest?.name) || basename(root), root };
  const found = [...skillsIn(tree, plugin, `${root}/skills`), ...rulesIn(tree, plugin, `${root}/rules`)];
  if (found.length > 0 || !skillFileIn(tree, root)) return found;
  return [{ kind: "skill", name: plugin.name, plugin, read: () => readSkill(tree, plugin, root) }];
}
