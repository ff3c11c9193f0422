import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf, MCP_SERVERS } from "./shapes.ts";

const MCP = { ...MCP_SERVERS, variable: "${NAME}", unset: "fails-file" } as const;
const OTHERS = ["claude", "codex", "cursor", "gemini", "copilot", "factory", "github", "opencode", "kiro"];

export const warp: Agent = {
  id: "warp",
  name: "Warp",
  checked: { date: CHECKED_ON },
  command: "warp-terminal",
  home: { default: "~/.warp" },
  user: {
    rules: [{ file: "~/.agents/AGENTS.md" }],
    skills: ["~/.agents/skills", "{home}/skills", ...OTHERS.map((name) => `~/.${name}/skills`)],
    mcp: { file: "{home}/.mcp.json", ...MCP },
  },
  project: {
    rules: firstOf(["WARP.md", "AGENTS.md"], "AGENTS.md"),
    skills: [".agents/skills", ".warp/skills", ...OTHERS.map((name) => `.${name}/skills`)],
    mcp: { file: ".warp/.mcp.json", ...MCP },
  },
  quirks: {
    listsNamesakes: true,
    mergesEqualSkills: true,
    needsTrust: ["servers"],
    configPaths: ["keybindings.yaml", "launch_configurations", "tab_configs", "themes", "workflows"],
  },
  notes: ["A project's MCP servers are started by hand."],
};
