import type { AgentList } from "./agent_list.ts";
import { claudeSettings } from "./claude.ts";
import { isCodex, projectTrust } from "./codex.ts";
import { deliver, wantedBy } from "./delivery.ts";
import { displacement } from "./displaced.ts";
import { reportLosses } from "./findings.ts";
import { hooksFound, SESSION_START } from "./hooks.ts";
import type { Diagnosis, Finding, Subject, Verdict } from "./model.ts";
import { givenUp, movedFinding, otherFolder } from "./moved.ts";
import { Probe } from "./probe.ts";
import { checkProvider } from "./provider.ts";
import { ruleFiles } from "./rules.ts";
import { serversFound } from "./servers.ts";
import { fitList } from "./skill_list.ts";
import { skillsFound } from "./skills.ts";

/** The broken settings file that keeps the client from starting. */
function fatalFinding(probe: Probe): Finding | undefined {
  const { quirks, install: { agent } } = probe;
  const scopes = probe.scopes.filter((scope) =>
    scope === "user" || !isCodex(probe) || projectTrust(probe) === "trusted"
  );
  const paths = scopes.flatMap((scope) =>
    quirks.needsSettings && agent[scope].mcp ? probe.setting(agent[scope].mcp, scope).path : []
  );
  const finding = paths.map((path) => probe.broken.get(path)).find(Boolean);
  return finding && { ...finding, reason: `${agent.name} will not start: ${finding.reason}` };
}

export function diagnose(subject: Subject, agentList: AgentList): Diagnosis {
  const probe = new Probe(subject, agentList.context);
  // First, since nothing may be taken from a file that Claude rejects.
  claudeSettings(probe);
  const loads = {
    subject,
    rules: ruleFiles(probe).map((file) => ({ ...file, ...displacement(probe, file, subject, agentList) })),
    skills: skillsFound(probe).map((skill) => ({ ...skill, ...givenUp(probe, skill) })),
    servers: serversFound(probe).map((server) => ({ ...server, ...givenUp(probe, server) })),
    hooks: hooksFound(probe),
  };
  const builtInBytes = fitList(probe, loads.skills);
  const items = wantedBy(subject).map((wanted) => deliver(probe, loads, wanted));
  const fatal = fatalFinding(probe);
  if (fatal) {
    const stopped: Verdict = {
      status: "skipped",
      fault: { code: fatal.code, reason: fatal.reason, remedy: fatal.remedy },
    };
    for (const each of [loads.rules, loads.skills, loads.servers, loads.hooks, items].flat()) {
      Object.assign(each, stopped);
    }
    // Every other finding would rest on settings that could not be read.
    return { ...loads, tier: 2, fatal, builtInBytes: 0, items, gauges: [], findings: [fatal] };
  }
  reportLosses(probe, { ...loads, items });
  const current = otherFolder(probe, subject);
  if (current) probe.report(movedFinding(subject, current, agentList));
  if (subject.profile !== undefined) {
    checkProvider(probe, subject, agentList.resolvedScopes.get("user")?.profiles.get(subject.profile));
  }
  const hasHook = loads.hooks.some(({ name, status }) => name === SESSION_START && status === "loaded");
  return { ...loads, tier: hasHook ? 1 : 2, builtInBytes, items, gauges: probe.gauges, findings: probe.findings };
}
