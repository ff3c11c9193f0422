import { type AgentInstall, type InstallContext, placePath } from "../../../installers/installer.ts";
import { inFile } from "../../base/errors.ts";
import { type Json, valueAt } from "../../base/json.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { parseTomlText } from "../../formats/toml/mod.ts";
import type { Setting } from "../agent.ts";
import { defaultFolder } from "../registry.ts";

type AgentHome = Pick<AgentInstall, "agent" | "folder">;
type Whereabouts = Pick<InstallContext, "disk" | "context" | "root">;

/** Of the files that an agent may keep a setting in, the first that exists, else the first. */
export function settingsFile(
  { file, defaultFile }: Pick<Setting, "file" | "defaultFile">,
  agentHome: AgentHome,
  facts: Whereabouts,
): string {
  const isAtDefault = agentHome.folder === defaultFolder(agentHome.agent, facts.context);
  const paths = [isAtDefault && defaultFile || file].flat().map((declared) => placePath(declared, agentHome, facts));
  return paths.find((path) => facts.disk.typeOf(path)) ?? paths[0] ?? "";
}

/** An unparsable file is an error here too: what it hides decides where we write. */
export function readSetting(setting: Setting, agentHome: AgentHome, facts: Whereabouts): Json | undefined {
  const path = settingsFile(setting, agentHome, facts);
  const text = facts.disk.text(path);
  if (text === undefined) return undefined;
  const { format, key } = setting;
  const data = inFile(path, () => format === "toml" ? parseTomlText(text) : parseJsonText(text, format));
  return valueAt(data, key);
}
