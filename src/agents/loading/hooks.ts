import { dirname } from "node:path";
import { placesOnPath } from "../../base/context.ts";
import type { Hook } from "../../kit/profile.ts";
import { type AgentHome, loadingOf, type ScopeContext } from "./places.ts";

/** The package by which dsh runs hooks. */
export const BRIDGE = "@deepseek-ai/dsh-hooks-claude-code";

/** A row that names a missing package stops dsh from starting, so the bridge is used only where it is found. */
function hasHookBridge(install: AgentHome, context: ScopeContext): boolean {
  if (!loadingOf(install, context).pluginRows) return false;
  // Through the disk view, so that a remembered sync notices when dsh arrives.
  const command = placesOnPath(context, install.agent.command ?? install.agent.id).find((path) =>
    context.disk.typeOf(path) === "file"
  );
  const folders = [install.folder, `${install.folder}/profiles`];
  for (let folder = command ? context.disk.real(command) : "/"; folder !== "/";) folders.push(folder = dirname(folder));
  return folders.some((folder) => context.disk.typeOf(`${folder}/node_modules/${BRIDGE}/package.json`));
}

export function canRunHook(install: AgentHome, context: ScopeContext): boolean {
  return loadingOf(install, context).hook !== undefined || hasHookBridge(install, context);
}

/** A hook is known by its command, since agents drop any other mark when they rewrite their settings. */
export function hookPattern(hook: Hook): string {
  return `/bin/kitbag\\S{0,2} hook ${hook}\\b`;
}
