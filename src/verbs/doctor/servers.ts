import { edit } from "../../agents/loading/remedies.ts";
import { stringsOf } from "../../agents/loading/rules.ts";
import { serversAt } from "../../agents/loading/servers.ts";
import { LOADED, type LoadState, type NamedLoadable, type ScopeKind, skipped } from "../../agents/loading/states.ts";
import type { AgentView } from "../../agents/loading/view.ts";
import { absolutePath, findOnPath } from "../../base/context.ts";
import { type Json, valueAt } from "../../base/json.ts";
import { shimState } from "./shim.ts";

function judge(view: AgentView, scope: ScopeKind, path: string, name: string, entry: Json | undefined): LoadState {
  const { context, quirks: { refusedServers } } = view;
  const isRefused = scope === "project" && refusedServers &&
    view.layers().some(({ data }) => stringsOf(valueAt(data, refusedServers)).includes(name));
  if (isRefused || valueAt(entry, ["enabled"]) === false || valueAt(entry, ["disabled"]) === true) {
    return skipped("switched-off", "it is switched off", edit(path, "Switch it on"));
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
    if (name === "kitbag" && command.endsWith("/bin/kitbag")) return shimState(view);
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
  return view.scopes.flatMap((scope) => {
    const { path, entries } = serversAt(view, scope);
    return entries.map(([name, entry]) => ({ scope, path, name, ...judge(view, scope, path, name, entry) }));
  });
}
