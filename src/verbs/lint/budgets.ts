import { MAX_DESCRIPTION_LENGTH } from "../../agents/loading/findings.ts";
import { byteLength } from "../../base/text.ts";
import { proseLines } from "../../formats/markdown.ts";
import { isTrue } from "../../sources/document.ts";
import type { Item, Skill } from "../../sources/item.ts";
import { type Content, itemsByAgent } from "./content.ts";
import { fieldOf, mainFile } from "./frontmatter.ts";
import { type Inspection, type Settings, settingsPath } from "./inspection.ts";

/** What an item adds to every session: a rule's text or a memory's description, unless `paths` limits it. */
function alwaysLoadedBytes(item: Item): number {
  if (item.kind !== "rule" && item.kind !== "memory" || item.paths) return 0;
  return byteLength(item.kind === "rule" ? item.document.body.trim() : item.description);
}

function listedCharacters(item: Item): number {
  return item.kind === "skill" && !isTrue(item.document.data["disable-model-invocation"]) ? item.description.length : 0;
}

const TOTALS = [
  { key: "rules", what: "rules", unit: "bytes", sizeOf: alwaysLoadedBytes },
  { key: "descriptions", what: "skill descriptions", unit: "characters", sizeOf: listedCharacters },
] as const;

/** Each total is that of the agent that gets most, and is reported at its largest item. */
export function checkTotals(inspection: Inspection, content: Content, { budgets }: Settings): void {
  const whose = content.profile.path === undefined ? "" : ` of the profile ${content.profile.name}`;
  for (const { key, what, unit, sizeOf } of TOTALS) {
    const totalOf = (items: readonly Item[]): number => items.reduce((sum, item) => sum + sizeOf(item), 0);
    const [items = []] = itemsByAgent(inspection, content).sort((a, b) => totalOf(b) - totalOf(a));
    const [largest] = items.sort((a, b) => sizeOf(b) - sizeOf(a));
    if (!largest || totalOf(items) <= budgets[key]) continue;
    inspection.add(
      "warning",
      fieldOf(largest, "description"),
      `the ${what}${whose} come to ${totalOf(items)} ${unit}, over the budget of ${budgets[key]}`,
      `Shorten them (this is the largest, at ${sizeOf(largest)}), or set budgets.${key} in lint.yaml.`,
    );
  }
}

function checkDescription(
  inspection: Inspection,
  skill: Skill,
  { budgets: { description: { min, max } } }: Settings,
): void {
  const { length } = skill.description;
  // `checkFrontmatter` reports a missing or overlong description as an error.
  if (!skill.document.data.description || length > MAX_DESCRIPTION_LENGTH) return;
  const warn = (limit: string, remedy: string): void =>
    inspection.add("warning", fieldOf(skill, "description"), `description has ${length} characters, ${limit}`, remedy);
  if (length < min) warn(`under the minimum of ${min}`, "Say what the skill does, and when to use it.");
  if (length > max) warn(`over the budget of ${max}`, "Move the detail to the body.");
}

function checkSections(inspection: Inspection, skill: Skill, { sections }: Settings): void {
  if (!sections || sections.skip?.includes(skill.name) || sections.only?.includes(skill.name) === false) return;
  const headings = proseLines(skill.document.body).map((line) => /^##\s+(.*?)[\s#]*$/.exec(line)?.[1]?.toLowerCase());
  for (const title of sections.require.filter((each) => !headings.includes(each.toLowerCase()))) {
    inspection.add("warning", mainFile(skill), `has no "## ${title}" section, which lint.yaml asks for`, "Add it.");
  }
}

export function checkSkillStyle(inspection: Inspection, contents: readonly Content[], settings: Settings): void {
  const skills = contents.flatMap(({ read }) => read).filter((item) => item.kind === "skill");
  for (const skill of skills) {
    checkDescription(inspection, skill, settings);
    checkSections(inspection, skill, settings);
  }
  // Otherwise a misspelt name in `sections.only` would turn the check off unnoticed.
  const known = [...new Set([...skills.map(({ name }) => name), ...contents.flatMap(({ unreadable }) => unreadable)])];
  for (const name of settings.sections?.only ?? []) {
    inspection.requireKnown(
      inspection.keyIn(settingsPath(inspection), ["sections", "only"]),
      "skill",
      name,
      known,
      "warning",
    );
  }
}
