import type { Agent, HookPlace } from "../agent.ts";
import { CHECKED_ON, MCP_SERVERS } from "./shapes.ts";

// Cascade has no start event, and no timeout to set. The sync's own debounce keeps a hook on every prompt cheap.
const hook = (file: string): HookPlace => ({ file, format: "json", key: ["hooks", "pre_user_prompt"] });

export const windsurf: Agent = {
  id: "windsurf",
  name: "Windsurf",
  checked: { date: CHECKED_ON },
  command: "windsurf",
  home: { default: "~/.codeium/windsurf" },
  user: {
    rules: [{ file: "{home}/memories/global_rules.md", limit: 6000 }],
    skills: ["~/.agents/skills", "{home}/skills", "~/.config/devin/skills"],
    mcp: { file: "~/.config/devin/mcp_config.json", ...MCP_SERVERS },
    hook: hook("{home}/hooks.json"),
  },
  project: {
    rules: [
      { folder: ".devin/rules", scoping: "windsurf", limit: 12_000 },
      { folder: ".windsurf/rules", write: "never", limit: 12_000 },
      { file: "AGENTS.md", write: "never" },
    ],
    skills: [".agents/skills", ".devin/skills", ".windsurf/skills"],
    hook: hook(".devin/hooks.json"),
  },
  quirks: {
    limitUnit: "characters",
    statePaths: [
      "brain",
      "cascade",
      "code_tracker",
      "context_state",
      "database",
      "implicit",
      "installation_id",
      "memories",
      "recipes",
      "*.pb",
    ],
    configPaths: ["global_workflows", "hooks"],
  },
  notes: ["User-level rules go to Cascade. The Devin agent reads ~/.config/devin/AGENTS.md instead."],
};
