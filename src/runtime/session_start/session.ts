import type { Agent } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { absolutePath, byText } from "../../base/paths.ts";
import type { Briefing, InstallBriefing } from "./briefing.ts";

/** A session that is starting, with what the user and project scopes give its agent together. */
export interface Session {
  agent: string;
  /** How its hook can speak to it. */
  traits: NonNullable<Agent["session"]>;
  /** Claude's folder for this session. */
  claudeFolder: string;
  prompts: string[];
  vault?: string;
  checks: string[];
  /** Whether an install or its news is for this session's agent and folder. */
  includes(about: Pick<InstallBriefing, "agent" | "folder">): boolean;
}

export function sessionOf(briefing: Briefing, agent: string, context: Context, disk: Disk): Session {
  const claudeFolder = disk.real(absolutePath(context.env.CLAUDE_CONFIG_DIR || "~/.claude", context.home, context.cwd));
  const codexFolder = disk.real(absolutePath(context.env.CODEX_HOME || "~/.codex", context.home, context.cwd));
  // These have several folders at once, and the session's own is the one that counts.
  const own = {
    claude: claudeFolder,
    codex: briefing.installs.some(({ folder }) => folder === codexFolder) && codexFolder,
  }[agent];
  const includes: Session["includes"] = (about) => about.agent === agent && (!own || (about.folder ?? own) === own);
  const installs = briefing.installs.filter(includes);
  const inRuleFiles = installs.flatMap(({ inRuleFiles }) => inRuleFiles);
  const prompts = installs.flatMap(({ prompts }) => prompts).sort((a, b) => byText(a.name, b.name))
    .map(({ text }) => text);
  return {
    agent,
    traits: briefing.sessions[agent] ?? {},
    claudeFolder,
    prompts: [...new Set(prompts)].filter((text) => text !== "" && !inRuleFiles.includes(text)),
    vault: installs.find(({ vault }) => vault)?.vault,
    checks: installs.flatMap(({ checks }) => checks),
    includes,
  };
}
