import { valueAt } from "../../base/json.ts";
import type { ClientView, SettingsLayer } from "../client.ts";
import { edit, type LoadState, skipped } from "../loading/findings.ts";

export function userConfig(view: ClientView): SettingsLayer {
  const path = `${view.folder}/config.toml`;
  const profile = view.settings(path, "toml")?.profile;
  if (profile !== undefined) {
    view.reject(path, `it refuses the key "profile". Use \`codex -p ${profile}\`, with ${profile}.config.toml`);
  }
  return { path, data: view.settings(path, "toml") };
}

export function distrust(view: ClientView): { state: LoadState; isTotal: boolean } | undefined {
  const [{ cwd, root = "" }, { path, data }] = [view.context, userConfig(view)];
  const level = [cwd, root].map((folder) => valueAt(data, ["projects", folder, "trust_level"])).find(Boolean);
  if (level === "trusted") return undefined;
  const remedy = edit(path, `Set trust_level = "trusted" under [projects.${JSON.stringify(root)}]`);
  return { state: skipped("untrusted", "Codex does not trust this project", remedy), isTotal: level === "untrusted" };
}

/** A trusted project's settings go over the user's. */
export function layers(view: ClientView): SettingsLayer[] {
  const { root } = view.context;
  if (root === undefined || distrust(view)) return [userConfig(view)];
  const path = `${root}/.codex/config.toml`;
  return [{ path, data: view.settings(path, "toml") }, userConfig(view)];
}
