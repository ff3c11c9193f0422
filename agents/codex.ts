import type { Agent } from "./agent.ts";

export const codex: Agent = {
  id: "codex",
  name: "Codex",
  checked: { date: "2026-12-25", version: "0.177.3" },
  command: "codex",
  home: { default: "~/.codex", variables: [{ name: "CODEX_HOME" }] },
  user: {
    rules: [{ file: "{home}/AGENTS.md", hiddenBy: ["{home}/AGENTS.override.md"] }],
    skills: ["~/.agents/skills", "{home}/skills"],
    mcp: { file: "{home}/config.toml", format: "toml", key: ["mcp_servers"], shape: "codex" },
  },
  project: {
    rules: [{ file: "AGENTS.md", hiddenBy: ["AGENTS.override.md"], hiddenByEmpty: true, limit: 32_768 }],
    skills: [".agents/skills", ".codex/skills"],
    mcp: { file: ".codex/config.toml", format: "toml", key: ["mcp_servers"], shape: "codex" },
  },
  // 2% of a 272k window at 4 bytes a token, of which its four built-in skills take a part.
  skillList: { bytes: 21_760, builtIn: { described: 1722, named: 193 } },
};
