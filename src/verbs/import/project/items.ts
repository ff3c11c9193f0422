// Skills, subagents and commands.
import { orElse } from "../../../base/errors.ts";
import { sameJson } from "../../../base/json.ts";
import { isLitter } from "../../../base/litter.ts";
import { basename } from "../../../base/path.ts";
import { FOLDER_MARKER } from "../../../base/paths.ts";
import { encode } from "../../../base/text.ts";
import { folderDigest } from "../../../core/folder_files.ts";
import { renderDocument } from "../../../formats/frontmatter.ts";
import type { Item, Skill } from "../../../sources/item.ts";
import { KINDS } from "../../../sources/kinds.ts";
import { readMarkdownItem } from "../../../sources/markdown_item.ts";
import { readSkill, SKILL_FILE, skillFileIn } from "../../../sources/skill.ts";
import { withoutRivalKeys } from "./rivals.ts";
import type { Survey } from "./survey.ts";

const DIFFERS = "they differ from the copy of the same name that the kit took";

/** Its text as a kit has it. */
function textOf(survey: Survey, { document, origin }: Item, written: Uint8Array | string): Uint8Array {
  const data = withoutRivalKeys(survey, document.data);
  if (!origin.includes("/.rulesync/") || sameJson(data, document.data)) return encode(written);
  return encode(
    renderDocument(document, {
      ...Object.fromEntries(Object.keys(document.data).map((key) => [key, undefined])),
      ...data,
    }),
  );
}

/** Tools write one skill with different frontmatter. */
export function substanceOf({ files, document }: Skill): string {
  return folderDigest(
    new Map(
      [...files].map((
        [name, { bytes }],
      ) => [name, { bytes: name === SKILL_FILE ? encode(document.body.trim()) : bytes }]),
    ),
  );
}

/** Takes the skills out of agents' folders, and gives each once. */
export function findSkills(survey: Survey): Map<string, Skill> {
  const { machine: { agents, disk }, tree, root } = survey;
  const places = [...new Set(agents.flatMap(({ project }) => project.skills))].sort();
  const skills = new Map<string, Skill>();
  const removals: [name: string, reason?: string][] = [];
  for (const place of [".rulesync/skills", ".ruler/skills", ...places]) {
    // What lies behind a link is taken where it really is, if that is a place too.
    const isLinked = survey.isLink(place);
    if (isLinked) removals.push([place]);
    if (isLinked && places.some((other) => survey.path(other) === orElse(() => disk.real(survey.path(place))))) {
      continue;
    }
    for (const entry of (orElse(() => tree.list(survey.path(place))) ?? []).filter((each) => !each.startsWith("."))) {
      const [name, folder] = [`${place}/${entry}`, survey.path(`${place}/${entry}`)];
      if (orElse(() => disk.typeOf(`${folder}/${FOLDER_MARKER}`))) continue;
      const skill = orElse(() => skillFileIn(tree, folder) && readSkill(tree, { name: basename(root), root }, folder));
      if (!skill) {
        survey.leave(name, "they are no skill that can be read");
        continue;
      }
      skill.files = new Map([...skill.files].filter(([file]) => !isLitter(file)));
      // The output goes to the same folder, so a skill moves only with all its files.
      const names = [...skill.files.keys()].map((file) => file === SKILL_FILE ? skillFileIn(tree, folder) : file);
      if (!skills.has(skill.name) && names.filter((file) => !survey.admits(`${folder}/${file}`)).length > 0) {
        survey.leave(name, "not all of their files may go into the kit");
        continue;
      }
      const first = skills.getOrInsert(skill.name, skill);
      if (!places.includes(place) || isLinked) continue;
      survey.noteAgentOf(name);
      removals.push([name, substanceOf(first) === substanceOf(skill) ? undefined : DIFFERS]);
    }
  }
  for (const [name, reason] of removals) survey.remove(name, reason);
  return skills;
}

export function writeSkill(survey: Survey, skill: Skill): void {
  const { machine, kit } = survey;
  const path = `${kit}/${KINDS.skill.folder}/${skill.name}`;
  for (const [name, { bytes, executable }] of skill.files) {
    machine.write(`${path}/${name}`, name === SKILL_FILE ? textOf(survey, skill, bytes) : bytes, { executable });
  }
  machine.changes.push({ action: "create", kind: "folder", path, label: `skill ${skill.name}` });
}

export function importDefinitions(survey: Survey): Item[] {
  const { machine, tree, root, kit } = survey;
  return (["subagent", "command"] as const).flatMap((kind) => {
    const rivals = kind === "subagent" ? [".rulesync/subagents", ".ruler/agents"] : [".rulesync/commands"];
    const places = machine.agents.flatMap(({ project }) => project[KINDS[kind].place]?.folder ?? []);
    const items = new Map<string, Item>();
    for (const place of new Set([...rivals, ...places])) {
      for (const file of orElse(() => tree.walk(survey.path(place))) ?? []) {
        const [name, stem] = [`${place}/${file}`, file.replace(/(?:\.agent|\.prompt)?\.\w+$/, "")];
        const item = file.endsWith(".md")
          ? orElse(() => readMarkdownItem(tree, { name: basename(root), root }, kind, survey.path(name), stem))
          : undefined;
        const first = items.get(item?.name ?? stem);
        if (!first && (!item || kind === "subagent" && item.document.yaml === undefined)) {
          survey.leave(name, `they are no ${kind} in Claude's form`);
          continue;
        }
        if (item && !first) {
          if (!survey.admits(survey.path(name))) continue;
          items.set(item.name, item);
          machine.write(`${kit}/${KINDS[kind].folder}/${item.name}.md`, textOf(survey, item, item.text), {
            label: `${kind} ${item.name}`,
          });
        }
        if (rivals.includes(place)) continue;
        survey.noteAgentOf(name);
        survey.remove(name, !first || survey.text(name)?.includes(first.document.body.trim()) ? undefined : DIFFERS);
      }
    }
    return [...items.values()];
  });
}
