import type { Agent } from "../agent.ts";
import { CHECKED_ON, MCP_JSON, plainHooks } from "./shapes.ts";

const INSTRUCTIONS = { suffix: ".instructions.md", scoping: "applyTo" } as const;
const SUBAGENTS = { format: "markdown", named: true, suffix: ".agent.md" } as const;
const HOOK = `{
  "version": 1,
  "hooks": { "sessionStart": [{ "type": "command", "bash": {{json}}, "timeoutSec": 5 }] }
}
`;

const EDITOR_NOTE = "Its editor extension runs no hook of ours, so there it does not sync at session start.";

export const copilot: Agent = {
  id: "copilot",
  aliases: ["github-copilot"],
  name: "Copilot CLI",
  checked: { date: CHECKED_ON, version: "1.0.102" },
  command: "copilot",
  home: { default: "~/.copilot", variables: [{ name: "COPILOT_HOME" }] },
  user: {
    rules: [{ folder: "{home}/instructions", ...INSTRUCTIONS }, {
      file: "{home}/copilot-instructions.md",
      write: "never",
      imports: true,
    }],
    skills: ["~/.agents/skills", "{home}/skills"],
    skillsWhenMoved: ["{home}/skills"],
    subagents: { folder: "{home}/agents", ...SUBAGENTS },
    settings: { file: "{home}/settings.json", format: "jsonc", selfSaved: ["model"] },
    mcp: { file: "{home}/mcp-config.json", ...MCP_JSON },
    hook: { file: "{home}/hooks/kitbag-session-start.json", template: HOOK },
  },
  project: {
    rules: [
      { folder: ".github/instructions", ...INSTRUCTIONS },
      { file: ".github/copilot-instructions.md", write: "never", imports: true },
      ...["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map((file) => ({
        file,
        write: "never" as const,
        imports: file === "CLAUDE.md",
      })),
      { folder: ".claude/rules", write: "never" },
    ],
    skills: [".agents/skills", ".github/skills", ".claude/skills"],
    subagents: { folder: ".github/agents", ...SUBAGENTS },
    mcp: { file: ".mcp.json", ...MCP_JSON },
    hook: { file: ".github/hooks/kitbag-session-start.json", template: HOOK },
  },
  skillList: { bytes: 15_000 },
  kitHooks: {
    ...plainHooks("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    file: "{home}/hooks/kitbag-hooks.json",
  },
  session: { channel: "additionalContext", readsRulesFirst: true, approval: { project: "trust the folder" } },
  quirks: {
    client: "copilot",
    mergesCopies: true,
    skillDepth: 6,
    refuses: ["loose-yaml", "long-description"],
    hidesManualSkills: true,
    needsTrust: ["servers"],
    statePaths: [
      "config.json",
      "command-history-state*",
      "session-state",
      "history-session-state",
      "session-store*",
      "ide",
      "installed-plugins",
      "plugin-data",
      "marketplace-cache",
      "mcp-oauth-config",
      "mcp-secrets*",
      "permissions-config.json",
      "pkg",
      "restart",
    ],
    stateKeys: [["trustedFolders"], ["trusted_folders"], ["loggedInUsers"], ["lastLoggedInUser"], ["firstLaunchAt"], [
      "installedPlugins",
    ]],
    configPaths: ["agents", "extensions", "hooks", "instructions", "lsp-config.json"],
  },
  tierNote: EDITOR_NOTE,
  notes: [EDITOR_NOTE],
};
