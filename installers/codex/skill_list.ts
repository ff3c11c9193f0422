import { dirname } from "node:path";
import { skillRoom } from "../../src/agents/codex/skills.ts";
import { findSkills, isOurSkill, type ListedSkill, readSkillFile } from "../../src/agents/loading/skill_search.ts";
import { AgentView } from "../../src/agents/loading/view.ts";
import { Exit, KitbagError, withFlags } from "../../src/base/errors.ts";
import { byText } from "../../src/base/paths.ts";
import { byteLength } from "../../src/base/text.ts";
import { shortenDescription } from "../content/skills/description.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";

function othersSkills(install: AgentInstall, ours: readonly ListedSkill[], context: InstallContext): ListedSkill[] {
  const view = new AgentView(install, context);
  const { disk } = context;
  const taken = new Set(ours.map(({ folder }) => disk.ownPath(folder)));
  const ourRoots = new Set([...taken].map((folder) => dirname(folder)));
  const isLeftOut = (folder: string): boolean => {
    const path = disk.ownPath(folder);
    return taken.has(path) || ourRoots.has(dirname(path)) && isOurSkill(view, path);
  };
  return findSkills(view, { isLeftOut }).map((found) => readSkillFile(view, found));
}

/** Shortens the descriptions of `ours` in place, longest first, and only as far as the agent's list needs. */
export function fitSkillList(install: AgentInstall, ours: readonly ListedSkill[], context: InstallContext): void {
  const { skillBudget } = context.config;
  if (skillBudget === "off" || ours.length === 0) return;
  const room = skillRoom(new AgentView(install, context, "strict"), skillBudget);
  if (!room) return;
  const { allowed, builtIn, bytesOf } = room;
  const others = othersSkills(install, ours, context);
  const total = (skills: readonly ListedSkill[]): number => skills.reduce((sum, skill) => sum + bytesOf(skill), 0);
  const all = [...ours, ...others];
  const namesAlone = builtIn.named + total(all.map((skill) => ({ ...skill, description: "" })));
  const list = `${install.agent.name}'s skill list`;
  if (namesAlone > allowed) {
    const message = `the names of ${all.length} skills need ${namesAlone} bytes of ${list}, which has ${allowed}`;
    throw new KitbagError(Exit.overBudget, message, {
      remedy: withFlags(
        "Leave some out with --skip NAME, or install them all the same with --skill-budget off.",
        "skip",
        "skill-budget",
      ),
    });
  }
  let used = builtIn.described + total(all);
  let shortened = 0;
  const longestFirst = used <= allowed
    ? []
    : ours.toSorted((a, b) => byteLength(b.description) - byteLength(a.description) || byText(a.name, b.name));
  for (const skill of longestFirst) {
    if (used <= allowed) break;
    const before = bytesOf(skill);
    skill.description = shortenDescription(skill.description);
    used -= before - bytesOf(skill);
    if (bytesOf(skill) < before) shortened++;
  }
  const figures = `${list}: ${used} of ${allowed} bytes` +
    (others.length > 0 ? `, with ${others.length} not ours` : "") +
    (shortened > 0 ? `; shortened ${shortened} to fit` : "");
  context.notices.push(
    used <= allowed ? { level: "info", message: figures } : {
      level: "warning",
      message: `${figures}. That is over budget, so descriptions may be cut.`,
      remedy: { text: "`kitbag disable NAME` leaves a skill out." },
    },
  );
}
