import type { Artifact } from "../../src/core/artifact.ts";
import { pluginRowArtifacts } from "../dsh.ts";
import { type Facts, loadingOf, type Seat } from "../installer.ts";
import { shimPath } from "../shims/mod.ts";
import { definitionArtifacts } from "./definitions.ts";
import { canRunHook, hookArtifacts, hookCommand } from "./hooks.ts";
import { mcpArtifacts } from "./mcp.ts";
import { memoryArtifacts } from "./memories.ts";
import type { RuleLayout } from "./rules/mod.ts";
import { skillArtifacts } from "./skills/mod.ts";

/** An agent with no hook still starts its MCP servers, so one with no tools does the syncing. */
function withSyncServer(seat: Seat, facts: Facts): Seat {
  const { mcp, pluginRows } = loadingOf(seat, facts);
  if (
    facts.root !== undefined || !seat.hooks.includes("session-start") || canRunHook(seat, facts) || !(mcp ?? pluginRows)
  ) return seat;
  const server = {
    name: "kitbag",
    server: { command: shimPath(facts.context), args: ["mcp-serve"] },
    owners: [seat.owner],
  };
  return { ...seat, servers: [...seat.servers, server] };
}

function commandsOf(wanting: Seat, facts: Facts): Artifact[] {
  const seat = withSyncServer(wanting, facts);
  const bridged = seat.hooks.includes("session-start") && canRunHook(seat, facts)
    ? hookCommand("session-start", seat, facts)
    : undefined;
  return [...mcpArtifacts(seat, facts), ...hookArtifacts(seat, facts), ...pluginRowArtifacts(seat, bridged, facts)];
}

/** Everything for the agents of one scope. They are planned together, since they share files and folders. */
export function agentArtifacts(seats: readonly Seat[], layout: RuleLayout, facts: Facts): Artifact[] {
  return [
    ...layout.artifacts(),
    ...memoryArtifacts(seats, facts),
    ...skillArtifacts(seats, facts),
    ...definitionArtifacts(seats, facts),
    ...seats.flatMap((seat) => commandsOf(seat, facts)),
  ];
}
