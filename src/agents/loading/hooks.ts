import { placesOnPath } from "../../base/context.ts";
import { isObject, type Json, valueAt } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { SHIM } from "../../base/paths.ts";
import type { Hook } from "../../kit/profile.ts";
import type { HookPlace } from "../agent.ts";
import type { FoundHook, NamedLoadable, ScopeKind } from "./findings.ts";
import { type AgentHome, loadingOf, placePath, type ScopeContext } from "./places.ts";
import type { AgentView } from "./view.ts";

/** The package by which dsh runs hooks. */
export const BRIDGE = "@deepseek-ai/dsh-hooks-claude-code";
/** The file in its folder that the bridge reads. */
export const BRIDGED_HOOKS = "kitbag-hooks.json";

/** A row that names a missing package stops dsh from starting, so the bridge is used only where it is found. */
function hasHookBridge(agentHome: AgentHome, context: ScopeContext): boolean {
  if (!loadingOf(agentHome, context).pluginRows) return false;
  // Through the disk view, so that a remembered sync notices when dsh arrives.
  const command = placesOnPath(context, agentHome.agent.command ?? agentHome.agent.id).find((path) =>
    context.disk.typeOf(path) === "file"
  );
  const folders = [agentHome.folder, `${agentHome.folder}/profiles`];
  for (let folder = command ? context.disk.real(command) : "/"; folder !== "/";) folders.push(folder = dirname(folder));
  return folders.some((folder) => context.disk.typeOf(`${folder}/node_modules/${BRIDGE}/package.json`));
}

export function canRunHook(agentHome: AgentHome, context: ScopeContext): boolean {
  return loadingOf(agentHome, context).hook !== undefined || hasHookBridge(agentHome, context);
}

/** A hook is known by its command, since agents drop any other mark when they rewrite their settings. */
export function hookPattern(hook: Hook): string {
  return `${SHIM}\\S{0,2} hook ${hook}\\b`;
}

export const SESSION_START = "session-start";
const OUR_HOOKS = [SESSION_START, "guard", "nudge"] as const;

function ourName(command: Json | undefined): string | undefined {
  return OUR_HOOKS.find((hook) => typeof command === "string" && new RegExp(hookPattern(hook)).test(command));
}

function entriesAt(view: AgentView, place: Extract<HookPlace, { key: unknown }>, scope: ScopeKind): FoundHook[] {
  const { path, value: events } = view.setting({ ...place, key: place.key.slice(0, -1) }, scope);
  const known = view.quirks.hookFileKeys;
  const stray = known && Object.keys(view.settings(path, place.format) ?? {}).find((key) => !known.includes(key));
  if (stray) view.reject(path, `the key "${stray}" makes ${view.agent.name} ignore the whole file`);
  if (stray || !isObject(events)) return [];
  return Object.entries(events).flatMap(([event, groups]) =>
    [groups].flat().flatMap((group, groupIndex) =>
      [place.grouped ? valueAt(group, ["hooks"]) : group].flat().flatMap((handler, index) => {
        if (!isObject(handler)) return [];
        const [own, isStart] = [ourName(handler.command), event === place.key.at(-1)];
        const name = own && isStart === (own === SESSION_START) ? own : `${event} (not ours)`;
        return {
          name,
          path,
          entry: { handler, matcher: valueAt(group, ["matcher"]), position: `${groupIndex}:${index}` },
        };
      })
    )
  );
}

/** The hooks in the agent's place for them. Of a file of our own, only whether it calls ours. */
export function hooksAt(view: AgentView, scope: ScopeKind): FoundHook[] {
  const context = view.contextAt(scope);
  const { hook, pluginRows } = view.agent[scope];
  if (hook && !("template" in hook)) return entriesAt(view, hook, scope);
  const bridged = `${view.folder}/${BRIDGED_HOOKS}`;
  const isBridged = pluginRows && view.text(placePath(pluginRows, view, context))?.includes(BRIDGED_HOOKS);
  const path = hook ? placePath(hook.file, view, context) : isBridged && bridged;
  if (!path || ourName(view.text(path)) !== SESSION_START) return [];
  return path.endsWith(".json") && !view.settings(path, "json") ? [] : [{ name: SESSION_START, path }];
}

export function isOurHook({ name }: Pick<NamedLoadable, "name">): boolean {
  return OUR_HOOKS.some((hook) => hook === name);
}
