import * as z from "zod/mini";
import { type Context, findOnPath } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { distinct } from "../base/lists.ts";
import { absolutePath } from "../base/paths.ts";
import { parseStored, versionOf } from "../core/stored/mod.ts";
import { strict, validate } from "../formats/validate.ts";
import type { Agent } from "./agent.ts";
import { amp } from "./declarations/amp.ts";
import { antigravity } from "./declarations/antigravity.ts";
import { claude } from "./declarations/claude.ts";
import { cline } from "./declarations/cline.ts";
import { codex } from "./declarations/codex.ts";
import { copilot } from "./declarations/copilot.ts";
import { cursor } from "./declarations/cursor.ts";
import { devin } from "./declarations/devin.ts";
import { dsh } from "./declarations/dsh.ts";
import { gemini } from "./declarations/gemini.ts";
import { kiro } from "./declarations/kiro.ts";
import { opencode } from "./declarations/opencode.ts";
import { pi } from "./declarations/pi.ts";
import { qwen } from "./declarations/qwen.ts";
import { warp } from "./declarations/warp.ts";
import { zed } from "./declarations/zed.ts";
// Building the schema takes 10 ms, and few users have an agents.json.
import defer * as declarations from "./schema.ts";

export const BUILT_IN_AGENTS: readonly Agent[] = [
  claude,
  codex,
  gemini,
  copilot,
  opencode,
  pi,
  qwen,
  cline,
  dsh,
  cursor,
  devin,
  amp,
  zed,
  warp,
  kiro,
  antigravity,
];

/** The built-in agents and those of the user's `agents.json`, where one of the same id replaces ours. */
export function loadAgents(disk: Disk, { kitbagHome }: Context, takenIds: readonly string[]): readonly Agent[] {
  const path = `${kitbagHome}/agents.json`;
  const text = disk.text(path);
  if (text === undefined) return BUILT_IN_AGENTS;
  const shape = `The file is {"version": ${versionOf("agents")}, "agents": [...]}.`;
  if (!/"version"\s*:/.test(text)) {
    throw new KitbagError(Exit.usage, "has no version", { path, line: 1, remedy: shape });
  }
  const schema = strict({
    agents: z.array(declarations.agentSchema.check(z.refine(({ id }) => !takenIds.includes(id), "that id is taken"))),
  });
  const { agents } = validate(schema, parseStored("agents", text, path), { path, text, exit: Exit.usage });
  // A replacement mostly moves a place, and the client behind it reads as before.
  const declared = agents.map((agent) => ({
    ...agent,
    quirks: { ...BUILT_IN_AGENTS.find(({ id }) => id === agent.id)?.quirks, ...agent.quirks },
  }));
  return distinct([...BUILT_IN_AGENTS, ...declared], (agent) => agent.id);
}

export function defaultFolder(agent: Agent, context: Context): string {
  return absolutePath(agent.home.default, context.home, context.home);
}

/** The agent's folder by today's environment. Only an install asks; a sync uses what was recorded. */
export function currentFolder(agent: Agent, context: Context): string {
  for (const { name, append = "", unless, os = context.os } of agent.home.variables ?? []) {
    const value = context.env[name];
    if (value && os === context.os && !(unless && context.env[unless])) {
      return absolutePath(value + append, context.home, context.cwd);
    }
  }
  return defaultFolder(agent, context);
}

export function isDetected(agent: Agent, disk: Disk, context: Context): boolean {
  return disk.typeOf(currentFolder(agent, context)) === "folder" ||
    (agent.command !== undefined && findOnPath(context, agent.command) !== undefined);
}

/** `add -o DIR`: a folder of rule files that no agent owns. */
export const OUTPUT_FOLDER: Agent = {
  id: "out",
  name: "The output folder",
  home: { default: "" },
  user: { rules: [{ folder: "{home}" }], skills: [] },
  project: { rules: [{ folder: "{home}" }], skills: [] },
};
