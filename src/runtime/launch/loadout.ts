// A mode names what stays, but the clients take only lists of what goes. So a launch looks at what is there.
import type { ListedSkill } from "../../agents/loading/findings.ts";
import { findSkills, readSkillFile } from "../../agents/loading/skill_search.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { projectRootOf } from "../../base/git_folder.ts";
import { dirname } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { suggestion } from "../../base/words.ts";
import { keeps } from "../../kit/mode.ts";
import type { Client, LaunchRequest } from "./client.ts";

/** The client's view at each folder from the working one up to its repository's root, since it reads them all. */
export function viewsOf({ agent }: Client, { disk, context, profile: { folder }, cwd }: LaunchRequest): AgentView[] {
  const [top, views] = [projectRootOf(disk, cwd), [] as AgentView[]];
  for (let at = disk.real(cwd); isWithin(top, at); at = dirname(at)) {
    const root = at === disk.real(context.home) ? undefined : at;
    views.push(
      new AgentView({ agent, folder }, { ...context, cwd, disk, config: {}, agents: [agent], root }),
    );
    if (at === top) break;
  }
  return views;
}

export function skillsIn(views: readonly AgentView[]): ListedSkill[] {
  return views.flatMap((view) => findSkills(view).map((skill) => readSkillFile(view, skill)));
}

/** Whether each of `present` stays. A name in the mode that nothing has is a warning, since machines differ. */
export function switches(
  { mode, notices }: LaunchRequest,
  key: "skills" | "mcp" | "plugins",
  present: readonly string[],
): [string, boolean][] {
  const listed = mode?.[key];
  if (!listed) return [];
  const names = [...new Set(present)];
  for (const missing of listed.filter((wanted) => !names.some((name) => keeps([wanted], name)))) {
    const remedy = { text: suggestion(missing, names) };
    notices.push({ level: "warning", path: mode.path, message: `${key}: there is no "${missing}" here.`, remedy });
  }
  return names.map((name) => [name, keeps(listed, name)]);
}
