// Puts the user's MCP servers in a manifest, and decides which of their own entries stay.
import { translate } from "../../agents/mcp_shapes.ts";
import { canonicalJson, type JsonObject } from "../../base/json.ts";
import { type McpServer, mcpServerSchema } from "../../kit/mcp.ts";
import { USER } from "../../state/state.ts";
import type { ManifestEditor } from "../shared/kit/manifest_editor.ts";
import { setEntriesLeft } from "./left_in_place.ts";
import { CHOOSE, type ImportedHome, type ImportScan } from "./scan.ts";
import { findServers, type FoundServer, variablesIn, withServers } from "./servers.ts";

/** A variable that a manifest has already may stand for another token. */
export function reserveVariables({ machine: { disk }, tokens }: ImportScan, kit: string): void {
  const manifests = disk.list(`${kit}/profiles`).filter((name) => /\.ya?ml$/.test(name));
  for (const name of manifests.flatMap((file) => variablesIn(disk.text(`${kit}/profiles/${file}`) ?? ""))) {
    tokens.set(name, "");
  }
}

/** Equal for two servers that differ only in what their variables are called. */
function outline({ type, command, args = [], env = {}, url, headers = {} }: McpServer, extra: JsonObject = {}): string {
  return canonicalJson([type === "sse", command, args, env, url, headers, extra]).replace(/\$\{\w+\}/g, "${}");
}

/** Says what becomes of the user's entry, and tells whether it stays theirs. `declared` is what the manifest had. */
function stays(scan: ImportScan, found: FoundServer, declared: McpServer | undefined, mayAdopt: boolean): boolean {
  const { name, agentHome, path, extra, references } = found;
  const [own, { agent }] = [mcpServerSchema.parse(found.declared), agentHome];
  if (declared && outline(declared, declared.extra?.[agent.id]) !== outline(own, extra)) {
    scan.skip(path, `the MCP server ${name}, which differs from the manifest's. ${CHOOSE}`);
    return true;
  }
  const server = declared ?? own;
  const isUnsayable = agent.user.mcp !== undefined && translate(server, agent.user.mcp).unsaid.length > 0;
  const variables = variablesIn(canonicalJson(server)).filter((each) => !references.includes(each));
  const needsVariables = variables.length + found.variables.length > 0;
  const isKept = !mayAdopt || isUnsayable || (needsVariables && !scan.force);
  if (!declared && JSON.stringify(own).includes(`${scan.machine.context.home}/`)) {
    scan.warnOfHomePath(path, `MCP server ${name}`);
  }
  if (variables.length === 0) return isKept;
  const here = isUnsayable
    ? `Here your entry stays as it is, since ${agent.name} cannot fill in a variable there.`
    : isKept
    ? "Here your entry stays as it is, until `kitbag import --force`."
    : "Set it here too.";
  const named = variables.map((each) => `\${${each}}`).join(", ");
  scan.warn(path, `MCP server ${name}: the kit has ${named} for its token; set that on each machine. ${here}`);
  return isKept;
}

export function declareServers(
  scan: ImportScan,
  editor: ManifestEditor,
  agentHomes: readonly ImportedHome[],
  mayAdopt: (path: string) => boolean,
): void {
  const { machine } = scan;
  const declared = Object.entries(machine.profile(editor.kit, editor.profile).mcp ?? {});
  const declaredAs = (name: string, { agent }: ImportedHome): McpServer | undefined =>
    declared.find(([key, server]) => (server.name ?? key) === name && (server.agents?.includes(agent.id) ?? true))
      ?.[1];
  const fresh: FoundServer[] = [];
  for (const agentHome of agentHomes) {
    const { found, names } = findServers(scan, agentHome);
    fresh.push(...found.filter(({ name }) => !declaredAs(name, agentHome)));
    const left = names.filter((name) => {
      const server = found.find((each) => each.name === name);
      // One that was skipped must not be replaced by the manifest's of that name.
      if (!server) return declaredAs(name, agentHome) !== undefined;
      return stays(scan, server, declaredAs(name, agentHome), mayAdopt(server.path));
    });
    setEntriesLeft(machine.intent(USER), agentHome.slot, ["server"], left.map((name) => `server ${name}`));
  }
  if (fresh.length > 0) editor.set("mcp", withServers(editor.get("mcp"), fresh));
}
