import type { Agent } from "../../agents/agent.ts";
import { absolutePath, type Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { byText } from "../../base/paths.ts";
import type { Audience, Briefing } from "./briefing.ts";

/** The agent whose session is starting, with what its user and project scopes give it together. */
export interface Listener {
  agent: string;
  session: NonNullable<Agent["session"]>;
  /** Claude's folder for this session. */
  claudeFolder: string;
  prompts: string[];
  vault?: string;
  checks: string[];
  hears(about: Pick<Audience, "agent" | "folder">): boolean;
}

export function listenerOf(briefing: Briefing, agent: string, context: Context, disk: Disk): Listener {
  const claudeFolder = disk.real(absolutePath(context.env.CLAUDE_CONFIG_DIR || "~/.claude", context.home, context.cwd));
  // Only Claude has several folders at once, and the session's own is the one that counts.
  const hears: Listener["hears"] = (about) =>
    about.agent === agent && (agent !== "claude" || (about.folder ?? claudeFolder) === claudeFolder);
  const audiences = briefing.audiences.filter(hears);
  const said = audiences.flatMap(({ inRuleFiles }) => inRuleFiles);
  const prompts = audiences.flatMap((audience) => audience.prompts).sort((a, b) => byText(a.name, b.name)).map((
    { text },
  ) => text);
  return {
    agent,
    session: briefing.sessions[agent] ?? {},
    claudeFolder,
    prompts: [...new Set(prompts)].filter((text) => text !== "" && !said.includes(text)),
    vault: audiences.find(({ vault }) => vault)?.vault,
    checks: audiences.flatMap(({ checks }) => checks),
    hears,
  };
}
