// Shapes that several agents share.
import type { McpPlace, RulePlace } from "../agent.ts";

export const CHECKED_ON = "2026-12-25";

export const MCP_SERVERS = { format: "json", key: ["mcpServers"] } satisfies Partial<McpPlace>;

/** The shape of a project's `.mcp.json`. */
export const MCP_JSON = {
  ...MCP_SERVERS,
  variable: "${NAME}",
  defaults: true,
  http: { type: "http", sse: { type: "sse" } },
} satisfies Partial<McpPlace>;

/** Gemini CLI's `settings.json`, which Qwen Code took over. */
export const GEMINI_MCP = {
  further: ["cwd"],
  ...MCP_SERVERS,
  format: "jsonc",
  variable: "${NAME}",
  http: { url: "httpUrl", sse: { url: "url" } },
} satisfies Partial<McpPlace>;

export function groupedHook(file: string, format: "json" | "jsonc", timeout: number) {
  return { file, format, key: ["hooks", "SessionStart"], grouped: true, with: { type: "command", timeout } };
}

/** For an agent that runs plain commands in Claude's form, on these events at least. */
export function plainHooks(...events: string[]) {
  return { events, types: ["command"], keys: ["type", "command", "timeout"], variables: [], partlyTried: true };
}

/** Files of which an agent reads only the first that exists. We make `preferred`, and join another that the user has. */
export function firstOf(files: readonly string[], preferred: string): RulePlace[] {
  const places = files.map((file, index): RulePlace => ({
    file,
    hiddenBy: files.slice(0, index),
    hiddenByEmpty: true,
    write: file === preferred ? undefined : "if-present",
  }));
  return [...places.filter(({ file }) => file === preferred), ...places.filter(({ file }) => file !== preferred)];
}

/** JavaScript that runs the hook and gives its output. The client's own runtime runs it, so it imports only Node's. */
export const RUN_HOOK = `// Written by kitbag.
import { spawnSync } from "node:child_process";

function runHook(source, cwd) {
  const input = JSON.stringify({ source, cwd });
  return spawnSync("/bin/sh", ["-c", {{json}}], { input, encoding: "utf8", timeout: 5000 }).stdout ?? "";
}
`;
