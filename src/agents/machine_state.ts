// What is one machine's state, and what is known to be configuration.
import type { Agent } from "./agent.ts";

/** State at the top of any agent's folder. */
const STATE_PATHS = [
  ...["cache", "*-cache", "*_cache", "*cache.json", "history", "log", "logs", "sessions", "state", "telemetry", "tmp"],
  ...[".cache", "*.jsonl", ".skill-lock.json"],
];
/** State and litter at any depth. */
const LITTER =
  /(?:^|\/)(?:\.git|\.gitkeep|\.DS_Store|node_modules|\.venv|__pycache__|\.kitbag[^/]*|[^/]*\.(?:log|lock|pid|sock|tmp|swp|bak|orig|(?:sqlite3?|db)(?:-\w+)?))$/;
/** A name with a UUID in it was given by a program, to one account's or one conversation's data. */
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const CONFIG_PATHS = ["skills/_*"];

/** Whether `name` is one of the paths, or lies below one. */
function isAmong(paths: readonly string[], name: string): boolean {
  return paths.some((path) => new RegExp(`^${path.split("*").map(RegExp.escape).join("[^/]*")}(?:/|$)`).test(name));
}

/** `name` is a path inside the agent's folder, or with no agent inside `~/.agents`. */
export function isStatePath(agent: Agent | undefined, name: string): boolean {
  return LITTER.test(name) || UUID.test(name) || isAmong([...STATE_PATHS, ...agent?.quirks?.statePaths ?? []], name);
}

export function isConfigPath(agent: Agent | undefined, name: string): boolean {
  return isAmong([...CONFIG_PATHS, ...agent?.quirks?.configPaths ?? []], name);
}

/** The declared key of state that `key` is or lies below. */
export function stateKeyOf({ quirks }: Agent, key: readonly string[]): string | undefined {
  return quirks?.stateKeys?.find((names) => names.every((name, depth) => name === "*" || name === key[depth]))
    ?.join(".");
}
