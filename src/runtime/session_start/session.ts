import type { Agent } from "../../agents/agent.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { absolutePath, byText, shellQuote } from "../../base/paths.ts";
import { FORCED } from "../../kit/names.ts";
import type { Briefing, InstallBriefing } from "./briefing.ts";
// Most kits bind no folder.
import defer * as folders from "../../kit/folders.ts";

/** A session that is starting, with what the user and project scopes give its agent together. */
export interface Session {
  agent: string;
  /** How its hook can speak to it. */
  traits: NonNullable<Agent["session"]>;
  /** Claude's folder for this session. */
  claudeFolder: string;
  prompts: string[];
  /** Its own folder, for an agent that the launcher starts. */
  folder?: string;
  vault?: string;
  checks: string[];
  personal?: InstallBriefing["personal"];
  untracked?: string;
  /** Whether an install or its news is for this session's agent and folder. */
  includes(about: Pick<InstallBriefing, "agent" | "folder">): boolean;
}

export function sessionOf(briefing: Briefing, agent: string, context: Context, disk: Disk): Session {
  const claudeFolder = disk.real(absolutePath(context.env.CLAUDE_CONFIG_DIR || "~/.claude", context.home, context.cwd));
  const codexFolder = disk.real(absolutePath(context.env.CODEX_HOME || "~/.codex", context.home, context.cwd));
  // These have several folders at once, and the session's own is the one that counts.
  const folder = { claude: claudeFolder, codex: codexFolder }[agent];
  // A Codex that was installed in one folder alone gets that install, wherever its variable leads now.
  const own = (agent === "claude" || briefing.installs.some((install) => install.folder === folder)) && folder;
  const includes: Session["includes"] = (about) => about.agent === agent && (!own || (about.folder ?? own) === own);
  const installs = briefing.installs.filter(includes);
  const inRuleFiles = installs.flatMap(({ inRuleFiles }) => inRuleFiles);
  const prompts = installs.flatMap(({ prompts }) => prompts).sort((a, b) => byText(a.name, b.name))
    .map(({ text }) => text);
  const isRunByAnother = Object.values(briefing.sessions).some((other) =>
    other?.alsoRuns?.hooksOf === agent && context.env[other.alsoRuns.variable]
  );
  return {
    agent,
    traits: !isRunByAnother && briefing.sessions[agent] || {},
    claudeFolder,
    folder,
    prompts: [...new Set(prompts)].filter((text) => text !== "" && !inRuleFiles.includes(text)),
    vault: installs.find(({ vault }) => vault)?.vault,
    checks: installs.flatMap(({ checks }) => checks),
    // What one account has learned reaches no other, so here only the very folder counts.
    personal: installs.find((install) => install.personal && (folder ?? install.folder) === install.folder)?.personal,
    untracked: briefing.untracked,
    includes,
  };
}

/** Says so if the working folder is bound to another profile than the session's. */
export function wrongProfile(
  { bindings = [] }: Briefing,
  { agent, folder }: Session,
  { env, cwd }: Context,
  disk: Disk,
): string | undefined {
  if (folder === undefined || env[FORCED] || bindings.length === 0) return undefined;
  const here = folders.bindingsAt(disk, bindings, cwd);
  if (!here[0] || here.some(({ homes }) => (homes[agent] ?? folder) === folder)) return undefined;
  return `kitbag: WRONG PROFILE. This folder is bound to "${here[0].profile}", but this session uses ${folder}. ` +
    `Quit before you send anything, and run \`${agent}-profile ${shellQuote(here[0].profile)}\`.`;
}
