import { weztermFolder } from "../../installers/wezterm/mod.ts";
import { currentFolder } from "../agents/registry.ts";
import type { Context } from "../base/context.ts";
import { installerIds } from "./installs.ts";
import type { Machine } from "./machine.ts";

/** An installer's folder by an environment. Only an install asks; a sync uses what was recorded. */
export function folderFor(
  machine: Machine,
  installer: string,
  env: Context["env"] = machine.context.env,
): string | undefined {
  const context = { ...machine.context, env };
  if (installer === "wezterm") return weztermFolder(context);
  const agent = machine.agent(installer === "statusline" ? "claude" : installer);
  return agent && currentFolder(agent, context);
}

export function isMoved(machine: Machine, installer: string, folder: string | undefined): folder is string {
  return folder !== undefined && folder !== folderFor(machine, installer, {});
}

/** The folders that today's environment moves, by installer. */
export function movedFolders(machine: Machine): Record<string, string> {
  return Object.fromEntries(
    installerIds(machine).flatMap((installer) => {
      const folder = folderFor(machine, installer);
      return isMoved(machine, installer, folder) ? [[installer, folder]] : [];
    }),
  );
}
