import type { Json } from "../../../src/base/json.ts";
import { encode, tryDecode } from "../../../src/base/text.ts";
import type { FolderFile } from "../../../src/core/artifact.ts";
import { renderDocument } from "../../../src/formats/frontmatter.ts";
import { isTrue, textOf } from "../../../src/sources/document.ts";
import { SKILL_SHELL } from "../../../src/sources/inline_shell.ts";
import type { Skill } from "../../../src/sources/item.ts";
import { SKILL_FILE } from "../../../src/sources/skill.ts";
import { type Destination, PLUGIN_COPY, References } from "../references.ts";

const CLAUDE_ONLY_KEYS = [
  "allowed-tools",
  "disallowed-tools",
  "tools",
  "argument-hint",
  "arguments",
  "user-invocable",
  "when_to_use",
  "model",
  "effort",
  "context",
  "agent",
  "background",
  "hooks",
  "paths",
  "shell",
];
const CLAUDE_VARIABLE = /CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|SKILL_DIR)/g;

export interface SkillCopy {
  files: Map<string, FolderFile>;
  /** What could not be made to work from the copy. */
  broken: string[];
}

export function isHiddenFromModel(skill: Skill): boolean {
  return isTrue(skill.document.data["disable-model-invocation"]);
}

/** Claude appends `when_to_use` to the description; no other agent reads it. */
export function fullDescription({ description, document }: Skill): string {
  return `${description} ${textOf(document.data.when_to_use)}`.trim();
}

function frontmatterOf(skill: Skill, description: string, forClaude: boolean): Record<string, Json | undefined> {
  const { data } = skill.document;
  const dropped = Object.fromEntries((forClaude ? [] : CLAUDE_ONLY_KEYS).map((key) => [key, undefined]));
  return {
    ...data,
    ...dropped,
    agents: undefined,
    ...skill.when && { when: undefined },
    installAs: undefined,
    installAt: undefined,
    name: skill.installAs === undefined ? skill.name : data.name ?? skill.installAs,
    description: typeof data.description === "string" && data.description.trim() === description
      ? data.description
      : description,
    ...isHiddenFromModel(skill) && { "disable-model-invocation": true },
  };
}

/** The skill as it is installed. With `forClaude`, Claude is among its readers, and keeps its own frontmatter. */
export function copyOfSkill(
  skill: Skill,
  description: string,
  forClaude: boolean,
  destination: Destination,
): SkillCopy {
  const references = new References(skill, destination);
  const files = new Map<string, FolderFile>();
  const withText = (file: FolderFile, text: string, original: string | undefined): FolderFile =>
    text === original ? file : { ...file, bytes: encode(text) };
  for (const [name, file] of skill.files) {
    const text = tryDecode(file.bytes);
    if (name === SKILL_FILE) {
      const data = frontmatterOf(skill, references.rewrite(description), forClaude);
      files.set(
        name,
        withText(file, renderDocument(skill.document, data, references.rewrite(skill.document.body)), text),
      );
    } else if (text !== undefined && /\.md$/i.test(name)) {
      files.set(name, withText(file, references.rewrite(text), text));
    } else {
      // Other files are not rewritten, since their quoting is unknown.
      for (const variable of text?.match(CLAUDE_VARIABLE) ?? []) references.broken.add(`${variable} in ${name}`);
      files.set(name, file);
    }
  }
  for (const [name, file] of skill.pluginFiles) files.set(`${PLUGIN_COPY}/${name}`, file);
  if (!destination.claudeOnly) {
    if (skill.document.body.includes("$ARGUMENTS")) references.broken.add("$ARGUMENTS");
    if (skill.document.body.match(SKILL_SHELL)) references.broken.add("!`command`");
  }
  return { files, broken: [...references.broken] };
}
