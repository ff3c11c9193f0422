// A file of the user's that is hidden by one that kitbag made. Moving ours aside would last only until the next sync.
import { wouldPublish } from "../../../installers/content/rules/hidden.ts";
import { blockNamesIn, usersPart } from "../../formats/markers.ts";
import type { AgentList } from "./agent_list.ts";
import { type RuleFile, skipped, type Subject, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { linkCommand } from "./remedies.ts";
import { edit, SYNC } from "./wording.ts";

function remedyFor(
  probe: Probe,
  { path, scope }: RuleFile,
  hider: string,
  subject: Subject,
  agentList: AgentList,
): string {
  const { id, name } = subject.agent;
  if (probe.attempt(() => wouldPublish(path, hider, probe.contextAt(scope)))) {
    return `Git does not share it, so kitbag makes no copy. Put what ${name} needs of it in your user-level rules.`;
  }
  if (subject.installs[scope]) return SYNC;
  const text = probe.text(hider) ?? "";
  const ref = agentList.resolvedScopes.get(scope)?.refs.find(({ block }) => blockNamesIn(text).includes(block));
  return ref
    ? `Run ${linkCommand(ref, id, scope)}, and that file will hold a copy.`
    : edit(hider, "Copy its text there, outside kitbag's blocks");
}

/** A better verdict on a hidden file, where the one that hides it has rules of ours. */
export function displacement(
  probe: Probe,
  file: RuleFile,
  subject: Subject,
  agentList: AgentList,
): Verdict | undefined {
  const { hider, fault } = file;
  const text = hider === undefined ? "" : probe.text(hider) ?? "";
  if (!hider || fault?.code !== "shadowed" || usersPart(text) === text) return undefined;
  if (usersPart(text).trim() !== "") {
    return skipped(fault.code, fault.reason, edit(hider, "Copy its text there, outside kitbag's blocks"));
  }
  return skipped("displaced", `${fault.reason}, which kitbag made`, remedyFor(probe, file, hider, subject, agentList));
}
