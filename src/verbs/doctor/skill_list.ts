// The list of skills that the model is sent, and what does not fit in it.
import { dirname } from "node:path";
import { type SkillRoom, skillRoom } from "../../../installers/codex/skill_list.ts";
import { valueAt } from "../../base/json.ts";
import { byText } from "../../base/paths.ts";
import { byteLength } from "../../base/text.ts";
import { counted } from "../../base/words.ts";
import { claudeSettings } from "./claude.ts";
import { codexConfig, codexSetting, isCodex } from "./codex.ts";
import { type FoundSkill, isCarried, skipped } from "./model.ts";
import type { Probe } from "./probe.ts";
import { edit, seeBudget } from "./wording.ts";

const CLAUDE_BUDGET = "SLASH_COMMAND_TOOL_CHAR_BUDGET";

function roomOf(probe: Probe): SkillRoom {
  const { install, context } = probe;
  // A budget that was set for kitbag changes what we write, not what the client does.
  const unchosen = { ...probe.contextAt("user"), config: { ...context.config, skillBudget: undefined } };
  const fitted = probe.broken.has(codexConfig(probe)) ? undefined : probe.attempt(() => skillRoom(install, unchosen));
  const settings = claudeSettings(probe);
  const raised = settings.length > 0 &&
    Number(
      settings.map(({ data }) => valueAt(data, ["env", CLAUDE_BUDGET])).find(Boolean) ??
        context.env[CLAUDE_BUDGET],
    );
  return fitted ?? {
    allowed: raised || (install.agent.skillList?.bytes ?? Infinity),
    builtIn: install.agent.skillList?.builtIn ?? { described: 0, named: 0 },
    bytesOf: ({ name, description }) => byteLength(`- ${name}${description && `: ${description}`}\n`),
  };
}

function omitsDescriptions(probe: Probe, hasSkills: boolean): boolean {
  if (!isCodex(probe) || codexSetting(probe, "features", "omit_skill_descriptions").value === false) return false;
  const reason = "it sends the model only the names of skills, not their descriptions";
  const remedy = edit(codexConfig(probe), "Set omit_skill_descriptions = false under [features]");
  if (hasSkills) probe.report({ level: "note", code: "no-descriptions", reason, remedy });
  return true;
}

/** Sets the size of each skill's line, and gives that of the client's own skills. */
export function fitList(probe: Probe, found: readonly FoundSkill[]): number {
  const { quirks, install: { agent } } = probe;
  const carried = found.filter(isCarried).sort((a, b) => byText(a.name, b.name));
  const skills = carried.filter(({ name }, index) => quirks.listsNamesakes || carried[index - 1]?.name !== name);
  const { allowed, builtIn, bytesOf } = roomOf(probe);
  const isBare = omitsDescriptions(probe, skills.length > 0);
  const longest = isBare ? 0 : quirks.descriptionLength ?? Infinity;
  const own = isBare ? builtIn.named : builtIn.described;
  const sizeOf = ({ name, description, path }: FoundSkill, length: number): number =>
    bytesOf({ name, description: description.slice(0, length), folder: dirname(path) });
  const total = (length: number): number => skills.reduce((sum, skill) => sum + sizeOf(skill, length), own);
  if (allowed < Infinity) probe.gauges.push({ name: "skill list", used: total(longest), limit: allowed });
  // An install fits the descriptions whether they are sent or not, and warns by this figure.
  const described = total(Infinity) - own + builtIn.described;
  if (isBare && described > allowed) {
    probe.gauges.push({ name: "skill list if descriptions were sent", used: described, limit: allowed });
  }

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
    const reason = `the skill list needs ${total(longest)} of ${allowed} bytes, so it cuts ${
      counted(cut.length, "description")
    }`;
    probe.report({ level: "problem", code: "limit", reason, remedy: seeBudget(agent.id) });
  }
  return own;
}
