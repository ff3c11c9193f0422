// A list in a profile's settings replaces the list that it inherits, and with it each `deny` rule that the parent adds.
import { mergedSettings, settingsLayers } from "../../installers/native/settings.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { type Json, sameJson, valueAt } from "../base/json.ts";
import type { ExaminedHome } from "./model.ts";

const DENY = ["permissions", "deny"];

/** Reports the `deny` rules that a list of the profile's own hides. One that `deny-` takes out was meant to go. */
export function reportLackingDenials(view: AgentView, { agent, folder, installs }: ExaminedHome): void {
  const profile = installs.user?.profile;
  if (profile?.extends === undefined) return;
  const layers = view.attempt(() => settingsLayers({ profile, folder }, agent.id, view.contextAt("user"))) ?? [];
  const hider = layers.findLastIndex(({ values }) => valueAt(values, DENY) !== undefined);
  const rulesIn = (count: number): Json[] => [valueAt(mergedSettings(layers.slice(0, count)), DENY) ?? []].flat();
  const kept = rulesIn(layers.length);
  const lacking = rulesIn(Math.max(hider, 0)).filter((rule) => !kept.some((each) => sameJson(each, rule)));
  if (lacking.length === 0) return;
  view.report({
    level: "problem",
    code: "deny",
    path: layers[hider]?.path,
    reason: `its own deny list hides these rules of the profile ${profile.extends}: ${lacking.join(", ")}`,
    remedy: 'Rename "deny" there to "deny+", which adds to the inherited list, and run `kitbag sync`.',
  });
}
