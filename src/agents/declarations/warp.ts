import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf, MCP_SERVERS } from "./shapes.ts";

export const warp: Agent = {
  id: "warp",
  name: "Warp",
  checked: { date: CHECKED_ON },
  command: "warp-terminal",
  home: { default: "~/.warp" },
  user: {
    rules: [{ file: "~/.agents/AGENTS.md" }],
    skills: ["~/.agents/skills", "{home}/skills", "~/.claude/skills"],
    mcp: { file: "{home}/.mcp.json", ...MCP_SERVERS },
  },
  project: {
    rules: firstOf(["WARP.md", "AGENTS.md"], "AGENTS.md"),
    skills: [".agents/skills", ".warp/skills", ".claude/skills"],
    mcp: { file: ".warp/.mcp.json", ...MCP_SERVERS },
  },
  quirks: {
    listsNamesakes: true,
    needsTrust: ["servers"],
    configPaths: ["keybindings.yaml", "launch_configurations", "tab_configs", "themes", "workflows"],
  },
  notes: ["A project's MCP servers are started by hand."],
};
