import { orElse } from "../base/errors.ts";
import { isObject, type Json } from "../base/json.ts";
import { distinct } from "../base/lists.ts";
import { basename, dirname, resolve } from "../base/path.ts";
import { isWithin } from "../base/paths.ts";
import { isSealIntact } from "../formats/markers.ts";
import { yamlText } from "../formats/yaml.ts";
import { readSkillOnce } from "./cached_skill.ts";
import { textOf } from "./document.ts";
import type { SourceEntry } from "./entry.ts";
import { AGENT_SKILL_FOLDERS, INSTRUCTIONS_FOLDER } from "./fetch/sparse.ts";
import { type Item, type MarkdownItem, type Plugin, safeName } from "./item.ts";
import { ALL_KINDS, CONTENT_FOLDERS, type Kind, KINDS, traitsOf } from "./kinds.ts";
import { readMarkdownItem } from "./markdown_item.ts";
import { type DeclaredPlugin, pluginsOf } from "./plugins.ts";
import { SKILL_FILE, skillFileIn } from "./skill.ts";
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
  /** What lies in a plugin's usual folders, and Claude Code would not load. */
  unlisted: Candidate[];
  plugins: Plugin[];
  declared: DeclaredPlugin[];
  /** Plugins that a marketplace lists in other repositories. */
  remote: string[];
}

export interface DiscoveryOptions {
  /** All in a `kit` is meant, whatever its manifest lists. `first` is how the hashes of the first locks were made. */
  reading?: "kit" | "source" | "first";
  /** By name, the folders of plugins from other repositories. */
  fetched?: ReadonlyMap<string, string>;
  /** Whether kitbag itself installed this. */
  isOutput?(path: string): boolean;
}

interface Found {
  listed: Candidate[];
  all: Candidate[];
}

const INSTRUCTIONS = /\.instructions\.md$/i;

/** How many grouping folders may lie between `skills/` and a skill. */
const SKILL_GROUP_DEPTH = 2;

class Finder {
  constructor(readonly tree: SourceTree, readonly plugin: Plugin, readonly reading: DiscoveryOptions["reading"]) {}

  skill(path: string, name = basename(path)): Candidate {
    return {
      kind: "skill",
      name,
      path,
      plugin: this.plugin,
      read: () => readSkillOnce(this.tree, this.plugin, path, name),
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

  file(usual: MarkdownItem["kind"], path: string, relative = basename(path)): Candidate[] {
    const isInstructions = this.reading !== "first" && usual === "memory" && INSTRUCTIONS.test(path);
    const kind = isInstructions ? "rule" : usual;
    const name = /^(.+)\.mdc?$/i.exec(isInstructions ? relative.replace(INSTRUCTIONS, ".md") : relative)?.[1];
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
    // Codex keeps what it shows of a plugin in agents/openai.yaml.
    if (!path.endsWith("/agents/openai.yaml")) this.tree.skip(path, `a ${kind} is a Markdown file`);
    return [];
  }

  files(kind: MarkdownItem["kind"], path: string): Candidate[] {
    if (this.tree.typeOf(path) === "file") return this.file(kind, path);
    return this.tree.walk(path).flatMap((name) => this.file(kind, `${path}/${name}`, name));
  }

  #skillsAt(paths: readonly string[]): Candidate[] {
    const { root, name } = this.plugin;
    return paths.flatMap((path) =>
      skillFileIn(this.tree, path) ? [this.skill(path, path === root ? name : undefined)] : this.skills(path)
    );
  }

  #skillsAtTop(): Candidate[] {
    const { tree, plugin: { root } } = this;
    return tree.disk.list(root).filter((name) => !name.startsWith(".") && !CONTENT_FOLDERS.includes(name))
      .map((name) => `${root}/${name}`).filter((path) => orElse(() => tree.disk.lists(path, SKILL_FILE)))
      .map((path) => this.skill(path));
  }

