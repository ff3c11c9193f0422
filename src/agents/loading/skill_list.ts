// The list of skills that the model is sent, and what does not fit in it.
import { dirname } from "../../base/path.ts";
import { byText } from "../../base/paths.ts";
import { byteLength } from "../../base/text.ts";
import { counted } from "../../base/words.ts";
import { skillRoom } from "../codex/skills.ts";
import { type FoundSkill, isCarried, seeBudget, type SkillRoom, skipped } from "./findings.ts";
import type { AgentView } from "./view.ts";

/** The client's own room. A budget that was set for kitbag changes only what we write. */
function roomOf(view: AgentView): SkillRoom {
  const { agent: { skillList }, quirks: { skillListVariable: name }, context: { env } } = view;
  return skillRoom(view) ?? {
    allowed: name && Number(view.option(["env", name]).value || env[name]) || (skillList?.bytes ?? Infinity),
    builtIn: skillList?.builtIn ?? { described: 0, named: 0 },
    bytesOf: ({ name, description }) => byteLength(`- ${name}${description && `: ${description}`}\n`),
  };
}

function omitsDescriptions(view: AgentView, hasSkills: boolean): boolean {
  const remedy = view.client.descriptionsRemedy?.(view);
  const reason = "it sends the model only the names of skills, not their descriptions";
  if (remedy && hasSkills) view.report({ level: "note", code: "no-descriptions", reason, remedy });
  return remedy !== undefined;
}

/** Sets the size of each skill's line, and gives that of the client's own skills. */
export function fitList(view: AgentView, found: readonly FoundSkill[]): number {
  const { quirks, agent } = view;
  const carried = found.filter(isCarried).sort((a, b) => byText(a.name, b.name));
  const skills = carried.filter(({ name }, index) => quirks.listsNamesakes || carried[index - 1]?.name !== name);
  const { allowed, builtIn, bytesOf } = roomOf(view);
  const isBare = omitsDescriptions(view, skills.length > 0);
  const longest = isBare ? 0 : quirks.descriptionLength ?? Infinity;
  const own = isBare ? builtIn.named : builtIn.described;
  const sizeOf = ({ name, description, path }: FoundSkill, length: number): number =>
    bytesOf({ name, description: description.slice(0, length), folder: dirname(path) });
  const total = (length: number): number => skills.reduce((sum, skill) => sum + sizeOf(skill, length), own);
  if (allowed < Infinity) view.gauges.push({ name: "skill list", used: total(longest), limit: allowed });

  let even = longest;
  while (quirks.overflow === "trims-evenly" && even > 0 && total(even) > allowed) even--;
  // Where the last skills keep their names, the room for all names is set aside first.
  let room = allowed - (quirks.overflow ? own : total(0));
  for (const skill of skills) {
    const cost = sizeOf(skill, even) - (quirks.overflow ? 0 : sizeOf(skill, 0));
    const length = cost <= room ? even : 0;
    if (cost > room && quirks.overflow) {
      Object.assign(
        skill,
        skipped("limit", `it is past the end of the skill list, which has ${allowed} bytes`, seeBudget(agent.id)),
      );
      room = 0;
      continue;
    }
    if (cost <= room) room -= cost;
    skill.bytes = sizeOf(skill, length);
    if (longest > 0 && skill.description.length > length) skill.cutTo = length;
  }
  const cut = skills.filter(({ cutTo }) => cutTo !== undefined && cutTo < longest);
  if (cut.length > 0) {
    const lost = counted(cut.length, "description");
    const reason = `the skill list needs ${total(longest)} of ${allowed} bytes, so it cuts ${lost}`;
    view.report({ level: "problem", code: "limit", reason, remedy: seeBudget(agent.id) });
  }
  return own;
}
