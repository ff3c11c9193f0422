import { currentFolder } from "../agents/registry.ts";
import type { Census } from "./census.ts";
import type { Finding, Subject } from "./model.ts";
import type { Probe } from "./probe.ts";
import { installCommand } from "./remedies.ts";

/** Where the agent looks when it is started from this shell, if that is not where it was installed. */
export function otherFolder(probe: Probe, { agent, folder, installed, label, seats }: Subject): string | undefined {
  const { context } = probe.here;
  const current = currentFolder(agent, context);
  const hasOwnDir = agent.id === "claude" && (label !== agent.id || !context.env.CLAUDE_CONFIG_DIR);
  return !installed || !seats.user || hasOwnDir || probe.real(current) === probe.real(folder) ? undefined : current;
}

export function movedFinding({ agent, folder, seats }: Subject, current: string, { contents }: Census): Finding {
  const install = contents.get("user")?.installs.get(seats.user?.owner ?? "");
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
