import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf, RUN_HOOK } from "./shapes.ts";

const PLUGIN = `${RUN_HOOK}
export default function (amp) {
  amp.on("session.start", () => void runHook("startup"));
}
`;
const MCP = { format: "jsonc" as const, key: ["amp.mcpServers"] };

export const amp: Agent = {
  id: "amp",
  name: "Amp",
  checked: { date: CHECKED_ON },
  command: "amp",
  home: { default: "~/.config/amp" },
  user: {
    rules: [{ file: "{home}/AGENTS.md", imports: true }],
    skills: ["~/.agents/skills", "~/.config/agents/skills", "~/.claude/skills"],
    settings: { file: "{home}/settings.json", format: "jsonc" },
    mcp: { file: "{home}/settings.json", ...MCP },
    hook: { file: "{home}/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  project: {
    rules: firstOf(["AGENTS.md", "AGENT.md", "CLAUDE.md"], "AGENTS.md"),
    skills: [".agents/skills", ".claude/skills"],
    settings: { file: ".amp/settings.json", format: "jsonc" },
    mcp: { file: ".amp/settings.json", ...MCP },
    hook: { file: ".amp/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  quirks: {
    refuses: ["other-name"],
    needsTrust: ["servers"],
    configPaths: ["checks", "commands", "plugins", "tools"],
  },
  notes: ["A project's MCP servers need your approval."],
};
