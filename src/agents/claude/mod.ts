import { isObject } from "../../base/json.ts";
import type { Client, ClientView, SettingsLayer } from "../client.ts";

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

function layers(view: ClientView): SettingsLayer[] {
  const { root } = view.context;
  const project = root === undefined ? [] : [`${root}/.claude/settings.local.json`, `${root}/.claude/settings.json`];
  return [...project, `${view.folder}/settings.json`].flatMap((path) => {
    const data = view.settings(path, "json");
    if (!data) return [];
    const wrong = Object.entries(TYPES).find(([key, type]) =>
      key in data && !(type === "object" ? isObject(data[key]) : type === String(typeof data[key]))
    );
    if (!wrong) return [{ path, data }];
    view.reject(path, `"${wrong[0]}" is no ${wrong[1]}, so Claude ignores the whole file`);
    return [];
  });
}

export const claudeClient: Client = { layers };
