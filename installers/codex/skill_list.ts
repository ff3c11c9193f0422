import { OMITS_DESCRIPTIONS, skillRoom } from "../../src/agents/codex/skills.ts";
import type { ListedSkill } from "../../src/agents/loading/findings.ts";
import { findSkills, isOurSkill, readSkillFile } from "../../src/agents/loading/skill_search.ts";
import { planningView } from "../../src/agents/loading/view.ts";
import { Exit, KitbagError, withFlags } from "../../src/base/errors.ts";
import { dirname } from "../../src/base/path.ts";
import { byText } from "../../src/base/paths.ts";
import { byteLength } from "../../src/base/text.ts";
import { counted } from "../../src/base/words.ts";
import { shortenDescription } from "../content/skills/description.ts";
import type { AgentInstall, InstallContext, PlacedSkill } from "../installer.ts";
import { comingNatives } from "../native/mod.ts";

function othersSkills(install: AgentInstall, ours: readonly ListedSkill[], context: InstallContext): ListedSkill[] {
  const view = planningView(install, context);
  const { disk } = context;
  const taken = new Set(ours.map(({ folder }) => disk.ownPath(folder)));
  const ourRoots = new Set([...taken].map((folder) => dirname(folder)));
  const isLeftOut = (folder: string): boolean => {
    const path = disk.ownPath(folder);
    return taken.has(path) || ourRoots.has(dirname(path)) && isOurSkill(view, path);
  };
  return findSkills(view, { isLeftOut }).map((found) => readSkillFile(view, found));
}

function sendsDescriptions(install: AgentInstall, context: InstallContext): boolean {
  const view = planningView(install, context, "strict", comingNatives(context));
  return view.scopes.some((scope) => {
    const place = install.agent[scope].settings;
    return place && view.setting({ ...place, key: OMITS_DESCRIPTIONS }, scope).value === false;
  });
}

/** Shortens the descriptions of `ours` in place, longest first, and only as far as the agent's list needs. */
export function fitSkillList(install: AgentInstall, wanted: readonly PlacedSkill[], context: InstallContext): void {
  const skillBudget = context.isTeams ? undefined : context.config.skillBudget;
  if (skillBudget === "off" || wanted.length === 0) return;
  const room = skillRoom(planningView(install, context, "strict"), skillBudget);
  if (!room) return;
  const { allowed } = room;
  // A list of names alone has no description to cut. A chosen budget is for older releases, which always send them.
  const isDescribed = skillBudget !== undefined || sendsDescriptions(install, context);
  const builtIn = isDescribed ? room.builtIn : { ...room.builtIn, described: room.builtIn.named };
  const bytesOf = (skill: ListedSkill): number => room.bytesOf(isDescribed ? skill : { ...skill, description: "" });
  const others = othersSkills(install, wanted, context);
  const total = (skills: readonly ListedSkill[]): number => skills.reduce((sum, skill) => sum + bytesOf(skill), 0);
  const nameBytes = (skill: ListedSkill): number => bytesOf({ ...skill, description: "" });
  let namesAlone = [...wanted, ...others].reduce((sum, skill) => sum + nameBytes(skill), builtIn.named);
  const list = `${install.agent.name}'s skill list`;
  for (const skill of wanted.toReversed().filter(({ source }) => source.skipsRefused)) {
    if (namesAlone <= allowed) break;
    skill.isLeftOut = true;
    namesAlone -= nameBytes(skill);
  }
  for (const [source, left] of Map.groupBy(wanted.filter(({ isLeftOut }) => isLeftOut), ({ source }) => source.id)) {
    const message = `left out of ${dirname(left[0]?.folder ?? "")}, since ${list} has no room for their names: ` +
      `${counted(left.length, "skill")} of ${source} (${left.map(({ name }) => name).join(", ")}).`;
    const remedy = withFlags("Choose with --only NAME.", "only");
    context.sourceNotices.push({ source, notice: { level: "warning", cause: "refused-item", message, remedy } });
  }
  const ours = wanted.filter(({ isLeftOut }) => !isLeftOut);
  const all = [...ours, ...others];
  if (namesAlone > allowed) {
    const message = `the names of ${all.length} skills need ${namesAlone} bytes of ${list}, which has ${allowed}`;
    throw new KitbagError(Exit.overBudget, message, {
      remedy: [
        withFlags(
          "Leave some out with --skip NAME, or install them all the same with --skill-budget off.",
          "skip",
          "skill-budget",
        ),
        ...ours.some(({ source }) => source.isAdded)
          ? [withFlags("--skip-refused takes as many as fit.", "skip-refused")]
          : [],
      ],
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
    used <= allowed ? { level: "info", message: figures, cause: "skill-room" } : {
      level: "warning",
      message: `${figures}. That is over budget, so descriptions may be cut.`,
      remedy: { text: "`kitbag disable NAME` leaves a skill out." },
    },
  );
}
