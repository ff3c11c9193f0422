import { placePath } from "../../agents/loading/places.ts";
import { currentFolder, defaultFolder } from "../../agents/registry.ts";
import { isWithin } from "../../base/paths.ts";
import type { AgentList } from "./agent_list.ts";
import { type Finding, type Found, skipped, type Subject, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { installCommand } from "./remedies.ts";

/** Where the agent looks when it is started from this shell, if that is not where it was installed. */
export function otherFolder(probe: Probe, { agent, folder, installed, label, installs }: Subject): string | undefined {
  const context = probe.context;
  const current = currentFolder(agent, context);
  const hasOwnDir = agent.id === "claude" && (label !== agent.id || !context.env.CLAUDE_CONFIG_DIR);
  return !installed || !installs.user || hasOwnDir || probe.real(current) === probe.real(folder) ? undefined : current;
}

export function movedFinding(
  { agent, folder, installs }: Subject,
  current: string,
  { resolvedScopes }: AgentList,
): Finding {
  const install = resolvedScopes.get("user")?.records.get(installs.user?.owner ?? "");
  const move = install
    ? `run ${installCommand(agent.id, install.profile, "user")}`
    : "`kitbag remove` its sources and `kitbag add` them again";
  return {
    level: "problem",
    code: "moved",
    reason: `it is installed in ${folder}, but started from this shell it reads ${current}`,
    remedy: `Set ${agent.home.variables?.[0]?.name} as it was, or ${move} to move it.`,
  };
}

/** With its variable set, even to the default folder, an agent gives up the places that it has outside that folder. */
export function givenUp(probe: Probe, { scope, path }: Found): Verdict | undefined {
  const { install, install: { agent, folder }, context } = probe;
  const [variable] = agent.home.variables ?? [];
  const isSet = variable && context.env[variable.name] && !context.env[variable.unless ?? ""];
  if (!isSet || scope !== "user" || folder !== defaultFolder(agent, context)) return undefined;
  const { mcp, skills, skillsWhenMoved = skills } = agent.user;
  const places = [mcp?.defaultFile ?? [], skills.filter((each) => !skillsWhenMoved.includes(each))].flat();
  const place = places.map((each) => placePath(each, install, probe.contextAt(scope))).find((each) =>
    isWithin(each, path)
  );
  if (!place || currentFolder(agent, context) !== folder) return undefined;
  const reason = `${agent.name} does not read ${place} while ${variable.name} is set`;
  return skipped(
    "moved",
    reason,
    `It names the default folder, so \`unset ${variable.name}\` in your shell's profile.`,
  );
}
