import { hasProfiles } from "../agents/claude/profiles.ts";
import { type Finding, type Loadable, type LoadState, skipped } from "../agents/loading/findings.ts";
import { placePath } from "../agents/loading/places.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { currentFolder, defaultFolder } from "../agents/registry.ts";
import { absolutePath, isWithin } from "../base/paths.ts";
import type { AgentList } from "./agent_list.ts";
import type { ExaminedHome } from "./model.ts";
import { installCommand } from "./remedies.ts";

/** Where the agent looks when it is started from this shell, if that is not where it was installed. */
export function otherFolder(
  view: AgentView,
  { agent, folder, installed, label, installs }: ExaminedHome,
): string | undefined {
  const { context } = view;
  const current = currentFolder(agent, context);
  const hasOwnDir = label !== agent.id || hasProfiles(agent.id) && !context.env.CLAUDE_CONFIG_DIR;
  return !installed || !installs.user || hasOwnDir || view.real(current) === view.real(folder) ? undefined : current;
}

export function movedFinding(
  { agent, folder, installs }: ExaminedHome,
  current: string,
  { resolvedScopes }: AgentList,
): Finding {
  const record = resolvedScopes.get("user")?.records.get(installs.user?.owner ?? "");
  const move = record
    ? `run ${installCommand(agent.id, record.profile, "user")}`
    : "`kitbag remove` its sources and `kitbag add` them again";
  return {
    level: "problem",
    code: "moved",
    reason: `it is installed in ${folder}, but started from this shell it reads ${current}`,
    remedy: `Set ${agent.home.variables?.[0]?.name} as it was, or ${move} to move it.`,
  };
}

/** Skips what lies in `~/.agents` while a variable makes the agent look for that elsewhere. */
function lostWithSharedFolder(view: AgentView, path: string): LoadState | undefined {
  const { agent, quirks: { sharedFolderVariable: name = "" }, context: { env, home, cwd } } = view;
  const [shared, named] = [`${home}/.agents`, env[name]];
  if (!named || !isWithin(shared, path) || view.real(absolutePath(named, home, cwd)) === view.real(shared)) return;
  const remedy = `Unset ${name}, or make its folder a link to ${shared}.`;
  return skipped("moved", `${agent.name} does not read ${shared} while ${name} is set`, remedy);
}

/** Skips what lies outside the agent's folder while its variable is set, even to the default folder. */
export function lostToVariable(view: AgentView, { scope, path }: Loadable): LoadState | undefined {
  const { agent, folder, context } = view;
  const lost = lostWithSharedFolder(view, path);
  if (lost) return lost;
  const [variable] = agent.home.variables ?? [];
  const isSet = variable && context.env[variable.name] && !context.env[variable.unless ?? ""];
  if (!isSet || scope !== "user" || folder !== defaultFolder(agent, context)) return undefined;
  const { mcp, skills, skillsWhenMoved = skills } = agent.user;
  const places = [mcp?.defaultFile ?? [], skills.filter((each) => !skillsWhenMoved.includes(each))].flat();
  const place = places.map((each) => placePath(each, view, view.contextAt(scope))).find((each) => isWithin(each, path));
  if (!place || currentFolder(agent, context) !== folder) return undefined;
  const reason = `${agent.name} does not read ${place} while ${variable.name} is set`;
  return skipped(
    "moved",
    reason,
    `It names the default folder, so \`unset ${variable.name}\` in your shell's profile.`,
  );
}
