import { Exit, KitbagError, orElse, withFlags } from "../base/errors.ts";
import { isObject, type Json } from "../base/json.ts";
import { unknownName } from "../base/words.ts";
import { validate } from "../formats/validate.ts";
import { refuseCredentials } from "../kit/credentials.ts";
import type { McpServer } from "../kit/mcp.ts";
import defer * as mcp from "../kit/mcp.ts";
import type { Plugin } from "../sources/item.ts";
import { readJsonFile } from "../sources/plugins.ts";
import type { SourceTree } from "../sources/tree.ts";

export interface OfferedServer {
  name: string;
  path: string;
  plugin: Plugin;
  declared: Json;
}

/** The servers of a source's `.mcp.json` files, with or without the `mcpServers` wrapper. Reading installs none. */
export function offeredServers(tree: SourceTree, plugins: readonly Plugin[], isWanted: boolean): OfferedServer[] {
  return plugins.flatMap((plugin) => {
    const path = `${plugin.root}/.mcp.json`;
    const data = (isWanted ? readJsonFile(tree, path) : orElse(() => readJsonFile(tree, path))) ?? {};
    return Object.entries(isObject(data.mcpServers) ? data.mcpServers : data)
      .flatMap(([name, declared]) => isObject(declared) ? { name, path, plugin, declared } : []);
  });
}

function withPluginRoot(value: Json, root: string): Json {
  if (typeof value === "string") return value.replaceAll("${CLAUDE_PLUGIN_ROOT}", () => root);
  if (Array.isArray(value)) return value.map((item) => withPluginRoot(item, root));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withPluginRoot(item, root)]))
    : value;
}

export function chosenServer(offered: readonly OfferedServer[], name: string, inProject: boolean): McpServer {
  const found = offered.find((each) => each.name === name);
  if (!found) throw unknownName("MCP server", name, offered.map((each) => each.name));
  const { path, plugin, declared } = found;
  if (inProject && JSON.stringify(declared).includes("CLAUDE_PLUGIN_ROOT")) {
    throw new KitbagError(Exit.refused, `${name} runs from its source's folder, which a project's files cannot name`, {
      path,
      remedy: withFlags("Add it with -g.", "global"),
    });
  }
  refuseCredentials(declared, path, "");
  const resolved = withPluginRoot(declared, plugin.root);
  const known = Object.entries(isObject(resolved) ? resolved : {}).filter(([key]) =>
    ["type", "command", "args", "env", "url", "headers"].includes(key)
  );
  return validate(mcp.mcpServerSchema, Object.fromEntries(known), { path, exit: Exit.refused });
}
