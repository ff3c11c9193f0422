import { weztermFolder } from "../../installers/wezterm/mod.ts";
import { currentFolder } from "../agents/registry.ts";
import type { Context } from "../base/context.ts";
import { installerIds } from "./installs.ts";
import type { World } from "./machine.ts";

/** An installer's folder by an environment. Only an install asks; a sync uses what was recorded. */
export function folderFor(
  world: World,
  installer: string,
  env: Context["env"] = world.context.env,
): string | undefined {
  const context = { ...world.context, env };
  if (installer === "wezterm") return weztermFolder(context);
  const agent = world.agent(installer === "statusline" ? "claude" : installer);
  return agent && currentFolder(agent, context);
}

export function isMoved(world: World, installer: string, folder: string | undefined): folder is string {
  return folder !== undefined && folder !== folderFor(world, installer, {});
}

/** The folders that today's environment moves, by installer. */
export function movedFolders(world: World): Record<string, string> {
  return Object.fromEntries(
    installerIds(world).flatMap((installer) => {
      const folder = folderFor(world, installer);
      return isMoved(world, installer, folder) ? [[installer, folder]] : [];
    }),
  );
}
