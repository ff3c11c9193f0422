// What is one machine's state, and what is known to be configuration.
import type { Json } from "../base/json.ts";
import { isLitter } from "../base/litter.ts";
import type { Agent } from "./agent.ts";

/** State at the top of any agent's folder. */
const STATE_PATHS = [
  ...["cache", "*-cache", "*_cache", "*cache.json", "history", "log", "logs", "sessions", "state", "telemetry", "tmp"],
  ...[".cache", "*.jsonl", ".skill-lock.json"],
];
/** State at any depth. A package manager's lock file is none. */
const STATE_NAME =
  /(?:^|\/)(?:\.git|\.gitkeep|node_modules|\.venv|\.kitbag[^/]*|[^/]*\.(?:log|(?<!(?:uv|poetry|yarn|bun|deno|Cargo|Gemfile|Pipfile|flake)\.)lock|pid|sock|(?:sqlite3?|db)(?:-\w+)?))$/;

/** A name with a UUID in it was given by a program, to one account's or one conversation's data. */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const CONFIG_PATHS = ["skills/_*", "mcp.json", ".mcp.json"];
/** A variant of an agent's settings, which people keep to switch to. An old copy, or one machine's own, is none. */
const SETTINGS_VARIANT = /^(?:settings|config)\.(?!local|back|bak|old|orig|copy|\d)[\w-]+\.(?:json|toml)$/;

const patterns = new Map<string, RegExp>();

/** Whether `name` is one of the paths, or lies below one. */
function isAmong(paths: readonly string[], name: string): boolean {
  const patternOf = (path: string): RegExp => new RegExp(`^${path.split("*").map(RegExp.escape).join("[^/]*")}(?:/|$)`);
  return paths.some((path) => patterns.getOrInsertComputed(path, patternOf).test(name));
}

/** `name` is a path inside the agent's folder, or with no agent inside `~/.agents`. */
export function isStatePath(agent: Agent | undefined, name: string): boolean {
  return isLitter(name) || STATE_NAME.test(name) || UUID.test(name) ||
    isAmong([...STATE_PATHS, ...agent?.quirks?.statePaths ?? []], name);
}

export function isConfigPath(agent: Agent | undefined, name: string): boolean {
  return SETTINGS_VARIANT.test(name) || isAmong([...CONFIG_PATHS, ...agent?.quirks?.configPaths ?? []], name);
}

/** Codex's desktop app writes entries that start its own helpers, and rewrites them whenever it updates itself. */
const APP_HELPER = /\/(?:ChatGPT|Codex)[^/"]*\.app\/Contents\//;

/** Returns the name of the state that a setting is, or lies below. */
export function stateKeyOf({ quirks }: Agent, key: readonly string[], value?: Json): string | undefined {
  const declared = quirks?.stateKeys?.find((names) =>
    names.every((name, depth) => name === "*" || name === key[depth])
  );
  return (declared ?? (APP_HELPER.test(JSON.stringify(value ?? "")) ? key : undefined))?.join(".");
}
