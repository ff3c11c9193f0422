import type { Agent } from "../agent.ts";
import { CHECKED_ON, groupedHook } from "./shapes.ts";

const SUBAGENTS = { format: "toml", named: true, bodyKey: "developer_instructions" } as const;
const OWN_FORM = "it is in a form of Codex's own";

export const codex: Agent = {
  id: "codex",
  name: "Codex",
  checked: { date: CHECKED_ON, version: "0.177.3" },
  command: "codex",
  home: { default: "~/.codex", variables: [{ name: "CODEX_HOME" }] },
  user: {
    rules: [{ file: "{home}/AGENTS.md", hiddenBy: ["{home}/AGENTS.override.md"] }, {
      file: "{home}/AGENTS.override.md",
      write: "never",
    }],
    skills: ["~/.agents/skills", "{home}/skills"],
    subagents: { folder: "{home}/agents", ...SUBAGENTS },
    settings: { file: "{home}/config.toml", format: "toml", selfSaved: ["model", "model_reasoning_effort"] },
    mcp: { file: "{home}/config.toml", format: "toml", key: ["mcp_servers"], shape: "codex" },
    hook: groupedHook("{home}/hooks.json", "json", 5),
  },
  project: {
    rules: [
      {
        file: "AGENTS.md",
        hiddenBy: ["AGENTS.override.md"],
        hiddenByEmpty: true,
        limit: 32_768,
        limitFrom: { file: "{home}/config.toml", format: "toml", key: ["project_doc_max_bytes"] },
      },
      { file: "AGENTS.override.md", write: "never", limit: 32_768 },
    ],
    skills: [".agents/skills", ".codex/skills"],
    subagents: { folder: ".codex/agents", ...SUBAGENTS },
    settings: { file: ".codex/config.toml", format: "toml" },
    mcp: { file: ".codex/config.toml", format: "toml", key: ["mcp_servers"], shape: "codex" },
    hook: groupedHook(".codex/hooks.json", "json", 5),
  },
  // 2% of a 272k window at 4 bytes a token, of which its four built-in skills take a part.
  skillList: { bytes: 21_760, builtIn: { described: 1722, named: 193 }, fitted: true },
  kitHooks: {
    events: [
      "SessionStart",
      "UserPromptSubmit",
      "PreToolUse",
      "PermissionRequest",
      "PostToolUse",
      "Stop",
      "SessionEnd",
    ],
    types: ["command"],
  },
  session: {
    channel: "hookSpecificOutput",
    banner: true,
    readsRulesFirst: true,
    approval: { user: "approve it under /hooks", project: "trust the project, then approve it under /hooks" },
  },
  quirks: {
    client: "codex",
    walksFrom: "root",
    needsSettings: true,
    skillDepth: 6,
    refuses: ["link", "bom", "no-description", "long-name"],
    listsNamesakes: true,
    descriptionLength: 1024,
    overflow: "trims-evenly",
    fallbackNames: ["project_doc_fallback_filenames"],
    sharedLimit: ["project_doc_max_bytes"],
    hooksOff: [[["features", "hooks"], false], [["features", "codex_hooks"], false]],
    hookFileKeys: ["hooks", "description"],
    imported: {
      instructions: "{home}/AGENTS.md",
      leftOut: { "{home}/agents": OWN_FORM, "{home}/prompts": OWN_FORM, "{home}/hooks.json": OWN_FORM },
    },
  },
};
