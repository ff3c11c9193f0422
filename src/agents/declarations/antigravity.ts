import type { Agent } from "../agent.ts";
import { CHECKED_ON, MCP_SERVERS } from "./shapes.ts";

const MCP = { ...MCP_SERVERS, http: { url: "serverUrl" } };

export const antigravity: Agent = {
  id: "antigravity",
  aliases: ["antigravity-cli"],
  name: "Antigravity CLI",
  checked: { date: CHECKED_ON },
  command: "agy",
  home: { default: "~/.gemini/antigravity-cli" },
  user: {
    rules: [{ file: "~/.gemini/GEMINI.md" }],
    skills: ["{home}/skills"],
    mcp: { file: "~/.gemini/config/mcp_config.json", ...MCP },
  },
  project: {
    rules: [{ file: "AGENTS.md" }, { file: "GEMINI.md", write: "if-present" }],
    skills: [".agents/skills"],
    mcp: { file: ".agents/mcp_config.json", ...MCP },
  },
  quirks: { statePaths: ["brain", "builtin", "conversations", "implicit", "installation_id", "knowledge", "*token*"] },
  notes: ["Its user-level rules are Gemini CLI's file. Its editor is not declared."],
};
