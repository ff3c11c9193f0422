import type { Disk } from "../core/disk.ts";
import { absolutePath, type Context, findOnPath } from "../kit/context.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";

export const BUILT_IN_AGENTS: readonly Agent[] = [claude, codex];

export function defaultFolder(agent: Agent, context: Context): string {
  return absolutePath(agent.home.default, context.home, context.home);
}

/** The agent's folder by today's environment. Only an install asks; a sync uses what was recorded. */
export function currentFolder(agent: Agent, context: Context): string {
  for (const { name, append = "", unless } of agent.home.variables ?? []) {
    const value = context.env[name];
    if (value && !(unless && context.env[unless])) return absolutePath(value + append, context.home, context.cwd);
  }
  return defaultFolder(agent, context);
}

export function isDetected(agent: Agent, disk: Disk, context: Context): boolean {
  return disk.typeOf(currentFolder(agent, context)) === "folder" ||
    (agent.command !== undefined && findOnPath(context, agent.command) !== undefined);
}
