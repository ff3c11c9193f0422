import type { Agent, HookPlace } from "../agent.ts";
import { CHECKED_ON, MCP_SERVERS } from "./shapes.ts";

const hook = (file: string): HookPlace => ({
  file,
  format: "json",
  key: ["hooks", "sessionStart"],
  with: { timeout: 5 },
  root: { version: 1 },
});

export const cursor: Agent = {
  id: "cursor",
  name: "Cursor",
  checked: { date: CHECKED_ON },
  command: "cursor",
  home: { default: "~/.cursor" },
  user: {
    rules: [],
    skills: ["~/.agents/skills", "{home}/skills", "~/.claude/skills", "~/.codex/skills"],
    subagents: { folder: "{home}/agents", format: "markdown", named: true },
    commands: { folder: "{home}/commands", format: "plain" },
    settings: { file: "{home}/cli-config.json", format: "json", selfSaved: ["model"] },
    mcp: { file: "{home}/mcp.json", ...MCP_SERVERS, variable: "${env:NAME}" },
    hook: hook("{home}/hooks.json"),
  },
  project: {
    rules: [
      { folder: ".cursor/rules", suffix: ".mdc", scoping: "cursor" },
      { file: "AGENTS.md", write: "never" },
      { file: "CLAUDE.md", write: "never" },
    ],
    skills: [".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills"],
    subagents: { folder: ".cursor/agents", format: "markdown", named: true },
    commands: { folder: ".cursor/commands", format: "plain" },
    mcp: { file: ".cursor/mcp.json", ...MCP_SERVERS, variable: "${env:NAME}" },
    hook: hook(".cursor/hooks.json"),
  },
  session: {
    channel: "additional_context",
    readsRulesFirst: true,
    alsoRuns: { hooksOf: "claude", variable: "CURSOR_VERSION" },
  },
  quirks: {
    ownPlugins: [{ folder: "plugins/local", manifest: ".cursor-plugin/plugin.json" }],
    statePaths: [
      "ai-tracking",
      "argv.json",
      "browser-logs",
      "chats",
      "extensions",
      "ide_state.json",
      "plans",
      "plugins",
      "projects",
      "prompt_history.json",
      "skills-cursor",
      "snapshots",
      "worktrees",
    ],
    stateKeys: [["authInfo"], ["privacyCache"], ["serverConfigCache"], ["statsigBootstrap"]],
    configPaths: ["agents", "commands", "hooks", "rules", "sandbox.json"],
  },
  notes: ["User-level rules live in its settings, not in a file."],
};
