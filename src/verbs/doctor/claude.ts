import { isObject, type JsonObject } from "../../base/json.ts";
import type { Probe } from "./probe.ts";

/** A known key of another type makes Claude ignore the whole file. These are the keys that people set most. */
const TYPES = {
  model: "string",
  apiKeyHelper: "string",
  outputStyle: "string",
  cleanupPeriodDays: "number",
  disableAllHooks: "boolean",
  includeCoAuthoredBy: "boolean",
  env: "object",
  permissions: "object",
  statusLine: "object",
};

/** The settings that Claude accepts here, the strongest first. */
export function claudeSettings(probe: Probe): { path: string; data: JsonObject }[] {
  const { install, context: { root } } = probe;
  if (install.agent.id !== "claude") return [];
  const project = root === undefined ? [] : [`${root}/.claude/settings.local.json`, `${root}/.claude/settings.json`];
  return [...project, `${install.folder}/settings.json`].flatMap((path) => {
    const data = probe.settings(path, "json");
    if (!data) return [];
    const wrong = Object.entries(TYPES).find(([key, type]) =>
      key in data && !(type === "object" ? isObject(data[key]) : type === String(typeof data[key]))
    );
    if (!wrong) return [{ path, data }];
    probe.reject(path, `"${wrong[0]}" is no ${wrong[1]}, so Claude ignores the whole file`);
    return [];
  });
}
