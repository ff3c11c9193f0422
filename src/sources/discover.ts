import { basename, dirname } from "node:path";
import { isWithin } from "../base/paths.ts";
import { isSealIntact } from "../formats/markers.ts";
import type { SourceEntry } from "./entry.ts";
import { AGENT_SKILL_FOLDERS } from "./fetch/sparse.ts";
import type { Item, MarkdownItem, Plugin } from "./item.ts";
import { ALL_KINDS, KINDS } from "./kinds.ts";
import { readMarkdownItem } from "./markdown_item.ts";
import { type DeclaredPlugin, pluginsOf } from "./plugins.ts";
import { readSkill, skillFileIn } from "./skill.ts";
import type { SourceTree } from "./tree.ts";

/** Something that was found and not yet read, so that what is left out cannot fail the rest. */
export interface Candidate {
  kind: Item["kind"];
  /** Its name by its place, which the item itself may overrule. */
  name: string;
  path: string;
  plugin: Plugin;
  read(): Item;
}

export interface Discovery {
  candidates: Candidate[];
  plugins: Plugin[];
  /** Plugins that a marketplace lists in other repositories. */
  remote: string[];
}

/** How many grouping folders may lie between `skills/` and a skill. */
const SKILL_GROUP_DEPTH = 2;

class Finder {
  constructor(readonly tree: SourceTree, readonly plugin: Plugin) {}

  skill(path: string, name = basename(path)): Candidate {
    return {
      kind: "skill",
      name,
      path,
      plugin: this.plugin,
      read: () => readSkill(this.tree, this.plugin, path, name),
    };
  }

  skills(folder: string, depth = 0): Candidate[] {
    return this.tree.list(folder).flatMap((name): Candidate[] => {
      const path = `${folder}/${name}`;
      if (this.tree.leavesSource(path)) return name.startsWith(".") ? [] : [this.skill(path)];
      if (this.tree.typeOf(path) !== "folder" || name === ".system") return [];
      if (skillFileIn(this.tree, path)) return [this.skill(path)];
      const nested = depth < SKILL_GROUP_DEPTH ? this.skills(path, depth + 1) : [];
      if (nested.length === 0 && depth === 0 && !name.startsWith(".")) {
        this.tree.skip(path, "it has no SKILL.md");
      }
      return nested;
    });
  }

  file(kind: MarkdownItem["kind"], path: string, relative = basename(path)): Candidate[] {
    const name = /^(.+)\.mdc?$/i.exec(relative)?.[1];
    if (/^(?:readme(?:\.|$)|\.)/i.test(basename(path)) || (kind === "memory" && basename(path) === "MEMORY.md")) {
      return [];
    }
    // A source may hold a folder that we install into.
    if (
      kind === "rule" && name && basename(name).startsWith("kitbag-") &&
      isSealIntact(this.tree.text(path) ?? "") !== undefined
    ) {
      return [];
    }
    if (name !== undefined) {
      return [{
        kind,
        name,
        path,
        plugin: this.plugin,
        read: () => readMarkdownItem(this.tree, this.plugin, kind, path, name),
      }];
    }
    this.tree.skip(path, `a ${kind} is a Markdown file`);
    return [];
  }

  files(kind: MarkdownItem["kind"], path: string): Candidate[] {
    if (this.tree.typeOf(path) === "file") return this.file(kind, path);
    return this.tree.walk(path).flatMap((name) => this.file(kind, `${path}/${name}`, name));
  }

  declared({ paths, listedOnly }: DeclaredPlugin): Candidate[] {
    const { root } = this.plugin;
    const skills = [...listedOnly ? [] : [`${root}/${KINDS.skill.folder}`], ...paths("skill")]
      .flatMap((path) =>
        skillFileIn(this.tree, path)
          ? [this.skill(path, path === root ? this.plugin.name : undefined)]
          : this.skills(path)
      );
    // Beside a root SKILL.md, folders such as rules/ and agents/ are that skill's own files.
    if (skills.length === 0 && skillFileIn(this.tree, root)) return [this.skill(root, this.plugin.name)];
    const files = ALL_KINDS.filter((kind) => kind !== "skill").flatMap((kind) =>
      [...listedOnly ? [] : [`${root}/${KINDS[kind].folder}`], ...paths(kind)].flatMap((path) => this.files(kind, path))
    );
    return [...skills, ...files];
  }

  /** A folder that `--from` names may itself be one of rules, skills or memories. */
  bare(root: string): Candidate[] {
    if (basename(root) === KINDS.rule.folder) return this.files("rule", root);
    return this.tree.list(root).flatMap((name) => {
      const path = `${root}/${name}`;
      if (skillFileIn(this.tree, path)) return [this.skill(path)];
      return /\.md$/i.test(name) ? this.file("memory", path) : [];
    });
  }

  everySkill(root: string, known: readonly Candidate[]): Candidate[] {
    return this.tree.walk(root, (name) => name !== "node_modules").filter((path) =>
      basename(path).toLowerCase() === "skill.md"
    )
      .map((path) => dirname(`${root}/${path}`)).filter((folder) =>
        folder !== root && !known.some(({ path }) => path !== root && isWithin(path, folder))
      )
      .map((folder) => this.skill(folder));
  }
}

/** What a source offers: by manifest, by folder convention, then a `SKILL.md` at its root. `name` is the source's. */
export function discover(tree: SourceTree, root: string, name: string, entry: SourceEntry): Discovery {
  const { plugins, remote } = pluginsOf(tree, root, name, entry.plugin);
  const found = plugins.flatMap((each) => new Finder(tree, each.plugin).declared(each));
  const finder = new Finder(tree, plugins.find(({ plugin }) => plugin.root === root)?.plugin ?? { name, root });
  if (found.length === 0 && !entry.plugin) {
    found.push(...entry.subdir ? finder.bare(root) : []);
    for (const folder of AGENT_SKILL_FOLDERS) {
      if (found.length === 0 && !tree.isLive) found.push(...finder.skills(`${root}/${folder}`));
    }
  }
  if (entry.fullDepth) {
    const holders = entry.plugin ? plugins.map(({ plugin }) => new Finder(tree, plugin)) : [finder];
    found.push(...holders.flatMap((holder) => holder.everySkill(holder.plugin.root, found)));
  }
  const candidates = [...new Map(found.map((candidate) => [candidate.path, candidate])).values()];
  return { candidates, plugins: plugins.map(({ plugin }) => plugin), remote };
}
