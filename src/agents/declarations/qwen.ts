import type { Agent } from "../agent.ts";
import { CHECKED_ON, GEMINI_MCP, groupedHook } from "./shapes.ts";

export const qwen: Agent = {
  id: "qwen",
  aliases: ["qwen-code"],
  name: "Qwen Code",
  checked: { date: CHECKED_ON, version: "0.24.4" },
  command: "qwen",
  home: { default: "~/.qwen", variables: [{ name: "QWEN_HOME" }] },
  user: {
    rules: [
      { folder: "{home}/rules", scoping: "paths", skipsLinks: true },
      { file: "{home}/QWEN.md", write: "never", imports: true },
      { file: "{home}/AGENTS.md", write: "never", imports: true },
    ],
    skills: ["~/.agents/skills", "{home}/skills"],
    subagents: { folder: "{home}/agents", format: "markdown", named: true },
    commands: { folder: "{home}/commands", format: "markdown", arguments: "{{args}}" },
    settings: { file: "{home}/settings.json", format: "jsonc", selfSaved: ["model"] },
    mcp: { file: "{home}/settings.json", ...GEMINI_MCP },
    hook: groupedHook("{home}/settings.json", "jsonc", 5),
  },
  project: {
    rules: [
      { folder: ".qwen/rules", scoping: "paths", skipsLinks: true },
      { file: "QWEN.md", write: "never", imports: true },
      { file: "AGENTS.md", write: "never", imports: true },
    ],
    skills: [".agents/skills", ".qwen/skills"],
    subagents: { folder: ".qwen/agents", format: "markdown", named: true },
    commands: { folder: ".qwen/commands", format: "markdown", arguments: "{{args}}" },
    settings: { file: ".qwen/settings.json", format: "jsonc" },
    mcp: { file: ".qwen/settings.json", ...GEMINI_MCP },
    hook: groupedHook(".qwen/settings.json", "jsonc", 5),
  },
  session: { channel: "hookSpecificOutput", banner: true, readsRulesFirst: true },
  quirks: {
    needsTrust: ["servers"],
    confines: "all",
    refuses: ["no-name", "no-description"],
    hidesManualSkills: true,
    hooksOff: [[["disableAllHooks"], true]],
  },
  notes: ["A project's MCP servers start only after `qwen mcp approve`."],
};
