import type { Finding, LoadState } from "../../agents/loading/findings.ts";
import { SESSION_START } from "../../agents/loading/hooks.ts";
import { ruleFiles } from "../../agents/loading/rule_files.ts";
import { fitList } from "../../agents/loading/skill_list.ts";
import { skillsFound } from "../../agents/loading/skills.ts";
import { AgentView } from "../../agents/loading/view.ts";
import type { AgentList } from "./agent_list.ts";
import { deliver, expectedBy } from "./delivery.ts";
import { displacement } from "./displaced.ts";
import { reportLosses } from "./findings.ts";
import type { Diagnosis, ExaminedHome } from "./model.ts";
import { lostToVariable, movedFinding, otherFolder } from "./moved.ts";
import { checkProvider } from "./provider.ts";
import { hooksFound, serversFound } from "./runnables.ts";

/** The broken settings file that keeps the client from starting. */
function fatalFinding(view: AgentView): Finding | undefined {
  const { quirks, agent } = view;
  const scopes = view.scopes.filter((scope) => scope === "user" || !view.client.distrust?.(view));
  const paths = scopes.flatMap((scope) =>
    quirks.needsSettings && agent[scope].mcp ? view.setting(agent[scope].mcp, scope).path : []
  );
  const finding = paths.map((path) => view.broken.get(path)).find(Boolean);
  return finding && { ...finding, reason: `${agent.name} will not start: ${finding.reason}` };
}

export function diagnose(examined: ExaminedHome, agentList: AgentList): Diagnosis {
  const view = new AgentView(examined, agentList.context);
  // First, since nothing may be taken from a file that the client rejects.
  view.layers();
  const loads = {
    examined,
    rules: ruleFiles(view).map((file) => ({ ...file, ...displacement(view, file, examined, agentList) })),
    skills: skillsFound(view).map((skill) => ({ ...skill, ...lostToVariable(view, skill) })),
    servers: serversFound(view).map((server) => ({ ...server, ...lostToVariable(view, server) })),
    hooks: hooksFound(view),
  };
  const builtInBytes = fitList(view, loads.skills);
  const items = expectedBy(examined).map((expected) => deliver(view, loads, expected));
  const fatal = fatalFinding(view);
  if (fatal) {
    const stopped: LoadState = {
      status: "skipped",
      fault: { code: fatal.code, reason: fatal.reason, remedy: fatal.remedy },
    };
    for (const each of [loads.rules, loads.skills, loads.servers, loads.hooks, items].flat()) {
      Object.assign(each, stopped);
    }
    // Every other finding would rest on settings that could not be read.
    return { ...loads, tier: 2, fatal, builtInBytes: 0, items, gauges: [], findings: [fatal] };
  }
  reportLosses(view, { ...loads, items });
  const current = otherFolder(view, examined);
  if (current) view.report(movedFinding(examined, current, agentList));
  if (examined.profile !== undefined) {
    checkProvider(view, examined, agentList.resolvedScopes.get("user")?.profiles.get(examined.profile));
  }
  const hasHook = loads.hooks.some(({ name, status }) => name === SESSION_START && status === "loaded");
  return { ...loads, tier: hasHook ? 1 : 2, builtInBytes, items, gauges: view.gauges, findings: view.findings };
}
