import { MCP_JSON } from "../agents/declarations/shapes.ts";
import { declarationOf } from "../agents/mcp_shapes.ts";
import { Exit, KitbagError, orElse, withFlags } from "../base/errors.ts";
import { isObject, type JsonObject, mapText } from "../base/json.ts";
import { unknownName } from "../base/words.ts";
import { validate } from "../formats/validate.ts";
import { refuseCredentials } from "../kit/credentials.ts";
import type { McpServer } from "../kit/mcp.ts";
import type { Plugin } from "../sources/item.ts";
import { PLUGIN_ROOT } from "../sources/plugin_parts.ts";
import { type DeclaredPlugin, partFiles } from "../sources/plugins.ts";
import type { SourceTree } from "../sources/tree.ts";
import defer * as mcp from "../kit/mcp.ts";

export interface OfferedServer {
  name: string;
  path: string;
  plugin: Plugin;
  declared: JsonObject;
}

export interface ChosenServer {
  server: McpServer;
  further: JsonObject;
  /** For one of a repository's own, the file that declares it. */
  path?: string;
}

/** They describe a server to a person, and change nothing. */
const DESCRIBING = ["description", "title", "note"];

/** The servers of a source's plugins, with or without the `mcpServers` wrapper. Reading installs none. */
export function offeredServers(
  tree: SourceTree,
  plugins: readonly DeclaredPlugin[],
  isWanted: boolean,
): OfferedServer[] {
  return plugins.flatMap((each) => {
    const read = (): ReturnType<typeof partFiles> => partFiles(tree, each, "mcpServers", ".mcp.json");
    return (isWanted ? read() : orElse(read) ?? []).flatMap(({ path, data }) =>
      Object.entries(isObject(data.mcpServers) ? data.mcpServers : data)
        .flatMap(([name, declared]) => isObject(declared) ? { name, path, plugin: each.plugin, declared } : [])
    );
  });
}

export function chosenServer(offered: readonly OfferedServer[], name: string, inProject: boolean): ChosenServer {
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
  const placed = mapText(declared, (text) => text.replaceAll("${CLAUDE_PLUGIN_ROOT}", () => plugin.root));
  // Only a shell would fill in the form without braces, and it has no such variable.
  if (JSON.stringify(placed).search(PLUGIN_ROOT) >= 0) {
    placed.env = { CLAUDE_PLUGIN_ROOT: plugin.root, ...isObject(placed.env) && placed.env };
  }
  const read = declarationOf(placed, { file: path, ...MCP_JSON });
  return {
    server: validate(mcp.mcpServerSchema, read.declared, { path, exit: Exit.refused }),
    further: Object.fromEntries(Object.entries(read.extra).filter(([key]) => !DESCRIBING.includes(key))),
  };
}
