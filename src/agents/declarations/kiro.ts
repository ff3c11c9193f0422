import type { Agent } from "../agent.ts";
import { CHECKED_ON, MCP_SERVERS } from "./shapes.ts";

const MCP = { ...MCP_SERVERS, variable: "${NAME}" };

export const kiro: Agent = {
  id: "kiro",
  aliases: ["kiro-cli"],
  name: "Kiro",
  checked: { date: CHECKED_ON },
  command: "kiro-cli",
  home: { default: "~/.kiro" },
  user: {
    rules: [{ folder: "{home}/steering" }],
    skills: ["{home}/skills"],
    mcp: { file: "{home}/settings/mcp.json", ...MCP },
  },
  project: {
    rules: [{ folder: ".kiro/steering" }, { file: "AGENTS.md", write: "never" }],
    skills: [".kiro/skills"],
    mcp: { file: ".kiro/settings/mcp.json", ...MCP },
  },
  quirks: {
    refuses: ["no-name", "no-description", "other-name", "odd-name", "long-name", "long-description"],
    statePaths: ["argv.json", "extensions", "powers"],
    configPaths: ["agents", "hooks", "steering"],
  },
  notes: ["A custom agent of its own gets rules and skills only if its `resources` name them."],
};
