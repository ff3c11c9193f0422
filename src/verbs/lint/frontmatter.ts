import { MAX_DESCRIPTION_LENGTH } from "../../agents/loading/findings.ts";
import { basename } from "../../base/path.ts";
import { BOM, decodeLossily } from "../../base/text.ts";
import { type Item, MAX_NAME_LENGTH, type Skill } from "../../sources/item.ts";
import { isPlainSkillName, SKILL_FILE } from "../../sources/skill.ts";
import { fieldIn, type Inspection, type Place, type Problem } from "./inspection.ts";

/** An item's own Markdown file, with its BOM. */
export function mainFile(item: Item): { path: string; text: string } {
  if (item.kind !== "skill") return { path: item.origin, text: item.text };
  const text = decodeLossily(item.files.get(SKILL_FILE)?.bytes);
  return { path: `${item.origin}/${SKILL_FILE}`, text };
}

export function fieldOf(item: Item, key: string): Place {
  const { path, text } = mainFile(item);
  return fieldIn(path, text, key);
}

/** A kit reaches agents only through kitbag, which mends its frontmatter. Others may take a source as it is. */
function levelIn({ machine, folder }: Inspection): Problem["level"] {
  return machine.disk.typeOf(`${folder}/profiles`) ? "warning" : "error";
}

function requireText(inspection: Inspection, item: Item, key: string, consequence: string): string | undefined {
  const value = item.document.data[key];
  if (typeof value === "string" && value.trim() !== "") return value.trim();
  const reason = value ? `${key} is not text` : `has no ${key}`;
  inspection.add(
    levelIn(inspection),
    fieldOf(item, key),
    `${reason}, ${consequence}`,
    `Give its frontmatter "${key}: TEXT".`,
  );
}

/** Reports what some agent refuses. kitbag mends most of it when it installs a skill, but other installers do not. */
function checkSkill(inspection: Inspection, skill: Skill): void {
  const { path, text } = mainFile(skill);
  const refuse = (key: string, reason: string, remedy: string): void =>
    inspection.add(levelIn(inspection), fieldOf(skill, key), reason, remedy);
  if (text.startsWith(BOM)) {
    inspection.add(levelIn(inspection), { path }, "starts with a BOM, which Codex refuses", "Save it as plain UTF-8.");
  }
  for (const key of skill.document.repaired) {
    refuse(key, `${key} is not valid YAML text, which Copilot, Pi and Cline refuse or cut`, "Put the value in quotes.");
  }
  const name = requireText(inspection, skill, "name", "so Gemini, Qwen and OpenCode refuse it");
  const folder = basename(skill.origin);
  // A skill at the root of a source lies in whatever folder it was cloned to.
  if (name !== undefined && name !== folder && skill.installAs === undefined && skill.origin !== skill.plugin.root) {
    refuse("name", `name "${name}" differs from its folder "${folder}", which Zed and Amp refuse`, "Make them equal.");
  } else if (name !== undefined && (name.length > MAX_NAME_LENGTH || !isPlainSkillName(name))) {
    const remedy = "Use at most 64 lower-case letters, digits and single hyphens.";
    inspection.add("warning", fieldOf(skill, "name"), `name "${name}" is not portable`, remedy);
  }
  const { length } = requireText(inspection, skill, "description", "so no agent knows when to use it") ?? "";
  if (length > MAX_DESCRIPTION_LENGTH) {
    const reason = `description has ${length} characters, and Copilot refuses over ${MAX_DESCRIPTION_LENGTH}`;
    refuse("description", reason, "Move the detail to the body.");
  }
}

export function checkFrontmatter(inspection: Inspection, item: Item): void {
  inspection.requireAgents(fieldOf(item, "agents"), item.agents);
  if (item.kind === "skill") return checkSkill(inspection, item);
  // Cursor's own syntax for globs is not YAML.
  for (const key of item.document.repaired.filter((each) => each !== "globs")) {
    inspection.add("warning", fieldOf(item, key), `${key} is not valid YAML text`, "Put the value in quotes.");
  }
  if (item.kind !== "subagent") return;
  for (const key of ["name", "description"]) requireText(inspection, item, key, "which a subagent needs");
}
