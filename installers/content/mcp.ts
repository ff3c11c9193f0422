import { loadingOf, settingsFile } from "../../src/agents/loading/places.ts";
import { translate } from "../../src/agents/mcp_shapes.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import type { McpServer } from "../../src/kit/mcp.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";

export interface WantedServer {
  name: string;
  server: McpServer;
  origin?: string;
  owners: string[];
  /** The user's own entry of this name holds a token that the kit does not, so it stays until `--force`. */
  yields?: boolean;
}

export function mcpArtifacts(install: AgentInstall, context: InstallContext): Artifact[] {
  const { agent, servers } = install;
  const { mcp: place, pluginRows } = loadingOf(install, context);
  const warn = (message: string): number => context.notices.push({ level: "warning", message });
  if (!place && !pluginRows && servers.length > 0) {
    warn(`${agent.name} has no MCP file at this scope; skipped ${servers.map(({ name }) => name).join(", ")}`);
  }
  if (!place) return [];
  return servers.map(({ name, server, origin, owners, yields }) => {
    const { entry, unsaid } = translate(server, place);
    if (unsaid.length > 0) warn(`MCP server ${name}: ${agent.name} cannot say ${[...new Set(unsaid)].join(", ")}`);
    return {
      kind: "entry",
      path: settingsFile(place, install, context),
      format: place.format,
      key: [...place.key, name],
      value: { ...entry, ...server.extra?.[agent.id] },
      mode: context.root === undefined ? 0o600 : undefined,
      label: `MCP server ${name}`,
      grants: true,
      origin,
      owners,
      yields,
    };
  });
}
