import type { Artifact } from "../core/artifact.ts";
import { definitionArtifacts } from "./definitions.ts";
import { mcpArtifacts } from "./mcp.ts";
import { memoryArtifacts } from "./memories.ts";
import { ruleArtifacts } from "./rules.ts";
import type { Facts, Seat } from "./seat.ts";
import { skillArtifacts } from "./skills.ts";

/** Everything for the agents of one scope. They are planned together, since they share files and folders. */
export function agentArtifacts(seats: readonly Seat[], facts: Facts): Artifact[] {
  return [
    ...ruleArtifacts(seats, facts),
    ...memoryArtifacts(seats, facts),
    ...skillArtifacts(seats, facts),
    ...definitionArtifacts(seats, facts),
    ...seats.flatMap((seat) => mcpArtifacts(seat, facts)),
  ];
}
