import { inPlaceArtifacts } from "./in_place.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import type { DefinitionKind, Kind } from "../../src/sources/kinds.ts";
import type { AgentInstall, InstallContext, Installer } from "../installer.ts";
import { definitionArtifacts } from "./definitions.ts";
import { mcpArtifacts } from "./mcp.ts";
import { memoryArtifacts } from "./memories.ts";
import { checkPromptBudget } from "./prompts.ts";
import { ruleLayoutOf } from "./rules/mod.ts";
import { skillArtifacts } from "./skills/mod.ts";

type Maker = (installs: readonly AgentInstall[], context: InstallContext) => Artifact[];

/** What makes each kind's artifacts. Rules, prompts and the lines for memories share the agents' rule files. */
const MAKERS: Record<Exclude<Kind, DefinitionKind | "prompt"> | "definition", Maker> = {
  rule: (_installs, context) => ruleLayoutOf(context).artifacts(),
  memory: memoryArtifacts,
  skill: skillArtifacts,
  definition: definitionArtifacts,
};

/** An item with a place of its own has that place, though another of its name would be translated to it. */
function itemArtifacts(context: InstallContext): Artifact[] {
  const inPlace = inPlaceArtifacts(context.agentInstalls, context);
  const taken = new Set(inPlace.map(({ path }) => path));
  const translated = Object.values(MAKERS).flatMap((make) => make(context.agentInstalls, context));
  return [...inPlace, ...translated.filter(({ path }) => !taken.has(path))];
}

/** The items and MCP servers of every agent. They are placed together, since agents read each other's files. */
export const content: Installer = {
  id: "shared content",
  implicit: true,
  prepare: checkPromptBudget,
  artifacts: (_installs, context) => [
    ...itemArtifacts(context),
    ...context.agentInstalls.flatMap((install) => mcpArtifacts(install, install.servers, context)),
  ],
};
