// A skill that is as it was is not read again, unless something asks for its text.
import { recallFolder, rememberFolder } from "../base/cached_parts.ts";
import { decodeLossily } from "../base/text.ts";
import { type FolderSummary, summarised, summaryOf } from "../core/folder_files.ts";
import type { Document } from "../formats/frontmatter.ts";
import type { Plugin, Skill } from "./item.ts";
import { readSkill } from "./skill.ts";
import { SourceTree } from "./tree.ts";

interface Summary extends Omit<Skill, "plugin" | "document" | "files" | "pluginFiles"> {
  document: Omit<Document, "body">;
  files: FolderSummary;
  notices: SourceTree["notices"];
  size: SourceTree["size"];
}

/** Whether what was read rests on the folder alone, and survives being written as JSON. */
function isSelfContained({ files, document: { data } }: Skill): boolean {
  let isJson = true;
  JSON.stringify(data, (_key, value) => {
    isJson &&= typeof value !== "number" || Number.isFinite(value);
    return value;
  });
  return isJson &&
    ![...files].some(([name, { bytes }]) =>
      name.endsWith(".md") && decodeLossily(bytes).includes("CLAUDE_PLUGIN_ROOT")
    );
}

export function readSkillOnce(tree: SourceTree, plugin: Plugin, folder: string, name: string): Skill {
  if (tree.patched.size > 0 || tree.typeOf(folder) !== "folder") return readSkill(tree, plugin, folder, name);
  const [{ disk }, key] = [tree, ["skill", folder, name]];
  const known = recallFolder<Summary>(disk, disk.real(folder), key);
  if (known) {
    const { document, files, notices, size, ...rest } = known;
    tree.notices.push(...notices);
    tree.count(folder, size);
    let read: Skill | undefined;
    const whole = (): Skill => read ??= readSkill(new SourceTree(disk, folder, tree.isLive), plugin, folder, name);
    return {
      ...rest,
      plugin,
      document: {
        ...document,
        get body(): string {
          return whole().document.body;
        },
      },
      files: summarised(files, () => whole().files),
      pluginFiles: new Map(),
    };
  }
  const [told, before] = [tree.notices.length, tree.size];
  const skill = readSkill(tree, plugin, folder, name);
  rememberFolder(disk, disk.real(folder), key, (): Summary | undefined => {
    const { plugin: _plugin, pluginFiles: _none, document: { body: _body, ...document }, files, ...rest } = skill;
    const size = { entries: tree.size.entries - before.entries, bytes: tree.size.bytes - before.bytes };
    const notices = tree.notices.slice(told);
    return isSelfContained(skill) ? { ...rest, document, files: summaryOf(files), notices, size } : undefined;
  });
  return skill;
}
