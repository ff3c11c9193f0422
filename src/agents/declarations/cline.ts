import type { Agent } from "../agent.ts";
import { CHECKED_ON, MCP_SERVERS } from "./shapes.ts";

// Cline has no timeout to set, so the hook keeps to its own.
const SCRIPT = `#!/bin/sh
# Written by kitbag.
{{command}} >/dev/null
echo '{"cancel": false}'
`;

const SUBAGENTS = { format: "markdown", named: true, suffix: ".yaml" } as const;
// It fills in nothing, and adds what was typed after the text.
const COMMANDS = { format: "markdown", arguments: "[the input at the end]" } as const;

export const cline: Agent = {
  id: "cline",
  name: "Cline",
  checked: { date: CHECKED_ON, version: "3.0.76" },
  command: "cline",
  home: { default: "~/.cline", variables: [{ name: "CLINE_DIR" }] },
  user: {
    rules: [
      { folder: "{home}/rules" },
      { folder: "~/Documents/Cline/Rules", write: "never" },
      { folder: "~/Cline/Rules", write: "never" },
      { file: "~/.agents/AGENTS.md", write: "never" },
    ],
    skills: ["~/.agents/skills", "{home}/skills"],
    subagents: { folder: "{home}/agents", ...SUBAGENTS },
    commands: { folder: "{home}/workflows", ...COMMANDS },
    mcp: {
      file: "{home}/data/settings/cline_mcp_settings.json",
      ...MCP_SERVERS,
      http: { type: "streamableHttp", sse: { type: "sse" } },
    },
    hook: { file: "{home}/hooks/TaskStart", template: SCRIPT, executable: true },
  },
  project: {
    // A user's rule file hides a project's of the same name.
    rules: [
      { folder: ".clinerules", prefix: "kitbag-project-" },
      { folder: ".cline/rules", prefix: "kitbag-project-" },
      { file: "AGENTS.md", write: "never" },
    ],
    skills: [".agents/skills", ".cline/skills", ".clinerules/skills", ".claude/skills"],
    subagents: { folder: ".cline/agents", ...SUBAGENTS },
    commands: { folder: ".cline/workflows", ...COMMANDS },
    hook: { file: ".cline/hooks/TaskStart", template: SCRIPT, executable: true },
  },
  quirks: {
    keysRulesByName: true,
    refuses: ["loose-yaml"],
    descriptionLength: 0,
    statePaths: ["data", "cron", "worktrees"],
    configPaths: ["agents", "hooks", "plugins", "workflows"],
  },
  notes: [
    "Its CLI was tested, and its editor extension was not.",
    "It does not wait for its hook, so a changed rule arrives in the next session.",
  ],
};
