import type { Agent, RulePlace } from "../../src/agents/agent.ts";
import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { DEFINITION_KINDS, KINDS } from "../../src/sources/kinds.ts";
import { code, type Table } from "./markdown.ts";

const NONE = "none";

function promptChannel({ session }: Agent): string {
  return session?.channel ? "hook" : "rule file";
}

function variableForm({ user: { mcp, pluginRows } }: Agent): string {
  if (pluginRows) return code("!!js");
  if (mcp?.shape === "codex") return "passed by name";
  return mcp?.variable ? code(mcp.variable) : NONE;
}

export function agentsTable(): Table {
  return {
    head: ["Agent", "Id", "Known", "Folder", "Moved by", "Session prompts", "MCP variable"],
    rows: BUILT_IN_AGENTS.map((agent) => [
      agent.name,
      [agent.id, ...agent.aliases ?? []].map(code).join(", "),
      agent.checked?.version ? `tested against version ${agent.checked.version}` : "from its documentation",
      code(agent.home.default),
      (agent.home.variables ?? []).map(({ name }) => name).filter((name) => !name.startsWith("KITBAG_")).map(code)
        .join(", "),
      promptChannel(agent),
      variableForm(agent),
    ]),
  };
}

function rulePath({ file, folder, prefix = "kitbag-", suffix = ".md" }: RulePlace): string {
  return file ?? `${folder}/${prefix}*${suffix}`;
}

export function placesTable(scope: "user" | "project"): Table {
  const cell = (path: string | string[] | undefined): string => {
    const [first] = [path].flat();
    return first === undefined ? NONE : code(first.replace("{home}/", ""));
  };
  return {
    head: [
      "Agent",
      "Rules",
      "Skills",
      ...DEFINITION_KINDS.map((kind) => KINDS[kind].plural.replace(/^./, (first) => first.toUpperCase())),
      "MCP servers",
      "Hook",
    ],
    rows: BUILT_IN_AGENTS.map((agent) => {
      const { rules: [rules], skills, mcp, hook, pluginRows } = agent[scope];
      return [
        agent.name,
        ...[
          rules && rulePath(rules),
          skills,
          ...DEFINITION_KINDS.map((kind) => agent[scope][KINDS[kind].place]?.folder),
          mcp?.defaultFile ?? mcp?.file ?? pluginRows,
          hook?.file ?? pluginRows,
        ].map(cell),
      ];
    }),
  };
}

export function notesTable(): Table {
  return {
    head: ["Agent", "Limits"],
    rows: BUILT_IN_AGENTS.flatMap(({ name, notes = [], session }) => {
      const steps = Object.entries(session?.approval ?? {}).map(([scope, step]) =>
        `A ${scope} hook runs once you ${step}.`
      );
      const said = [...notes, ...steps];
      return said.length > 0 ? [[name, said.join(" ")]] : [];
    }),
  };
}
