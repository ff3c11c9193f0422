import type { PersonalContext } from "../../../installers/tracked/context.ts";
import type { Agent } from "../../agents/agent.ts";
import type { Binding } from "../../kit/folders.ts";

/** What the hook needs to know of one `AgentInstall`, as plain data. */
export interface InstallBriefing {
  agent: string;
  /** The real path of the agent's folder. None in a project, whose install every folder of the agent gets. */
  folder?: string;
  /** In file-name order, and without those that it has in a rule file. */
  prompts: { name: string; text: string }[];
  /** The prompts that its rule files hold, which the other scope must not repeat. */
  inRuleFiles: string[];
  vault?: string;
  checks: string[];
  /** In a tracked clone. */
  personal?: PersonalContext;
}

/** All that a session start takes from the kit and the last sync. It is plain data, so that it can be remembered. */
export interface Briefing {
  sessions: Record<string, Agent["session"]>;
  installs: InstallBriefing[];
  /** Each with the real path of its profile's folder, by agent. */
  bindings?: (Binding & { homes: Record<string, string> })[];
  /** Hand edits, stale or refused sources, and changes that wait, each with its remedy. */
  drift: string[];
  /** The key of this repository, if the kit tracks it and this clone has not opted in. */
  untracked?: string;
  /** When a fetch is next due. */
  dueAt: number;
}

/** What this start's own sync changed for one agent. */
export interface News {
  agent: string;
  folder?: string;
  rules: string[];
  /** The lines that it loaded, and that are now in none of its rules. */
  withdrawn: string[];
  /** The changed files that it can read again. */
  ruleFiles: string[];
  skills: boolean;
}
