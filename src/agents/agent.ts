// The types of an agent's declaration. Their fields are explained in the schema, which only `agents.json` loads.
import type * as z from "zod/mini";
import type { agentSchema } from "./schema.ts";

export type Agent = z.output<typeof agentSchema>;
export type Loading = Agent["user"];
export type RulePlace = Loading["rules"][number];
export type DefinitionPlace = NonNullable<Loading["subagents"]>;
export type McpPlace = NonNullable<Loading["mcp"]>;
export type HookPlace = NonNullable<Loading["hook"]>;
export type Setting = NonNullable<RulePlace["listedIn"]>;

export type Quirks = NonNullable<Agent["quirks"]>;
export type SkillFlaw = NonNullable<Quirks["refuses"]>[number];

export type SettingsPlace = NonNullable<Loading["settings"]>;
