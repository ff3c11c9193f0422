import type { Artifact } from "../../src/core/artifact.ts";
import { pluginRowArtifacts } from "../dsh.ts";
import { type AgentInstall, type InstallContext, loadingOf } from "../installer.ts";
import { shimPath } from "../shims/mod.ts";
import { definitionArtifacts } from "./definitions.ts";
import { canRunHook, hookArtifacts, hookCommand } from "./hooks.ts";
import { mcpArtifacts } from "./mcp.ts";
import { memoryArtifacts } from "./memories.ts";
import type { RuleLayout } from "./rules/mod.ts";
import { skillArtifacts } from "./skills/mod.ts";

/** An agent with no hook still starts its MCP servers, so one with no tools does the syncing. */
function withSyncServer(install: AgentInstall, facts: InstallContext): AgentInstall {
  const { mcp, pluginRows } = loadingOf(install, facts);
  if (
    facts.root !== undefined || !install.hooks.includes("session-start") || canRunHook(install, facts) ||
    !(mcp ?? pluginRows)
  ) return install;
  const server = {
    name: "kitbag",
    server: { command: shimPath(facts.context), args: ["mcp-serve"] },
    owners: [install.owner],
  };
  return { ...install, servers: [...install.servers, server] };
}

function commandsOf(wanting: AgentInstall, facts: InstallContext): Artifact[] {
  const install = withSyncServer(wanting, facts);
  const bridged = install.hooks.includes("session-start") && canRunHook(install, facts)
    ? hookCommand("session-start", install, facts)
    : undefined;
  return [
    ...mcpArtifacts(install, facts),
    ...hookArtifacts(install, facts),
    ...pluginRowArtifacts(install, bridged, facts),
  ];
}

/** Everything for the agents of one scope. They are planned together, since they share files and folders. */
export function agentArtifacts(
  installs: readonly AgentInstall[],
  layout: RuleLayout,
  facts: InstallContext,
): Artifact[] {
  return [
    ...layout.artifacts(),
    ...memoryArtifacts(installs, facts),
    ...skillArtifacts(installs, facts),
    ...definitionArtifacts(installs, facts),
    ...installs.flatMap((install) => commandsOf(install, facts)),
  ];
}
