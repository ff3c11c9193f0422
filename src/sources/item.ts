import { Exit, KitbagError } from "../base/errors.ts";
import type { FolderFile } from "../core/artifact.ts";
import type { Document } from "../formats/frontmatter.ts";
import { textOf } from "./document.ts";
import type { DefinitionKind } from "./kinds.ts";
import type { When } from "./when.ts";

/** A folder of content inside a source. A source without a manifest is one plugin. */
export interface Plugin {
  name: string;
  root: string;
  /** A manifest names it, so its text may really use `NAME:skill`. */
  isDeclared?: boolean;
}

interface Common {
  /** Its identity, after any rename. */
  name: string;
  /** What the source calls it: its own name first, then its folder's if that differs. */
  aliases: string[];
  /** The file or folder that it was read from. */
  origin: string;
  plugin: Plugin;
  document: Document;
  /** Tells apart the texts of one item whose placeholders were filled in for different agents. */
  variant?: string;
  /** The only agents that get it. */
  agents?: string[];
  when?: When;
  /** For a skill or subagent, the name of its installed folder or file. Its frontmatter's `name` then stays as written. */
  installAs?: string;
  /** Where it is installed as it is written: `AGENT:PATH` in that agent's folder, or `~/PATH`. */
  installAt?: string[];
  /** For one of a repository's own files: its path from the root, and the agents that read it there. */
  lies?: { key: string; readBy: string[] };
}

export interface Skill extends Common {
  kind: "skill";
  description: string;
  files: ReadonlyMap<string, FolderFile>;
  /** What it refers to elsewhere in its plugin, by path from the plugin's root. */
  pluginFiles: ReadonlyMap<string, FolderFile>;
}

interface OneFile extends Common {
  /** The file as it was written. */
  text: string;
}

export interface Rule extends OneFile {
  kind: "rule";
  /** Globs that it is limited to. */
  paths?: string[];
  /** The agent is to fetch it when its description fits the work. */
  isOnRequest?: boolean;
}

export interface Memory extends OneFile {
  kind: "memory";
  description: string;
  paths?: string[];
}

/** One file that is copied to a folder of the agent's, in that agent's own form. */
export interface Definition extends OneFile {
  kind: DefinitionKind;
}

/** Text for the start of every session. */
export interface Prompt extends OneFile {
  kind: "prompt";
}

export type MarkdownItem = Rule | Memory | Definition | Prompt;
export type Item = Skill | MarkdownItem;

export const MAX_NAME_LENGTH = 64;

/** A name that every agent accepts, and that is safe as a file name. */
export function slug(text: string): string {
  return text.normalize("NFC").toLowerCase().replace(/[^\p{L}\p{M}\p{N}_.]+/gu, "-").replace(/^[-.]+/, "")
    .slice(0, MAX_NAME_LENGTH).replace(/[-.]+$/, "");
}

/** What a frontmatter's `installAs` says. It must be a path that agents see, and `mayNest` lets it have folders. */
export function installAsOf({ data }: Document, path: string, mayNest = false): string | undefined {
  const parts = textOf(data.installAs).split("/");
  if (parts.join("/") === "") return undefined;
  for (const part of mayNest ? parts : [parts.join("/")]) safeName(part, path);
  if (!parts.some((part) => /^\.|\p{Cc}/u.test(part))) return parts.join("/");
  const remedy = "Give a name that starts with no dot, on one line.";
  throw new KitbagError(Exit.refused, "installAs names a place where no agent would look", { path, remedy });
}

/** The name of an item's installed folder or file. */
export function installedName({ installAs, name }: Item): string {
  return installAs ?? name;
}

export function safeName(declared: string, path: string): string {
  if (/[/\\]|^\.\.?$/.test(declared) || slug(declared) === "") {
    throw new KitbagError(Exit.refused, `"${declared}" cannot be a name: it would not stay in its folder`, {
      path,
      remedy: "Use letters, digits and hyphens.",
    });
  }
  return slug(declared);
}
