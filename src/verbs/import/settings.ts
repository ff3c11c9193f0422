import { leavesOf } from "../../../installers/native/settings.ts";
import { inFile } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson, valueAt } from "../../base/json.ts";
import { holdsToken } from "../../base/secret_scan.ts";
import { parseEnv } from "../../formats/env.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { CHOOSE, type ImportedHome, type ImportScan } from "./scan.ts";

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

export interface FoundSettings {
  /** The manifest's `claude` key with this folder's settings and provider added. */
  claude: JsonObject;
  /** The files that they came from. */
  paths: string[];
  /** What the manifest has with another value, each as "setting KEY" or "provider KEY". */
  differing: string[];
}

export function withSettings(scan: ImportScan, { folder }: ImportedHome, present: Json | undefined): FoundSettings {
  const { disk, context: { home } } = scan.machine;
  const claude: JsonObject = isObject(present) ? structuredClone(present) : {};
  const [settingsPath, providerPath] = [`${folder}/settings.json`, `${folder}/provider.env`];
  const textOf = (path: string): string => scan.isOurs(path) ? "" : disk.text(path) ?? "";
  const settings = inFile(settingsPath, () => parseJsonText(textOf(settingsPath), "json"));
  const provider = Object.fromEntries(inFile(providerPath, () => parseEnv(textOf(providerPath))));
  const [paths, differing] = [new Set<string>(), new Array<string>()];
  for (
    const [path, section, data] of [[settingsPath, "settings", settings], [providerPath, "provider", provider]] as const
  ) {
    const [left, secret, other] = [new Set<string>(), new Set<string>(), new Set<string>()];
    for (const { key, item, value } of leavesOf(data, "json")) {
      const [[top = ""], name] = [key, key.join(".")];
      if (scan.isOurEntry(path, key, item) || scan.isOurEntry(path, [top]) || top === "$schema") continue;
      const declared = item ? undefined : valueAt(present, [section, ...key]) ?? undefined;
      if (declared !== undefined && !sameJson(section === "provider" ? String(declared) : declared, value)) {
        other.add(name);
        differing.push(`${section === "settings" ? "setting" : section} ${name}`);
      } else if (section === "settings" && !CHOSEN.includes(top)) left.add(top);
      else if (holdsToken(value, key.at(-1))) secret.add(name);
      else {
        setLeaf(claude, [section, ...key], value, item !== undefined);
        paths.add(path);
        if (JSON.stringify(value).includes(`${home}/`)) scan.warnOfHomePath(path, name);
      }
    }
    if (left.size > 0) scan.skip(path, `${[...left].join(", ")}, which stay as they are`);
    if (secret.size > 0) scan.skip(path, `the credential in ${[...secret].join(", ")}, which stays on this machine`);
    if (other.size > 0) {
      scan.skip(path, `${[...other].join(", ")}, which the manifest has with another value. ${CHOOSE}`);
    }
  }
  return { claude, paths: [...paths], differing };
}
