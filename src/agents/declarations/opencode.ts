import type { Agent } from "../agent.ts";
import { CHECKED_ON, RUN_HOOK } from "./shapes.ts";

// Version 1 calls `server` and version 2 `setup`. Both read the rules afterwards, so the call must be synchronous.
const PLUGIN = `${RUN_HOOK}
export default {
  id: "kitbag",
  async server() {
    runHook("startup");
    return {};
  },
  setup() {
    runHook("startup");
  },
};
`;

const config = (folder: string) => ({
  file: [`${folder}opencode.json`, `${folder}opencode.jsonc`],
  format: "jsonc" as const,
});
const MCP = { key: ["mcp"], shape: "opencode" as const, variable: "{env:NAME}", http: { type: "remote" } };
const SUBAGENTS = { format: "markdown", with: { mode: "subagent" } } as const;

export const opencode: Agent = {
  id: "opencode",
  name: "OpenCode",
  checked: { date: CHECKED_ON, version: "1.19.5 and 2.2.5" },
  command: "opencode",
  home: {
    default: "~/.config/opencode",
    variables: [{ name: "OPENCODE_CONFIG_DIR" }, { name: "XDG_CONFIG_HOME", append: "/opencode" }],
  },
  user: {
    rules: [
      { file: "{home}/AGENTS.md" },
      { folder: "{home}/rules", listedIn: { ...config("{home}/"), key: ["instructions"] } },
      {
        file: "~/.claude/CLAUDE.md",
        write: "never",
        legacy: true,
        hiddenBy: ["{home}/AGENTS.md"],
        hiddenByEmpty: true,
      },
    ],
    skills: ["~/.agents/skills", "{home}/skills", "~/.claude/skills"],
    subagents: { folder: "{home}/agents", ...SUBAGENTS },
    commands: { folder: "{home}/commands", format: "markdown", shell: "!`COMMAND`" },
    settings: config("{home}/"),
    mcp: { ...config("{home}/"), ...MCP },
    hook: { file: "{home}/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  project: {
    rules: [
      { file: "AGENTS.md" },
      { folder: ".opencode/rules", listedIn: { ...config(""), key: ["instructions"] } },
      { file: "CLAUDE.md", write: "never", legacy: true, hiddenBy: ["AGENTS.md"], hiddenByEmpty: true },
    ],
    skills: [".agents/skills", ".opencode/skills", ".claude/skills"],
    subagents: { folder: ".opencode/agents", ...SUBAGENTS },
    commands: { folder: ".opencode/commands", format: "markdown", shell: "!`COMMAND`" },
    settings: config(""),
    mcp: { ...config(""), ...MCP },
    hook: { file: ".opencode/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  quirks: {
    needsSettings: true,
    skillDepth: 6,
    refuses: ["no-name"],
    statePaths: [".gitignore", "bun.lock*", "package-lock.json", "service*.json"],
    configPaths: [
      "agent",
      "agents",
      "command",
      "commands",
      "mode",
      "modes",
      "plugin",
      "plugins",
      "themes",
      "tool",
      "tools",
      "tui.json",
      "tui.jsonc",
      "cli.json",
    ],
  },
  notes: ["Version 2 runs as a service, so its plugin syncs when that starts, not at every session."],
};
