// A file of the user's that is hidden by one that kitbag made. Moving ours aside would last only until the next sync.
import { basename } from "node:path";
import { wouldPublish } from "../../../installers/content/rules/hidden.ts";
import { edit, type LoadState, type RuleFile, skipped, SYNC } from "../../agents/loading/findings.ts";
import { fallbackPlaces } from "../../agents/loading/rules.ts";
import type { AgentView } from "../../agents/loading/view.ts";
import { blockNamesIn, usersPart } from "../../formats/markers.ts";
import type { AgentList } from "./agent_list.ts";
import type { ExaminedHome } from "./model.ts";
import { linkCommand } from "./remedies.ts";

function copyByHand(hider: string): string {
  return edit(hider, "Copy its text there, outside kitbag's blocks");
}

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
export function displacement(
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
