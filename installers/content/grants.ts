// What is known to be text for the model. An unattended run changes that alone, so a digest is kept of all the rest:
// the powers that `powers.ts` finds in that text, and every key and file that is not known to be text.
import { Exit, orElse } from "../../src/base/errors.ts";
import { hash } from "../../src/base/hash.ts";
import { canonicalJson, isObject, type Json } from "../../src/base/json.ts";
import { byText, isWithin } from "../../src/base/paths.ts";
import { decodeLossily, tryDecode } from "../../src/base/text.ts";
import type { FolderFile } from "../../src/core/artifact.ts";
import { type Files, folderDigest } from "../../src/core/folder_files.ts";
import { parseDocument } from "../../src/formats/frontmatter.ts";
import { DEFINITION_SHELL, SKILL_SHELL } from "../../src/sources/inline_shell.ts";
import { PLUGIN_MANIFEST, PLUGIN_PARTS } from "../../src/sources/plugin_parts.ts";
import { inText } from "../../src/sources/powers.ts";
import { SKILL_FILE } from "../../src/sources/skill.ts";
import { PLUGIN_COPY } from "./references.ts";

/** Frontmatter that only describes. */
const TEXT_KEYS = new Set(
  ("name title description short-description when_to_use argument-hint license compatibility version author homepage " +
    "category tags keywords color internal").split(" "),
);
/** The folders of a skill that hold reading matter, and that no agent loads anything else from. */
const TEXT_FOLDER = /^(?:references?|docs?|guides?|examples?|resources|templates|assets|rules|prompts|workflows)\//;
/** A bare `.txt` may well be a program's input, as `requirements.txt` is. */
const TEXT_FILE = /\.(?:md|markdown)$|^(?:references?|docs?)\/[^/]+\.txt$|^(?:licen[cs]e|notice|readme)(?:\.txt)?$/i;
/** Agents look into dot folders, and load files of these names wherever they find them. */
const LOADED_BY_NAME = /(?:^|\/)(?:\.|(?:skill|claude|claude\.local|gemini|qwen)\.md$|requirements[^/]*\.txt$)/i;

function describes([key, value]: [string, Json | undefined]): boolean {
  return TEXT_KEYS.has(key) || (key === "metadata" && isObject(value) && Object.entries(value).every(describes));
}

function powersIn(text: string, shell?: RegExp): string[] {
  return inText("", text, shell).map(({ id }) => id);
}

/** The frontmatter and powers of a file that an agent loads. Frontmatter that is not plain YAML counts whole. */
function activeParts(text: string, shell: RegExp, ownKeys: Readonly<Record<string, unknown>> = {}): unknown[] {
  const document = orElse(() => parseDocument(text, "", Exit.refused));
  if (!document || document.repaired.length > 0) return [text];
  const { data, yaml, body } = document;
  return [
    ...Object.entries(data).filter((field) => !describes(field) && field[1] !== ownKeys[field[0]])
      .sort(([a], [b]) => byText(a, b)),
    ...yaml === undefined && /^\s*---[^]*?:[^]*?---/.exec(body) || [],
    ...powersIn(text, shell),
  ];
}

function digestOf(parts: readonly unknown[]): string | undefined {
  return parts.length > 0 ? hash(canonicalJson({ parts })) : undefined;
}

function isReadingMatter(path: string, { bytes, executable }: FolderFile): boolean {
  const name = path.startsWith(`${PLUGIN_COPY}/`) ? path.slice(PLUGIN_COPY.length + 1) : path;
  return TEXT_FILE.test(name) && (!name.includes("/") || TEXT_FOLDER.test(name)) && !LOADED_BY_NAME.test(name) &&
    !executable && tryDecode(bytes)?.startsWith("#!") === false;
}

/** Several agents get equal copies. */
const grantsByFolder = new Map<string, string | undefined>();

/** A digest of all in a skill's copy that is not known to be text, if there is any such thing. */
export function skillGrants(files: Files): string | undefined {
  return grantsByFolder.getOrInsertComputed(folderDigest(files), () => grantsIn(files));
}

function grantsIn(files: Files): string | undefined {
  // A plugin's manifest can make a command or a subagent of any Markdown.
  const isPlugin = [...files.keys()].some((name) => PLUGIN_MANIFEST.test(name));
  return digestOf(
    [...files].sort(([a], [b]) => byText(a, b)).flatMap(([name, file]) => {
      if (name === SKILL_FILE) return activeParts(decodeLossily(file.bytes), SKILL_SHELL);
      if (!isPlugin && isReadingMatter(name, file)) return powersIn(decodeLossily(file.bytes));
      return [[name, hash(file.bytes), file.executable ?? false]];
    }),
  );
}

/** The same for a subagent, command or output style. `ownKeys` is the frontmatter that its agent's form adds. */
export function definitionGrants(text: string, ownKeys?: Readonly<Record<string, unknown>>): string | undefined {
  return digestOf(activeParts(text, DEFINITION_SHELL, ownKeys));
}

/** What a skill brings as a Claude plugin; nothing if it is none. */
export function pluginParts(files: Files): string[] | undefined {
  const lowered = new Map([...files].map(([name, file]) => [name.toLowerCase(), file]));
  const manifest = lowered.get(".claude-plugin/plugin.json");
  if (!manifest) return undefined;
  const [text, names] = [decodeLossily(manifest.bytes), [...lowered.keys()]];
  return PLUGIN_PARTS.filter(([, key, place]) =>
    new RegExp(`"${key}"\\s*:`).test(text) || place !== undefined && names.some((name) => isWithin(place, name))
  ).map(([words]) => words);
}
