import { dirname } from "../../src/base/path.ts";
import { isWithin, shellQuote } from "../../src/base/paths.ts";
import { installedName, type Item, type Skill } from "../../src/sources/item.ts";
import { PLUGIN_ROOT_REFERENCE } from "../../src/sources/skill.ts";

/** Where a skill's copy keeps what it needs from elsewhere in its plugin. No agent looks for skills in a dot folder. */
export const PLUGIN_COPY = ".plugin";

const SKILL_DIR_REFERENCE = /\$(?:\{CLAUDE_SKILL_DIR\}|CLAUDE_SKILL_DIR\b)/g;

export interface Destination {
  /** The folder that holds the copies, as text may name it: absolute for the user, relative in a project. */
  skillsFolder: string;
  /** What else is installed from the item's source. */
  neighbours: readonly Item[];
  /** Only Claude reads it, so Claude's own syntax can stay. */
  claudeOnly: boolean;
  /** It stays on this machine and has no folder of its own, so it can point into its source. */
  mayNameSource?: boolean;
}

/** Rewrites what works only inside a Claude plugin into what works from a copy, and collects what cannot. */
export class References {
  readonly broken: Set<string> = new Set();

  constructor(readonly item: Item, readonly destination: Destination) {}

  rewrite(text: string): string {
    let result = text;
    if (result.includes("CLAUDE_")) {
      result = this.#skillDir(this.#pluginRoot(result));
      if (/\$\{?CLAUDE_PLUGIN_DATA\b/.test(result)) this.broken.add("${CLAUDE_PLUGIN_DATA}");
    }
    if (result.includes(`${this.item.plugin.name}:`)) result = this.#prefixes(result);
    if (this.item.kind === "skill" && result.includes("../")) result = this.#siblings(this.item, result);
    return result;
  }

  #neighbours(): Item[] {
    return this.destination.neighbours.filter(({ plugin }) => plugin === this.item.plugin);
  }

  #skills(): Skill[] {
    return this.#neighbours().filter((item) => item.kind === "skill");
  }

  /** The path is quoted unless the text has already opened a quote on that line. */
  #spell(path: string, text: string, offset: number): string {
    const before = text.slice(text.lastIndexOf("\n", offset) + 1, offset);
    return before.split('"').length % 2 === 0 ? path.replace(/["$`\\]/g, "\\$&") : shellQuote(path);
  }

  #skillDir(text: string): string {
    if (this.destination.claudeOnly || this.item.kind !== "skill") return text;
    const folder = `${this.destination.skillsFolder}/${installedName(this.item)}`;
    return text.replace(SKILL_DIR_REFERENCE, (_whole, offset: number) => this.#spell(folder, text, offset));
  }

  #pluginRoot(text: string): string {
    const { item, destination: { skillsFolder } } = this;
    return text.replace(PLUGIN_ROOT_REFERENCE, (whole, quote: string, path: string, offset: number) => {
      const target = item.plugin.root + path;
      const spell = (folder: string, rest: string): string => this.#spell(folder, text, offset) + quote + rest;
      const skill = this.#skills().find(({ origin }) => isWithin(origin, target));
      if (skill) return spell(`${skillsFolder}/${installedName(skill)}`, target.slice(skill.origin.length));
      const isCopied = item.kind === "skill" && path !== "" &&
        [...item.pluginFiles.keys()].some((name) => isWithin(path, `/${name}`));
      if (isCopied) return spell(`${skillsFolder}/${installedName(item)}/${PLUGIN_COPY}`, path);
      if (this.destination.mayNameSource) return spell(item.plugin.root, path);
      this.broken.add(`\${CLAUDE_PLUGIN_ROOT}${path}`);
      return whole;
    });
  }

  #prefixes(text: string): string {
    const pattern = new RegExp(`(?<![\\w.-])${RegExp.escape(this.item.plugin.name)}:([a-z][\\w-]*\\w)`, "g");
    return text.replace(pattern, (whole, name: string) => {
      const target = this.#neighbours().find(({ kind, aliases }) => kind !== "rule" && aliases.includes(name));
      if (!target && this.item.plugin.isDeclared) this.broken.add(whole);
      return target?.name.replaceAll("/", ":") ?? whole;
    });
  }

  /** `../other/` must follow a neighbour that is installed under another name than its folder's. */
  #siblings(skill: Skill, text: string): string {
    return text.replace(/(?<=\.\.\/)[\w][\w.-]*(?=\/)/g, (folder) => {
      if ([...skill.files.keys()].some((name) => name.startsWith(`${folder}/`))) return folder;
      const isSibling = ({ origin }: Skill): boolean => origin === `${dirname(skill.origin)}/${folder}`;
      const sibling = this.#skills().find(isSibling);
      return sibling ? installedName(sibling) : folder;
    });
  }
}
