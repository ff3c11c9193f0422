import type { Agent } from "../agent.ts";
import { CHECKED_ON, firstOf, MCP_SERVERS, RUN_HOOK } from "./shapes.ts";

const EXTENSION = `${RUN_HOOK}
export default function (pi) {
  const brief = (source, cwd) => {
    const content = runHook(source, cwd).trim();
    if (content) pi.sendMessage({ customType: "kitbag", content, display: false });
  };
  pi.on("session_start", (event, context) => brief(event?.reason, context?.cwd));
  pi.on("session_compact", (_event, context) => brief("compact", context?.cwd));
}
`;

const RULE_FILES = ["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"];
const MCP = { ...MCP_SERVERS, variable: "${NAME}", http: { sse: false as const } };

export const pi: Agent = {
  id: "pi",
  name: "Pi",
  checked: { date: CHECKED_ON, version: "1.11.0" },
  command: "pi",
  home: { default: "~/.pi/agent", variables: [{ name: "PI_CODING_AGENT_DIR" }] },
  user: {
    rules: [...firstOf(RULE_FILES.map((name) => `{home}/${name}`), "{home}/AGENTS.md"), {
      file: "{home}/APPEND_SYSTEM.md",
      write: "never",
    }],
    skills: ["~/.agents/skills", "{home}/skills"],
    commands: { folder: "{home}/prompts", format: "markdown" },
    settings: {
      file: "{home}/settings.json",
      format: "json",
      selfSaved: ["defaultProvider", "defaultModel", "defaultThinkingLevel"],
    },
    mcp: { file: "{home}/mcp.json", ...MCP },
    hook: { file: "{home}/extensions/kitbag-session-start.ts", template: EXTENSION },
  },
  project: {
    rules: firstOf(RULE_FILES, "AGENTS.md"),
    skills: [".agents/skills", ".pi/skills"],
    commands: { folder: ".pi/prompts", format: "markdown" },
    settings: { file: ".pi/settings.json", format: "json" },
    mcp: { file: ".pi/mcp.json", ...MCP },
    hook: { file: ".pi/extensions/kitbag-session-start.ts", template: EXTENSION },
  },
  session: { channel: "text", readsRulesFirst: true, approval: { project: "trust the project" } },
  quirks: {
    walksFrom: "top",
    skillDepth: 6,
    refuses: ["loose-yaml", "no-description"],
    hidesManualSkills: true,
    needsTrust: ["skills", "servers"],
    statePaths: ["auth.json", "mcp-auth.json", "bin", "git", "npm", "trust.json", "models-store.json"],
    stateKeys: [["lastChangelogVersion"], ["trackingId"]],
    configPaths: ["extensions", "keybindings.json", "models.json", "prompts", "themes"],
  },
  notes: ["A project's skills, extensions and MCP servers load only once it is trusted."],
};
