import { basename } from "node:path";
import { MAX_DESCRIPTION_LENGTH } from "../../../installers/content/skills/description.ts";
import type { SkillFlaw } from "../../agents/agent.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { valueAt } from "../../base/json.ts";
import { FOLDER_MARKER } from "../../base/paths.ts";
import { BOM } from "../../base/text.ts";
import { type Document, parseDocument } from "../../formats/frontmatter.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { isTrue, textOf } from "../../sources/document.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { codexSetting, isCodex } from "./codex.ts";
import { type FoundSkill, LOADED, type Scope, skipped, type Verdict, verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { copyOverLink, edit, removeLink, rename } from "./wording.ts";

const MAX_NAME_LENGTH = 64;
const SEARCHED_DEPTH = 6;

function orNothing<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    if (error instanceof KitbagError) return undefined;
    throw error;
  }
}

function refusal(probe: Probe, folder: string, text: string, { data, yaml = "" }: Document): Verdict | undefined {
  const path = `${folder}/${SKILL_FILE}`;
  const [name, description] = [textOf(data.name), textOf(data.description)];
  const flaws: Record<SkillFlaw, [isThere: () => boolean, reason: string, remedy: string]> = {
    "link": [() => probe.isLink(path), "is a link", copyOverLink(path, probe.real(path))],
    "bom": [() => text.startsWith(BOM), "starts with a byte order mark", edit(path, "Save it without one")],
    "loose-yaml": [
      () => yaml.trim() !== "" && orNothing(() => parseYaml(yaml, path, Exit.refused)) === undefined,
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
  };
  const flaw = probe.quirks.refuses?.find((each) => flaws[each][0]());
  return flaw &&
    skipped(flaw, `${probe.install.agent.name} skips a ${SKILL_FILE} that ${flaws[flaw][1]}`, flaws[flaw][2]);
}

function isManual(probe: Probe, folder: string, { data }: Document): boolean {
  if (!isCodex(probe)) return Boolean(probe.quirks.hidesManualSkills) && isTrue(data["disable-model-invocation"]);
  return /^\s*allow_implicit_invocation:\s*false\b/m.test(probe.text(`${folder}/agents/openai.yaml`) ?? "");
}

function switchedOff(probe: Probe, path: string, name: string): Verdict | undefined {
  if (!isCodex(probe)) return undefined;
  const setting = codexSetting(probe, "skills", "config");
  const isOff = [setting.value].flat().some((entry) => {
    const named = valueAt(entry, ["path"]);
    return valueAt(entry, ["enabled"]) === false &&
      (valueAt(entry, ["name"]) === name || typeof named === "string" && probe.real(named) === probe.real(path));
  });
  return isOff
    ? skipped("switched-off", "it is switched off in Codex", edit(setting.path, "Remove its [[skills.config]] entry"))
    : undefined;
}

function readSkill(probe: Probe, scope: Scope, folder: string, file: string, depth: number): FoundSkill {
  const { quirks, install: { agent } } = probe;
  const path = `${folder}/${file}`;
  const text = probe.text(path);
  const document = text === undefined ? undefined : orNothing(() => parseDocument(text, path, Exit.refused));
  const name = !quirks.namesByFolder && textOf(document?.data.name) || basename(folder);
  const judge = (): Verdict => {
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
    const refused = refusal(probe, folder, text, document) ?? switchedOff(probe, path, name);
    if (refused) return refused;
    if (isManual(probe, folder, document)) return verdict("scoped", "manual", "it loads only when you call it", "");
    const needsTrust = scope === "project" && quirks.needsTrust?.includes("skills");
    return needsTrust ? unreadTrust(probe) : LOADED;
  };
  const ours = probe.typeOf(`${folder}/${FOLDER_MARKER}`) === "file";
  return { scope, path, name, description: textOf(document?.data.description), ours, bytes: 0, ...judge() };
}

export function unreadTrust({ install: { agent } }: Probe): Verdict {
  const remedy = `Start \`${agent.command ?? agent.id}\` here, and answer its question.`;
  return verdict("unverified", "needs-trust", `${agent.name} loads it only in a project that you trust`, remedy);
}

/** Every skill in the folders that the agent reads, each once however many links lead to it. */
export function skillsFound(probe: Probe): FoundSkill[] {
  const visited = new Set<string>();
  function visit(scope: Scope, folder: string, depth: number): FoundSkill[] {
    if (probe.isDangling(folder)) {
      probe.report({
        level: "note",
        code: "dangling",
        path: folder,
        reason: "it is a link to nothing",
        remedy: removeLink(folder),
      });
    }
    if (probe.typeOf(folder) !== "folder" || visited.has(probe.real(folder))) return [];
    visited.add(probe.real(folder));
    const names = probe.list(folder).filter((name) => !name.startsWith("."));
    const file = depth > 0 && names.find((name) => name.toLowerCase() === SKILL_FILE.toLowerCase());
    const own = file ? [readSkill(probe, scope, folder, file, depth)] : [];
    // A flat reader's misplaced skills are worth finding, but not the examples inside a skill.
    if (depth === SEARCHED_DEPTH || file && !probe.quirks.skillDepth) return own;
    return [...own, ...names.flatMap((name) => visit(scope, `${folder}/${name}`, depth + 1))];
  }
  return probe.scopes.flatMap((scope) =>
    skillFolders(probe.install, probe.contextAt(scope)).flatMap((root) => visit(scope, root, 0))
  );
}
