import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf } from "./shapes.ts";

const MCP = { format: "jsonc" as const, key: ["context_servers"] };
const RULE_FILES = [
  ".rules",
  ".cursorrules",
  ".windsurfrules",
  ".clinerules",
  ".github/copilot-instructions.md",
  "AGENT.md",
  "AGENTS.md",
  "CLAUDE.md",
  "GEMINI.md",
];

export const zed: Agent = {
  id: "zed",
  name: "Zed",
  checked: { date: CHECKED_ON },
  command: "zed",
  home: { default: "~/.config/zed", variables: [{ name: "XDG_CONFIG_HOME", append: "/zed", os: "linux" }] },
  user: {
    rules: [{ file: "{home}/AGENTS.md" }],
    skills: ["~/.agents/skills"],
    settings: { file: "{home}/settings.json", format: "jsonc" },
    mcp: { file: "{home}/settings.json", ...MCP },
  },
  project: {
    rules: firstOf(RULE_FILES, "AGENTS.md"),
    skills: [".agents/skills"],
    settings: { file: ".zed/settings.json", format: "jsonc" },
    mcp: { file: ".zed/settings.json", ...MCP },
  },
  skillList: { bytes: 50_000 },
  quirks: {
    refuses: ["other-name", "odd-name"],
    overflow: "drops",
    needsTrust: ["skills"],
    statePaths: ["conversations", "embeddings", "prompts"],
    configPaths: ["debug.json", "keymap.json", "snippets", "tasks.json", "themes"],
  },
};
