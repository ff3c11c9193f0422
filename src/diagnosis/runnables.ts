import { shimPath } from "../../installers/shims/mod.ts";
import {
  edit,
  type FoundHook,
  LOADED,
  type LoadState,
  type NamedLoadable,
  type ScopeKind,
  skipped,
  SYNC,
} from "../agents/loading/findings.ts";
import { hooksAt, isOurHook, SESSION_START } from "../agents/loading/hooks.ts";
import { stringsOf } from "../agents/loading/rules.ts";
import { serverPlaces } from "../agents/loading/servers.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { OWN_SERVER, serverName, variablesIn } from "../agents/mcp_shapes.ts";
import { findOnPath } from "../base/context.ts";
import { type Json, valueAt } from "../base/json.ts";
import { absolutePath, shellQuote, SHIM } from "../base/paths.ts";

const WORD = String.raw`((?:'[^']*'|\\'|[^\s'"\\])+)`;

function unquote(word = ""): string {
  return word.replace(/'([^']*)'|\\(')/g, "$1$2");
}

/** Whether the shim that `command` calls leads to kitbag. A broken one exits 0 under a hook, so nothing else tells. */
export function shimState(view: AgentView, command = ""): LoadState {
  const context = view.context;
  const called = unquote(new RegExp(`^${WORD}`).exec(command)?.[1]);
  const path = /^\/.*\/bin\/kitbag$/.test(called) ? called : shimPath(context);
  if (!view.isExecutable(path)) return skipped("dangling-shim", `the shim ${path} is missing or cannot be run`, SYNC);
  const [, deno, root] = new RegExp(`^deno=${WORD} root=${WORD}$`, "m").exec(view.text(path) ?? "") ?? [];
  const hasDeno = view.isExecutable(unquote(deno)) || findOnPath(context, "deno");
  const hasProgram = view.typeOf(`${unquote(root)}/bin/run.sh`) === "file";
  const other = findOnPath(context, "kitbag");
  if (root === undefined || hasDeno && hasProgram || other && view.real(other) !== view.real(path)) return LOADED;
  return skipped(
    "dangling-shim",
    `the shim ${path} points at ${unquote(hasProgram ? deno : root)}, which is gone`,
    SYNC,
  );
}

function offSwitch(view: AgentView): LoadState | undefined {
  const set = view.quirks.hooksOff?.map(([key, off]) => ({ ...view.option(key), key: key.join("."), off }))
    .find(({ value }) => value !== undefined);
  if (!set || set.value !== set.off) return undefined;
  const remedy = edit(set.path, "Remove that setting");
  return skipped("hooks-off", `hooks are switched off by ${set.key} in ${set.path}`, remedy);
}

/** A matcher is a list of sources such as `startup|resume`, or else a pattern. */
function matchesStartup(matcher: Json | undefined): boolean {
  if (typeof matcher !== "string" || matcher === "" || matcher === "*") return true;
  if (/^[\w|]+$/.test(matcher)) return matcher.split("|").includes("startup");
  try {
    return new RegExp(matcher).test("startup");
  } catch {
    // A pattern that does not parse matches nothing.
    return false;
  }
}

function permission(view: AgentView, scope: ScopeKind, found: FoundHook): LoadState {
  const [{ name, path, entry }, { hook }] = [found, view.agent[scope]];
  if (hook && "template" in hook && hook.executable && !view.isExecutable(path)) {
    return skipped("not-executable", "it is not executable", `Run \`chmod +x ${shellQuote(path)}\`.`);
  }
  if (name === SESSION_START && !matchesStartup(entry?.matcher)) {
    return skipped("matcher", "its matcher leaves out new sessions", edit(path, 'Remove "matcher" from its group'));
  }
  const distrust = scope === "project" ? view.client.distrust?.(view)?.state : undefined;
  return distrust ?? view.client.hookApproval?.(view, found) ??
    (view.agent.session?.approval?.[scope] ? view.unknownTrust() : LOADED);
}

/** Every hook in the agent's place for them. The command of someone else's is left out, since it may hold a secret. */
export function hooksFound(view: AgentView): NamedLoadable[] {
  const off = offSwitch(view);
  return view.scopes.flatMap((scope) =>
    hooksAt(view, scope).map((handler) => {
      const { name, path, entry } = handler;
      const shim = isOurHook(handler) ? shimState(view, String(entry?.handler.command)) : LOADED;
      return { scope, path, name, ...off ?? (shim.fault ? shim : permission(view, scope, handler)) };
    })
  );
}

function judge(view: AgentView, scope: ScopeKind, path: string, name: string, entry: Json | undefined): LoadState {
  const { context, quirks: { refusedServers } } = view;
  const isRefused = scope === "project" && refusedServers &&
    view.layers().some(({ data }) => stringsOf(valueAt(data, refusedServers)).includes(name));
  if (isRefused || valueAt(entry, ["enabled"]) === false || valueAt(entry, ["disabled"]) === true) {
    return skipped("switched-off", "it is switched off", edit(path, "Switch it on"));
  }
  const accepted = serverName(name, view.agent);
  if (accepted !== name) {
    return skipped("server-name", `${view.agent.name} takes no such name`, edit(path, `Name it ${accepted}`));
  }
  const distrust = scope === "project" && view.client.distrust?.(view);
  if (distrust) return distrust.state;
  const [command] = [valueAt(entry, ["command"])].flat();
  // What a variable or the server's own environment leads to is known only at its start.
  if (
    typeof command === "string" && !/[${]/.test(command) && !valueAt(entry, ["env", "PATH"]) && !valueAt(entry, ["cwd"])
  ) {
    const isThere = command.includes("/")
      ? view.isExecutable(absolutePath(command, context.home, context.root ?? context.cwd))
      : findOnPath(context, command);
    if (name === OWN_SERVER && command.endsWith(SHIM)) return shimState(view);
    // Only the first word is shown: a mistaken command may hold its arguments, and a token among them.
    if (!isThere) {
      return skipped(
        "no-command",
        `its command ${command.split(" ")[0]} is not found`,
        edit(path, "Install it, or correct the entry"),
      );
    }
  }
  return scope === "project" && view.quirks.needsTrust?.includes("servers") ? view.unknownTrust() : LOADED;
}

/** The MCP servers in the agent's settings. None is started. */
export function serversFound(view: AgentView): NamedLoadable[] {
  return serverPlaces(view).flatMap(({ scope, path, entries }) => {
    const unset = view.agent[scope].mcp?.unset && variablesIn(entries).find((name) => !view.context.env[name]);
    const failed = unset && skipped(
      "unset-variable",
      `${view.agent.name} starts no server of this file while the variable "${unset}" is unset or empty`,
      `Set it where ${view.agent.name} starts, or take out the server that names it.`,
    );
    return entries.map(([name, entry]) => ({ scope, path, name, ...failed || judge(view, scope, path, name, entry) }));
  });
}
