import type { Agent, McpPlace } from "./agent.ts";

/** The shape of `.mcp.json`, which other agents read too. */
export const MCP_JSON: Omit<McpPlace, "file"> = {
  format: "json",
  key: ["mcpServers"],
  variable: "${NAME}",
  defaults: true,
  http: { type: "http", sse: { type: "sse" } },
};

export const claude: Agent = {
  id: "claude",
  aliases: ["claude-code"],
  name: "Claude Code",
  checked: { date: "2026-12-25", version: "2.1.358" },
  command: "claude",
  home: {
    default: "~/.claude",
    // Inside a launched profile CLAUDE_CONFIG_DIR is the launcher's, which keeps the user's own under the second name.
    variables: [{ name: "CLAUDE_CONFIG_DIR", unless: "CLAUDE_PROFILE" }, { name: "KITBAG_CLAUDE_CONFIG_DIR" }],
  },
  user: {
    rules: [{ folder: "{home}/rules", scoping: "paths" }, { file: "{home}/CLAUDE.md", write: "never", imports: true }],
    skills: ["{home}/skills"],
    subagents: { folder: "{home}/agents", format: "claude" },
    commands: { folder: "{home}/commands", format: "claude" },
    mcp: { file: "{home}/.claude.json", defaultFile: "~/.claude.json", ...MCP_JSON },
  },
  project: {
    rules: [
      { folder: ".claude/rules", scoping: "paths" },
      { file: "CLAUDE.md", write: "never", imports: true },
      { file: ".claude/CLAUDE.md", write: "never", imports: true },
      {
        file: "AGENTS.md",
        write: "never",
        hiddenBy: ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
        hiddenByEmpty: true,
        hiddenFromAbove: true,
      },
    ],
    skills: [".claude/skills"],
    subagents: { folder: ".claude/agents", format: "claude" },
    commands: { folder: ".claude/commands", format: "claude" },
    mcp: { file: ".mcp.json", ...MCP_JSON },
  },
};
