import { Exit } from "../../base/errors.ts";
import { cloneOf } from "../../base/git_folder.ts";
import { isObject, type Json, valueAt } from "../../base/json.ts";
import { parseYamlWithScripts } from "../../formats/yaml.ts";
import { membersOf } from "../mcp_shapes.ts";
import type { ScopeKind } from "./findings.ts";
import { placePath } from "./places.ts";
import type { AgentView } from "./view.ts";

/** The MCP servers in the agent's file for them, each by name and in the agent's own shape. */
export function serversAt(view: AgentView, scope: ScopeKind): { path: string; entries: [string, Json][] } {
  const { mcp, pluginRows } = view.agent[scope];
  if (mcp) {
    const { path, value } = view.setting(mcp, scope);
    return { path, entries: membersOf(value) };
  }
  if (!pluginRows) return { path: "", entries: [] };
  const path = placePath(pluginRows, view, view.contextAt(scope));
  const rows = view.attempt(() => parseYamlWithScripts(view.text(path) ?? "[]", path, Exit.badTarget));
  const configs = [rows].flat().filter(isObject).flatMap(({ insert }) => [insert].flat())
    .map((row) => valueAt(row, ["config"])).filter(isObject).filter(({ serverName }) => serverName);
  return { path, entries: configs.map((config) => [String(config.serverName), config]) };
}

/** Each place that the agent takes servers from here. The user's own for one repository lie in the user's file. */
export function serverPlaces(view: AgentView): (ReturnType<typeof serversAt> & { scope: ScopeKind })[] {
  const { agent: { personal, user: { mcp } }, context: { disk, root } } = view;
  const places = view.scopes.map((scope) => ({ scope, ...serversAt(view, scope) }));
  if (!mcp || personal?.serversBelow === undefined || root === undefined) return places;
  const key = [personal.serversBelow, cloneOf(disk, root)?.root ?? root, ...mcp.key];
  const { path, value } = view.setting({ ...mcp, key }, "user");
  return [...places, { scope: "user", path, entries: membersOf(value) }];
}