  /** A manifest may give commands as a map, each with a file or its text. */
  #mapped({ values, manifestPath }: DeclaredPlugin): Candidate[] {
    return values("commands").filter(isObject).flatMap(Object.entries<Json>).flatMap(([key, command]) => {
      const { source, content, description } = isObject(command) ? command : {};
      const [name, path] = [
        safeName(key, manifestPath),
        typeof source === "string" ? resolve(this.plugin.root, source) : `${manifestPath}#${key}`,
      ];
      const body = typeof source === "string" ? this.tree.text(path) : textOf(content);
      if (!body) return this.tree.skip(path, "the command has no text") ?? [];
      const text = description && !body.startsWith("---") ? `---\n${yamlText({ description })}---\n${body}` : body;
      return {
        kind: "command",
        name,
        path,
        plugin: this.plugin,
        read: () => readMarkdownItem(this.tree, this.plugin, "command", path, name, text),
      };
    });
  }

  /** Copilot's rules, of a source that is written for it. */
  #instructions(): Candidate[] {
    const folder = `${this.plugin.root}/${INSTRUCTIONS_FOLDER}`;
    return this.tree.walk(folder).filter((name) => INSTRUCTIONS.test(name)).flatMap((name) =>
      this.file("rule", `${folder}/${name}`, name.replace(INSTRUCTIONS, ".md"))
    );
  }

  /** A text in a subfolder that has no frontmatter is for a subagent to read, and is none itself. */
  #isGuide({ kind, name, path }: Candidate): boolean {
    return kind === "subagent" && name.includes("/") &&
      !/^\uFEFF?\s*---/.test(orElse(() => this.tree.text(path)) ?? "---");
  }

  /** What Claude Code loads of a plugin, and what else lies in its usual folders. */
  declared(declared: DeclaredPlugin): Found {
    const { root, name, isDeclared } = this.plugin;
    const { values, listedSkills, isAtRoot, manifest } = declared;
    const pathsIn = (given: readonly Json[]): string[] =>
      given.flatMap((path) => typeof path === "string" ? resolve(root, path) : []);
    const named = (kind: Kind): Json[] => [traitsOf(kind).pluginKey ?? []].flat().flatMap(values);
    const usual = (kind: Kind): string[] =>
      this.reading === "first" && listedSkills && !manifest ? [] : [`${root}/${KINDS[kind].folder}`];
    const skills = this.#skillsAt([...usual("skill"), ...pathsIn(named("skill"))]);
    // Beside a root SKILL.md, folders such as rules/ and agents/ are that skill's own files.
    if (skills.length === 0 && skillFileIn(this.tree, root)) return { listed: [this.skill(root, name)], all: [] };
    const files = ALL_KINDS.filter((kind) => kind !== "skill").flatMap((kind) =>
      [...usual(kind), ...pathsIn(named(kind))].flatMap((path) => this.files(kind, path))
    );
    if (this.reading === "first") return { listed: [...skills, ...files], all: [] };

    // Claude looks for skills one folder deep, and any other kind's key in the manifest replaces its usual folder.
    const skillPlaces = isAtRoot && listedSkills
      ? pathsIn(listedSkills)
      : [...usual("skill"), ...pathsIn(named("skill"))];
    const shallow = skills.filter(({ path }) => skillPlaces.includes(path) || skillPlaces.includes(dirname(path)));
    const isListed = ({ kind, path }: Candidate): boolean =>
      [traitsOf(kind).pluginKey ?? []].flat().every((key) => manifest?.[key] === undefined) ||
      pathsIn(named(kind)).some((place) => isWithin(place, path));
    const follows = isDeclared && this.reading !== "kit";
    const more = [...this.#mapped(declared), ...this.reading === "kit" ? [] : this.#instructions()];
    // Some sources keep their skills at the top, beside commands/.
    const atTop = this.reading === "kit" ? [] : this.#skillsAtTop();
    return {
      listed: [
        ...skills.length === 0 ? atTop : follows && shallow.length > 0 ? shallow : skills,
        ...files.filter((file) => (!follows || isListed(file)) && !this.#isGuide(file)),
        ...more,
      ],
      all: [...skills, ...atTop, ...files],
    };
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
export function discover(
  tree: SourceTree,
  root: string,
  name: string,
  entry: SourceEntry,
  options: DiscoveryOptions = {},
): Discovery {
  const { reading = "kit", isOutput } = options;
  const { plugins, remote } = pluginsOf(tree, root, name, entry.plugin, options.fetched);
  const finderFor = (plugin: Plugin): Finder => new Finder(tree, plugin, reading);
  const parts = plugins.map((each) => finderFor(each.plugin).declared(each));
  const found = parts.flatMap(({ listed }) => listed);
  const finder = finderFor(plugins.find(({ isAtRoot }) => isAtRoot)?.plugin ?? { name, root });
  if (found.length === 0 && !entry.plugin) {
    found.push(...entry.subdir ? finder.bare(root) : []);
    for (const folder of AGENT_SKILL_FOLDERS) {
      if (found.length === 0 && !tree.isLive) found.push(...finder.skills(`${root}/${folder}`));
    }
  }
  if (entry.fullDepth) {
    const holders = entry.plugin ? plugins.map(({ plugin }) => finderFor(plugin)) : [finder];
    found.push(...holders.flatMap((holder) => holder.everySkill(holder.plugin.root, found)));
  }
  const inputs = (candidates: readonly Candidate[]): Candidate[] =>
    distinct(candidates, (candidate) => candidate.path).filter((each) => !isOutput?.(each.path));
  const paths = new Set(found.map(({ path }) => path));
  // A source that gives no skill in any usual place may keep them deeper.
  const isSearched = reading === "source" && !tree.isLive && found.length > 0 &&
    !found.some(({ kind }) => kind === "skill");
  const deep = isSearched ? plugins.flatMap(({ plugin }) => finderFor(plugin).everySkill(plugin.root, found)) : [];
  const unlisted = inputs([...parts.flatMap(({ all }) => all), ...deep]).filter(({ path }) => !paths.has(path));
  return {
    candidates: inputs(found),
    unlisted,
    plugins: plugins.map(({ plugin }) => plugin),
    declared: plugins,
    remote,
  };
}
