import type { Agent } from "../agent.ts";
import { CHECKED_ON, groupedHook, MCP_SERVERS } from "./shapes.ts";

const MCP = { ...MCP_SERVERS, variable: "${env:NAME}" };
const SUBAGENTS = { format: "markdown", named: true } as const;
const ALSO_READ = ["AGENTS.md", "AGENT.md", "CLAUDE.md", ".windsurfrules"];

/** The agent of Devin's CLI and desktop app, which replaced Windsurf's Cascade. */
export const devin: Agent = {
  id: "devin",
  aliases: ["windsurf"],
  name: "Devin",
  checked: { date: CHECKED_ON },
  command: "devin",
  home: { default: "~/.config/devin" },
  user: {
    rules: [{ file: "{home}/AGENTS.md" }, { file: "~/.claude/CLAUDE.md", write: "never" }],
    skills: ["~/.agents/skills", "{home}/skills", "~/.codeium/windsurf/skills"],
    subagents: { folder: "{home}/agents", ...SUBAGENTS },
    settings: { file: "{home}/config.json", format: "jsonc" },
    mcp: { file: "{home}/mcp_config.json", ...MCP },
    hook: groupedHook("{home}/config.json", "jsonc", 5),
  },
  project: {
    rules: [
      { folder: ".devin/rules", scoping: "windsurf", limit: 12_000 },
      { folder: ".windsurf/rules", scoping: "windsurf", write: "never", limit: 12_000 },
      { folder: ".cursor/rules", suffix: ".mdc", scoping: "cursor", write: "never" },
      ...ALSO_READ.map((file) => ({ file, write: "never" as const })),
      { file: "AGENTS.local.md", personal: true, write: "never" },
    ],
    skills: [".agents/skills", ".devin/skills", ".windsurf/skills", ".claude/skills"],
    subagents: { folder: ".devin/agents", ...SUBAGENTS },
    settings: { file: ".devin/config.json", format: "jsonc" },
    mcp: { file: ".devin/mcp_config.json", ...MCP },
    hook: { ...groupedHook(".devin/hooks.v1.json", "json", 5), key: ["SessionStart"] },
  },
  session: { alsoRuns: { hooksOf: "claude", variable: "DEVIN_PROJECT_DIR" } },
  quirks: { limitUnit: "characters", statePaths: ["credentials.*"], configPaths: ["agents", "hooks"] },
  notes: ["Nothing is written for Cascade, the agent of older Windsurf releases."],
};
