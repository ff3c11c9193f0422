import { MADE } from "../src/core/origin.ts";
import type { HookPlace } from "../src/agents/agent.ts";
import { canRunHook, hookPattern } from "../src/agents/loading/hooks.ts";
import { type AgentHome, loadingOf, placePath, type ScopeContext, settingsFile } from "../src/agents/loading/places.ts";
import { OWN_SERVER } from "../src/agents/mcp_shapes.ts";
import { orElse } from "../src/base/errors.ts";
import type { Json } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import type { Hook } from "../src/kit/profile.ts";
import { mcpArtifacts } from "./content/mcp.ts";
import type { AgentInstall, InstallContext, InstalledScope, Installer, WantedServer } from "./installer.ts";
import { shimCommand, shimPath } from "./shims/mod.ts";

/** Claude's two further hooks: their event, and the tools that they look at. */
const CLAUDE_HOOKS = {
  guard: { event: "PreToolUse", group: { matcher: "Bash|Write|Edit|MultiEdit|NotebookEdit" } },
  nudge: { event: "Stop", group: {} },
} as const;

/** Whether session prompts reach this agent through its hook, and so need no place in its rule file. */
export function hasContextChannel(install: AgentInstall, context: ScopeContext): boolean {
  return install.hooks.includes("session-start") && install.agent.session?.channel !== undefined &&
    canRunHook(install, context);
}

/**
 * The wording is frozen: Codex ties a hook's trust to its hash. A project's form names no path of one machine, and does
 * nothing for a teammate without kitbag.
 */
export function hookCommand(hook: Hook, { agent }: AgentHome, context: ScopeContext): string {
  const words = ["hook", hook, "--agent", agent.id];
  if (context.root === undefined) return shimCommand(context, ...words);
  const shim = '"${KITBAG_HOME:-$HOME/.agents/kitbag}/bin/kitbag"';
  return `test ! -x ${shim} || KITBAG_HOOK_SCOPE=project ${shim} ${words.join(" ")}`;
}

function registration(hook: Hook, place: HookPlace, install: AgentInstall, context: InstallContext): Artifact[] {
  const command = hookCommand(hook, install, context);
  const common = { label: `${hook} hook`, owners: [install.owner], origin: MADE, grants: true } as const;
  if ("template" in place) {
    const content = place.template.replace(
      /\{\{(command|json)\}\}/g,
      (_, form) => form === "json" ? JSON.stringify(command) : command,
    );
    return [{
      kind: "file",
      path: placePath(place.file, install, context),
      content,
      executable: place.executable,
      ...common,
    }];
  }
  const own = hook === "session-start" ? undefined : CLAUDE_HOOKS[hook];
  const entry = {
    kind: "entry",
    path: settingsFile(place, install, context),
    format: place.format,
    ...common,
  } as const;
  const { type, ...rest } = place.with ?? {};
  const value: Json = { ...type !== undefined && { type }, command, ...rest };
  return [
    ...Object.entries(place.root ?? {}).map(([key, member]) => ({
      ...entry,
      key: [key],
      value: member,
      ifAbsent: true,
    })),
    {
      ...entry,
      key: own ? ["hooks", own.event] : place.key,
      item: { matches: hookPattern(hook), ...place.grouped && { group: { field: "hooks", with: own?.group } } },
      value,
    },
  ];
}

function hookArtifacts(install: AgentInstall, context: InstallContext): Artifact[] {
  const { agent, hooks } = install;
  const place = loadingOf(install, context).hook;
  if (!place) return [];
  const artifacts = hooks.flatMap((hook) => registration(hook, place, install, context));
  const step = agent.session?.approval?.[context.root === undefined ? "user" : "project"];
  const [{ path } = { path: undefined }] = artifacts;
  // Once the hook is there, whether it was approved is for `doctor` to say.
  if (step && path && !new RegExp(hookPattern("session-start")).test(orElse(() => context.disk.text(path)) ?? "")) {
    const message = `${agent.name} will not run the new hook until you ${step}`;
    context.notices.push({ level: "warning", path, message });
  }
  return artifacts;
}

/** An agent with no hook still starts its MCP servers, so one with no tools does the syncing. */
export function syncServers(install: AgentInstall, context: InstallContext): WantedServer[] {
  if (context.root !== undefined || !install.hooks.includes("session-start") || canRunHook(install, context)) return [];
  return [{
    name: OWN_SERVER,
    server: { command: shimPath(context), args: ["mcp-serve"] },
    origin: MADE,
    owners: [install.owner],
  }];
}

/** Whether `install hook` switched it on, or a followed profile lists it among its installers. */
function isOn({ intent, installs }: InstalledScope): boolean {
  return intent.hook === true || installs.some(({ installer }) => installer === hook.id);
}

/** The hooks that profiles list. Installing it adds the session-start hook for every agent of the scope. */
export const hook: Installer = {
  id: "hook",
  needsShims: (_installs, scope) => isOn(scope) || [...scope.profiles.values()].some(({ hooks }) => hooks?.length),
  prepare(install, context) {
    const wanted = new Set([...install.profile?.hooks ?? [], ...isOn(context) ? ["session-start" as const] : []]);
    install.hooks = [...wanted].filter((name) => name === "session-start" || install.agent.quirks?.claudeExtensions);
  },
  artifacts: (_installs, context) =>
    context.agentInstalls.flatMap((install) => [
      ...hookArtifacts(install, context),
      ...loadingOf(install, context).mcp ? mcpArtifacts(install, syncServers(install, context), context) : [],
    ]),
};
