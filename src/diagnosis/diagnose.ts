import { wouldPublish } from "../../installers/content/rules/hidden.ts";
import { hasProfiles } from "../agents/claude/profiles.ts";
import { edit, type Finding, type LoadState, type RuleFile, skipped, SYNC } from "../agents/loading/findings.ts";
import { SESSION_START } from "../agents/loading/hooks.ts";
import { ruleFiles } from "../agents/loading/rule_files.ts";
import { fallbackPlaces } from "../agents/loading/rules.ts";
import { fitList } from "../agents/loading/skill_list.ts";
import { skillsFound } from "../agents/loading/skills.ts";
import { AgentView } from "../agents/loading/view.ts";
import { basename } from "../base/path.ts";
import { blockNamesIn, usersPart } from "../formats/block.ts";
import { keeps, type Mode } from "../kit/mode.ts";
import type { AgentList } from "./agent_list.ts";
import { deliver, expectedBy } from "./delivery.ts";
import { reportLackingDenials } from "./denials.ts";
import { reportLosses } from "./findings.ts";
import { measureIndex } from "./memory.ts";
import type { Diagnosis, ExaminedHome } from "./model.ts";
import { lostToVariable, movedFinding, otherFolder } from "./moved.ts";
import { checkProvider } from "./provider.ts";
import { linkCommand } from "./remedies.ts";
import { hooksFound, serversFound } from "./runnables.ts";

function copyByHand(hider: string): string {
  return edit(hider, "Copy its text there, outside kitbag's blocks");
}

/** For a file of the user's that one of ours hides. Moving ours aside would last only until the next sync. */
function remedyFor(
  view: AgentView,
  { path, scope }: RuleFile,
  hider: string,
  examined: ExaminedHome,
  agentList: AgentList,
): string {
  const { id, name } = examined.agent;
  if (view.attempt(() => wouldPublish(path, hider, view.contextAt(scope)))) {
    return `Git does not share it, so kitbag makes no copy. Put what ${name} needs of it in your user-level rules.`;
  }
  // A file that only this machine's settings name gets no copy.
  if (scope === "project" && fallbackPlaces(view).some(({ file }) => file === basename(path))) return copyByHand(hider);
  if (examined.installs[scope]) return SYNC;
  const text = view.text(hider) ?? "";
  const ref = agentList.resolvedScopes.get(scope)?.refs.find(({ block }) => blockNamesIn(text).includes(block));
  return ref ? `Run ${linkCommand(ref, id, scope)}, and that file will hold a copy.` : copyByHand(hider);
}

/** The state of a hidden file, with a remedy that lasts, where the one that hides it has rules of ours. */
function displacement(
  view: AgentView,
  file: RuleFile,
  examined: ExaminedHome,
  agentList: AgentList,
): LoadState | undefined {
  const { hider, fault } = file;
  const text = hider === undefined ? "" : view.text(hider) ?? "";
  if (!hider || fault?.code !== "shadowed" || usersPart(text) === text) return undefined;
  if (usersPart(text).trim() !== "") {
    return skipped(fault.code, fault.reason, copyByHand(hider));
  }
  return skipped("displaced", `${fault.reason}, which kitbag made`, remedyFor(view, file, hider, examined, agentList));
}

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

/** With a mode, what a launch in that mode loads. */
export function diagnose(examined: ExaminedHome, agentList: AgentList, mode?: Mode): Diagnosis {
  const view = new AgentView(examined, agentList.context);
  // First, since nothing may be taken from a file that the client rejects.
  view.layers();
  const loads = {
    examined,
    rules: ruleFiles(view).map((file) => ({ ...file, ...displacement(view, file, examined, agentList) })),
    skills: skillsFound(view).filter(({ name }) => keeps(mode?.skills, name)).map((skill) => ({
      ...skill,
      ...lostToVariable(view, skill),
    })),
    servers: serversFound(view).filter(({ name }) => keeps(mode?.mcp, name)).map((server) => ({
      ...server,
      ...lostToVariable(view, server),
    })),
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
  if (examined.profile !== undefined && hasProfiles(examined.agent.id)) {
    checkProvider(view, examined, agentList.resolvedScopes.get("user")?.profiles.get(examined.profile));
  }
  reportLackingDenials(view, examined);
  const hasHook = loads.hooks.some(({ name, status }) => name === SESSION_START && status === "loaded");
  const index = measureIndex(view, examined, agentList, hasHook);
  return { ...loads, tier: hasHook ? 1 : 2, builtInBytes, items, index, gauges: view.gauges, findings: view.findings };
}
