import { Exit, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { BOM } from "../../base/text.ts";
import type { Document } from "../../formats/frontmatter.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { isTrue, textOf } from "../../sources/document.ts";
import { MAX_NAME_LENGTH } from "../../sources/item.ts";
import { isPlainSkillName, PLAIN_SKILL_NAME, SKILL_FILE } from "../../sources/skill.ts";
import type { SkillFlaw } from "../agent.ts";
import {
  copyOverLink,
  edit,
  faulty,
  type FoundSkill,
  LOADED,
  type LoadState,
  MAX_DESCRIPTION_LENGTH,
  removeLink,
  rename,
  skipped,
} from "./findings.ts";
import { findSkills, isOurSkill, readSkillFile, type SkillFolder } from "./skill_search.ts";
import type { AgentView } from "./view.ts";

function refusal(view: AgentView, folder: string, text: string, { data, yaml = "" }: Document): LoadState | undefined {
  const path = `${folder}/${SKILL_FILE}`;
  const [name, description] = [textOf(data.name), textOf(data.description)];
  const flaws: Record<SkillFlaw, [isThere: () => boolean, reason: string, remedy: string]> = {
    "link": [() => view.isLink(path), "is a link", copyOverLink(path, view.real(path))],
    "bom": [() => text.startsWith(BOM), "starts with a byte order mark", edit(path, "Save it without one")],
    "loose-yaml": [
      () => yaml.trim() !== "" && orElse(() => parseYaml(yaml, path, Exit.refused)) === undefined,
      "has frontmatter that is not strict YAML",
      edit(path, 'Quote each value that holds ": "'),
    ],
    "long-description": [
      () => description.length > MAX_DESCRIPTION_LENGTH,
      `has a description of over ${MAX_DESCRIPTION_LENGTH} characters`,
      edit(path, "Shorten it"),
    ],
    "no-name": [() => !name, "has no name", edit(path, "Add one to its frontmatter")],
    "no-description": [() => !description, "has no description", edit(path, "Add one to its frontmatter")],
    "long-name": [
      () => name.length > MAX_NAME_LENGTH,
      `has a name of over ${MAX_NAME_LENGTH} characters`,
      edit(path, "Shorten it"),
    ],
    "other-name": [
      () => name !== basename(folder),
      "has another name than its folder",
      edit(path, `Name it ${basename(folder)}`),
    ],
    "odd-name": [
      () => !isPlainSkillName(name || basename(folder)),
      `has a name that is not ${PLAIN_SKILL_NAME}`,
      edit(path, "Rename it and its folder"),
    ],
  };
  const flaw = view.quirks.refuses?.find((each) => flaws[each][0]());
  return flaw &&
    skipped(flaw, `${view.agent.name} skips a ${SKILL_FILE} that ${flaws[flaw][1]}`, flaws[flaw][2]);
}

function judgeSkill(view: AgentView, found: SkillFolder): FoundSkill {
  const [{ quirks, agent, client }, { scope, folder, file, depth }] = [view, found];
  const path = `${folder}/${file}`;
  const [text, { name, description, document }] = [view.text(path), readSkillFile(view, found)];
  const judge = (): LoadState => {
    if (file !== SKILL_FILE) {
      return skipped("file-name", `only ${SKILL_FILE} is read`, rename(path, `${folder}/${SKILL_FILE}`));
    }
    if (text === undefined) return skipped("dangling", "it cannot be read, or is a link to nothing", removeLink(path));
    if (depth > (quirks.skillDepth ?? 1)) {
      const top = folder.split("/").slice(0, -depth).join("/");
      return skipped(
        "nested",
        `${agent.name} does not look for skills in subfolders`,
        rename(folder, `${top}/${basename(folder)}`),
      );
    }
    if (!document) return skipped("unparsable", "its frontmatter cannot be parsed", edit(path, "Mend it"));
    const refused = refusal(view, folder, text, document) ?? client.skillSwitch?.(view, path, name);
    if (refused) return refused;
    const isManual = client.isManualSkill?.(view, folder) ??
      (quirks.hidesManualSkills && isTrue(document.data["disable-model-invocation"]));
    if (isManual) return faulty("scoped", "manual", "it loads only when you call it", "");
    return scope === "project" && quirks.needsTrust?.includes("skills") ? view.unknownTrust() : LOADED;
  };
  return { scope, path, name, description, ours: isOurSkill(view, folder), bytes: 0, ...judge() };
}

/** Every skill that the agent comes across, with what it makes of it. */
export function skillsFound(view: AgentView): FoundSkill[] {
  return findSkills(view, { isThorough: true }).map((found) => judgeSkill(view, found));
}
