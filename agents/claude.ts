import type { Agent } from "./agent.ts";

export const claude: Agent = {
  id: "claude",
  aliases: ["claude-code"],
  name: "Claude Code",
  checked: { date: "2026-12-25", version: "2.1.358" },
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
  },
};
