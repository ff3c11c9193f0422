import { Exit, KitbagError } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { FOLDER_MARKER, isWithin, staysBelow } from "../base/paths.ts";
import { decode, decodeLossily, tryDecode } from "../base/text.ts";
import type { FolderFile } from "../core/artifact.ts";
import { proseLines } from "../formats/markdown.ts";
import { audienceOf, readDocument, textOf } from "./document.ts";
import { installAsOf, type Item, type Plugin, safeName, type Skill } from "./item.ts";
import { PLUGIN_ROOT } from "./plugin_parts.ts";
import type { SourceTree } from "./tree.ts";

export const SKILL_FILE = "SKILL.md";

/** Returns the file that holds an item's frontmatter. */
export function mainFileOf({ kind, origin }: Pick<Item, "kind" | "origin">): string {
  return kind === "skill" ? `${origin}/${SKILL_FILE}` : origin;
}

export const PLAIN_SKILL_NAME = "small letters, digits and single hyphens";

/** Whether every agent takes it. */
export function isPlainSkillName(name: string): boolean {
  return /^[a-z\d]+(?:-[a-z\d]+)*$/.test(name);
}
/** Claude's variable for a plugin's folder, and the path that follows it. */
export const PLUGIN_ROOT_REFERENCE = new RegExp(`(?:${PLUGIN_ROOT.source})("?)((?:/[\\w.@+-]*[\\w@+-])*)`, "g");

const LFS_POINTER_BYTES = 200;

/** The name of the folder's `SKILL.md`, in whatever case it was saved. */
export function skillFileIn(tree: SourceTree, folder: string): string | undefined {
  const names = tree.typeOf(folder) === "folder" ? tree.disk.list(folder) : [];
  return names.includes(SKILL_FILE) || tree.patched.get(`${folder}/${SKILL_FILE}`)
    ? SKILL_FILE
    : names.find((name) => name.toLowerCase() === "skill.md");
}

/** The files that a skill names elsewhere in its plugin. A script often needs its neighbours, so whole folders come. */
function readPluginFiles(
  tree: SourceTree,
  plugin: Plugin,
  folder: string,
  files: Skill["files"],
): Map<string, FolderFile> {
  const tops = new Set<string>();
  for (const [name, { bytes }] of files) {
    const text = name.endsWith(".md") ? tryDecode(bytes) ?? "" : "";
    if (!text.includes("CLAUDE_PLUGIN_ROOT")) continue;
    for (const [, , path = ""] of text.matchAll(PLUGIN_ROOT_REFERENCE)) {
      const top = path.split("/")[1];
      if (top && staysBelow(path.slice(1)) && top !== "skills" && tree.typeOf(plugin.root + path)) tops.add(top);
    }
  }
  return new Map([...tops].flatMap((top): [string, FolderFile][] => {
    const path = `${plugin.root}/${top}`;
    if (isWithin(path, folder) || isWithin(folder, path)) return [];
    if (tree.typeOf(path) === "file") return [[top, tree.file(path)]];
    return [...tree.files(path)].map(([name, file]) => [`${top}/${name}`, file]);
  }));
}

export function readSkill(tree: SourceTree, plugin: Plugin, folder: string, fallbackName = basename(folder)): Skill {
  const fileName = skillFileIn(tree, folder) ?? SKILL_FILE;
  const path = `${folder}/${fileName}`;
  const files = tree.files(folder);
  files.delete(FOLDER_MARKER);
  for (const [name, { bytes }] of files) {
    if (bytes.length > LFS_POINTER_BYTES || !decodeLossily(bytes).startsWith("version https://git-lfs.")) continue;
    const message = "is only a pointer into Git LFS. For the file itself, clone the source and add the clone";
    tree.warn(`${folder}/${name}`, message, "pointer-file");
  }
  const main = files.get(fileName);
  if (!main) {
    throw new KitbagError(Exit.refused, "is not a readable file", { path, remedy: "Mend it." });
  }
  if (fileName !== SKILL_FILE) {
    tree.warn(path, `installed as ${SKILL_FILE}, the only spelling that agents load`, "skill-file-name");
    files.delete(fileName);
    files.set(SKILL_FILE, main);
  }
  const document = readDocument(tree, path, decode(main.bytes, path, Exit.refused));
  const declared = textOf(document.data.name) || fallbackName;
  const installAs = installAsOf(document, path);
  const name = safeName(installAs ?? declared, path);
  if (name !== fallbackName && !document.data.installAt) {
    tree.notices.push({ level: "info", path, message: `installed as "${name}", after its name`, cause: "renamed" });
  }
  let description = textOf(document.data.description);
  if (description === "") {
    const lines = proseLines(document.body).map((line) => line.trim()).filter(Boolean);
    description = (lines.find((line) => !line.startsWith("#")) ?? lines[0] ?? name).replace(/^#+\s*/, "");
    tree.warn(path, "has no description, so its first line stands in; add one", "guessed-frontmatter");
  }
  return {
    kind: "skill",
    name,
    aliases: [...new Set([name, fallbackName, declared])],
    origin: folder,
    plugin,
    document,
    description,
    ...installAs !== undefined && { installAs },
    files,
    pluginFiles: readPluginFiles(tree, plugin, folder, files),
    ...audienceOf(document, `${folder}/${SKILL_FILE}`),
  };
}
