import type { Agent } from "../agent.ts";
import { CHECKED_ON, groupedHook, MCP_JSON } from "./shapes.ts";

/** Claude saves these by itself, on `/model` and `/effort`. */
const SELF_SAVED = ["model", "modelSettings", "effortLevel"];

export const claude: Agent = {
  id: "claude",
  aliases: ["claude-code"],
  name: "Claude Code",
  checked: { date: CHECKED_ON, version: "2.1.358" },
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
    outputStyles: { folder: "{home}/output-styles", format: "claude" },
    settings: { file: "{home}/settings.json", format: "json", selfSaved: SELF_SAVED },
    mcp: { file: "{home}/.claude.json", defaultFile: "~/.claude.json", ...MCP_JSON },
    hook: groupedHook("{home}/settings.json", "json", 5),
  },
  project: {
    rules: [
      { folder: ".claude/rules", scoping: "paths" },
      ...["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"].map((file) => ({
        file,
        write: "never" as const,
        imports: true,
      })),
      ...["AGENTS.md", ".claude/AGENTS.md"].map((file) => ({
        file,
        write: "never" as const,
        imports: true,
        hiddenBy: ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"],
        hiddenByEmpty: true,
        hiddenFromAbove: true,
      })),
    ],
    skills: [".claude/skills"],
    subagents: { folder: ".claude/agents", format: "claude" },
    commands: { folder: ".claude/commands", format: "claude" },
    outputStyles: { folder: ".claude/output-styles", format: "claude" },
    settings: { file: ".claude/settings.json", format: "json", selfSaved: SELF_SAVED },
    mcp: { file: ".mcp.json", ...MCP_JSON },
    hook: groupedHook(".claude/settings.json", "json", 5),
  },
  // On a model with a 1M window. One with 200k has about 8,000.
  skillList: { bytes: 30_000, builtIn: { described: 6450, named: 6450 } },
  kitHooks: {},
  session: { channel: "hookSpecificOutput", banner: true },
  quirks: {
    client: "claude",
    claudeExtensions: true,
    walksFrom: "top",
    stripsComments: true,
    importsInFolders: true,
    confines: "project",
    hidesManualSkills: true,
    namesByFolder: true,
    descriptionLength: 1536,
    readsHidden: [["pluginConfigs", "agents-md@builtin", "options", "instructionFiles"], "claude-md-and-agents-md"],
    hooksOff: [[["disableAllHooks"], true]],
    refusedServers: ["disabledMcpjsonServers"],
    skillListVariable: "SLASH_COMMAND_TOOL_CHAR_BUDGET",
    imported: {
      instructions: "{home}/CLAUDE.md",
      leftOut: { "{home}/keybindings.json": "`kitbag import PATH` adds it as a dotfile" },
    },
  },
};
