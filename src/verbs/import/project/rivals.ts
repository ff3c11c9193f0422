// What ruler and rulesync call things.
import { orElse } from "../../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../../base/json.ts";
import { formatOf, parseData } from "../../../formats/data.ts";
import { listOf } from "../../../sources/document.ts";
import type { Survey } from "./survey.ts";

const AGENT_NAMES: Record<string, string> = {
  claudecode: "claude",
  codexcli: "codex",
  agentsmd: "codex",
  geminicli: "gemini",
  qwencode: "qwen",
};
/** What stays of each. Once the kit is there, running one of them would write its output again. */
const OWN_FILES = [".ruler", ".rulesync", "rulesync.jsonc", "rulesync.lock", "skills-lock.json"];

export function agentsNamed({ machine }: Survey, names: readonly string[]): string[] {
  return names.flatMap((name) => machine.agent(AGENT_NAMES[name] ?? name)?.id ?? []);
}

export function dataIn(survey: Survey, name: string): JsonObject | undefined {
  const text = survey.text(name);
  const data = text === undefined ? undefined : orElse(() => parseData(text, formatOf(name)));
  if (text !== undefined && !isObject(data)) survey.leave(name, "they cannot be read");
  return isObject(data) ? data : undefined;
}

/** rulesync keeps each tool's frontmatter under that tool's name. Claude's is the form that a kit has. */
export function withoutRivalKeys(survey: Survey, data: JsonObject): JsonObject {
  const isRivals = ([key, value]: [string, Json | undefined]): boolean =>
    key === "targets" || isObject(value) && agentsNamed(survey, [key]).length > 0;
  return {
    ...Object.fromEntries(Object.entries(data).filter((field) => !isRivals(field))),
    ...isObject(data.claudecode) && data.claudecode,
  };
}

export function noteRivals(survey: Survey): void {
  const [ruler, rulesync] = [dataIn(survey, ".ruler/ruler.toml"), dataIn(survey, "rulesync.jsonc")];
  const targets = [
    ...listOf(ruler?.default_agents),
    ...isObject(rulesync?.targets) ? Object.keys(rulesync.targets) : listOf(rulesync?.targets),
  ];
  for (const id of agentsNamed(survey, targets)) survey.agents.add(id);
  const unknown = targets.filter((name) =>
    !["*", "agentsskills"].includes(name) && agentsNamed(survey, [name]).length === 0
  );
  if (unknown.length > 0) {
    survey.notices.push({
      level: "warning",
      message: `kitbag has no agent for the targets ${unknown.join(", ")}, so their files stay as they are`,
    });
  }
  for (const name of OWN_FILES.filter((each) => survey.machine.disk.typeOf(survey.path(each)))) {
    survey.leave(name, "no agent loads them; delete them, and whatever runs their tool, once the kit is committed");
  }
}
