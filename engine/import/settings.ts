import { parseEnv } from "../../core/editors/env.ts";
import { parseJsonText } from "../../core/editors/json.ts";
import { inFile } from "../../core/errors.ts";
import { isObject, type Json, type JsonObject, sameJson } from "../../core/json.ts";
import { leavesOf } from "../../installers/claude.ts";
import type { Setup, Survey } from "./survey.ts";
import { holdsToken } from "./tokens.ts";

/** Preferences that mean the same on every machine. Hooks, the statusline and helpers name this machine's scripts. */
const CHOSEN = [
  "model",
  "effortLevel",
  "permissions",
  "env",
  "outputStyle",
  "language",
  "theme",
  "attribution",
  "includeCoAuthoredBy",
  "alwaysThinkingEnabled",
  "cleanupPeriodDays",
  "enabledPlugins",
  "extraKnownMarketplaces",
];

/** Sets one leaf in nested maps. A list item is added unless it is there. */
function setLeaf(target: JsonObject, [name = "", ...rest]: readonly string[], value: Json, isItem: boolean): void {
  const present = target[name];
  if (rest.length > 0) return setLeaf(isObject(present) ? present : target[name] = {}, rest, value, isItem);
  const list = Array.isArray(present) ? present : [];
  target[name] = !isItem ? value : list.some((item) => sameJson(item, value)) ? list : [...list, value];
}

/** The manifest's `claude` key with this folder's settings and provider added; and the files that they came from. */
export function withSettings(
  survey: Survey,
  { folder }: Setup,
  present: Json | undefined,
): { claude: JsonObject; paths: string[] } {
  const { disk } = survey.world;
  const claude: JsonObject = isObject(present) ? structuredClone(present) : {};
  const [settingsPath, providerPath] = [`${folder}/settings.json`, `${folder}/provider.env`];
  const settings = inFile(settingsPath, () => parseJsonText(disk.text(settingsPath) ?? "", "json"));
  const provider = Object.fromEntries(inFile(providerPath, () => parseEnv(disk.text(providerPath) ?? "")));
  const paths = new Set<string>();
  for (
    const [path, section, data] of [[settingsPath, "settings", settings], [providerPath, "provider", provider]] as const
  ) {
    const [left, secret] = [new Set<string>(), new Set<string>()];
    for (const { key, item, value } of leavesOf(data)) {
      const [top = ""] = key;
      if (survey.isOurEntry(path, key, item) || survey.isOurEntry(path, [top]) || top === "$schema") continue;
      if (section === "settings" && !CHOSEN.includes(top)) left.add(top);
      else if (holdsToken(value, key.at(-1))) secret.add(key.join("."));
      else {
        setLeaf(claude, [section, ...key], value, item !== undefined);
        paths.add(path);
      }
    }
    if (left.size > 0) survey.skip(path, `${[...left].join(", ")}, which stay as they are`);
    if (secret.size > 0) survey.skip(path, `the credential in ${[...secret].join(", ")}, which stays on this machine`);
  }
  return { claude, paths: [...paths] };
}
