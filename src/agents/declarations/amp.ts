import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf, RUN_HOOK } from "./shapes.ts";

const PLUGIN = `${RUN_HOOK}
export default function (amp) {
  amp.on("session.start", () => void runHook("startup"));
}
`;
const MCP = { key: ["amp.mcpServers"], variable: "${NAME}" };
const settings = (folder: string) => ({
  file: [`${folder}/settings.json`, `${folder}/settings.jsonc`],
  format: "jsonc" as const,
});

export const amp: Agent = {
  id: "amp",
  name: "Amp",
  checked: { date: CHECKED_ON },
  command: "amp",
  home: { default: "~/.config/amp", variables: [{ name: "XDG_CONFIG_HOME", append: "/amp" }] },
  user: {
    rules: [{ file: "{home}/AGENTS.md", imports: true }],
    skills: ["~/.agents/skills", "~/.config/agents/skills", "{home}/skills", "~/.claude/skills"],
    settings: settings("{home}"),
    mcp: { ...settings("{home}"), ...MCP },
    hook: { file: "{home}/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  project: {
    rules: firstOf(["AGENTS.md", "AGENT.md", "CLAUDE.md"], "AGENTS.md"),
    skills: [".agents/skills", ".claude/skills"],
    settings: settings(".amp"),
    mcp: { ...settings(".amp"), ...MCP },
    hook: { file: ".amp/plugins/kitbag-session-start.ts", template: PLUGIN },
  },
  quirks: {
    readsOneSettingsFile: true,
    refuses: ["other-name", "odd-name"],
    needsTrust: ["servers"],
    configPaths: ["checks", "commands", "plugins", "tools"],
  },
  notes: [
    "A project's MCP servers need your approval.",
    "Its skills, servers, settings and plugin are tested with the real client; its rules cannot be, offline.",
  ],
};
