import { loadingOf } from "../../src/agents/loading/places.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { pluginRowArtifacts } from "../dsh.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";
import { shimPath } from "../shims/mod.ts";
import { definitionArtifacts } from "./definitions.ts";
import { canRunHook, hookArtifacts, hookCommand } from "./hooks.ts";
import { mcpArtifacts } from "./mcp.ts";
import { memoryArtifacts } from "./memories.ts";
import type { RuleLayout } from "./rules/mod.ts";
import { skillArtifacts } from "./skills/mod.ts";

/** An agent with no hook still starts its MCP servers, so one with no tools does the syncing. */
function withSyncServer(install: AgentInstall, context: InstallContext): AgentInstall {
  const { mcp, pluginRows } = loadingOf(install, context);
  if (
    context.root !== undefined || !install.hooks.includes("session-start") || canRunHook(install, context) ||
    !(mcp ?? pluginRows)
  ) return install;
  const server = {
    name: "kitbag",
    server: { command: shimPath(context), args: ["mcp-serve"] },
    owners: [install.owner],
  };
  return { ...install, servers: [...install.servers, server] };
}

function commandsOf(wanting: AgentInstall, context: InstallContext): Artifact[] {
  const install = withSyncServer(wanting, context);
  const bridged = install.hooks.includes("session-start") && canRunHook(install, context)
    ? hookCommand("session-start", install, context)
    : undefined;
  return [
    ...mcpArtifacts(install, context),
    ...hookArtifacts(install, context),
    ...pluginRowArtifacts(install, bridged, context),
  ];
}

/** Everything for the agents of one scope. They are planned together, since they share files and folders. */
export function agentArtifacts(
  installs: readonly AgentInstall[],
  layout: RuleLayout,
  context: InstallContext,
): Artifact[] {
  return [
    ...layout.artifacts(),
    ...memoryArtifacts(installs, context),
    ...skillArtifacts(installs, context),
    ...definitionArtifacts(installs, context),
    ...installs.flatMap((install) => commandsOf(install, context)),
  ];
}
