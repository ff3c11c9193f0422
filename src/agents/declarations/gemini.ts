import type { Agent, Setting } from "../agent.ts";
import { CHECKED_ON, GEMINI_MCP, groupedHook } from "./shapes.ts";

const fileName = (file: string): Setting => ({ file, format: "jsonc", key: ["context", "fileName"] });
const COMMANDS = { format: "toml", bodyKey: "prompt", arguments: "{{args}}", shell: "!{COMMAND}" } as const;

export const gemini: Agent = {
  id: "gemini",
  aliases: ["gemini-cli"],
  name: "Gemini CLI",
  checked: { date: CHECKED_ON, version: "0.72.0" },
  command: "gemini",
  // The variable stands in for ~, so it moves .agents too.
  home: { default: "~/.gemini", variables: [{ name: "GEMINI_CLI_HOME", append: "/.gemini" }] },
  user: {
    rules: [{ file: "{home}/GEMINI.md", imports: true, namedBy: [fileName("{home}/settings.json")] }],
    skills: ["{home}/../.agents/skills", "{home}/skills"],
    subagents: { folder: "{home}/agents", format: "markdown", named: true },
    commands: { folder: "{home}/commands", ...COMMANDS },
    settings: { file: "{home}/settings.json", format: "jsonc", selfSaved: ["model"] },
    mcp: { file: "{home}/settings.json", ...GEMINI_MCP },
    hook: groupedHook("{home}/settings.json", "jsonc", 5000),
  },
  project: {
    rules: [{
      file: "GEMINI.md",
      imports: true,
      namedBy: [fileName(".gemini/settings.json"), fileName("{home}/settings.json")],
    }],
    skills: [".agents/skills", ".gemini/skills"],
    subagents: { folder: ".gemini/agents", format: "markdown", named: true },
    commands: { folder: ".gemini/commands", ...COMMANDS },
    settings: { file: ".gemini/settings.json", format: "jsonc" },
    mcp: { file: ".gemini/settings.json", ...GEMINI_MCP },
    hook: groupedHook(".gemini/settings.json", "jsonc", 5000),
  },
  plugins: { form: "extension", folder: "{home}/extensions" },
  session: {
    channel: "hookSpecificOutput",
    banner: true,
    readsRulesFirst: true,
    approval: { project: "trust the folder" },
  },
  quirks: {
    needsTrust: ["servers"],
    confines: "all",
    needsSettings: true,
    refuses: ["no-name", "no-description"],
    hooksOff: [[["hooksConfig", "enabled"], false]],
    statePaths: [
      "oauth_creds.json",
      "gemini-credentials.json",
      "google_account*",
      "mcp-oauth-tokens*",
      "a2a-oauth-tokens*",
      "installation_id",
      "user_id",
      "projects.json*",
      "state.json",
      "cli-browser-profile",
      "trustedFolders.json",
      "trusted_hooks.json",
      "policy_integrity.json",
      "extension_integrity.json",
      "acknowledgments",
      "antigravity*",
      "bin",
      "extensions",
    ],
    stateKeys: [["ide", "hasSeenNudge"]],
    ownPlugins: [{ folder: "extensions", manifest: "gemini-extension.json", record: ".gemini-extension-install.json" }],
    configPaths: ["agents", "commands", "hooks", "keybindings.json", "policies", "themes", "sandbox-*.sb"],
  },
  notes: ["A project's settings count only once the folder is trusted, and its subagents once you accept each."],
};
