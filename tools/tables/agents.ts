import type { Agent, RulePlace } from "../../src/agents/agent.ts";
import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { code, type Table } from "./markdown.ts";

function rulePath({ file, folder }: RulePlace): string {
  return (file ?? `${folder}/`).replace("{home}/", "");
}

export function agentsTable(): Table {
  const rulesOf = ({ rules: [first] }: Agent["user"]): string => first ? code(rulePath(first)) : "none";
  return {
    head: ["Id", "Tested", "Folder", "Rules", "Project's rules"],
    rows: BUILT_IN_AGENTS.map(({ id, aliases = [], checked, home, user, project }) => [
      [id, ...aliases].map(code).join(", "),
      checked?.version ?? "no",
      code(home.default),
      rulesOf(user),
      rulesOf(project),
    ]),
  };
}

export function notesTable(): Table {
  return {
    head: ["Agent", "Limits"],
    rows: BUILT_IN_AGENTS.flatMap(({ name, notes = [] }) => notes.length > 0 ? [[name, notes.join(" ")]] : []),
  };
}
