import { hasProfiles } from "../../agents/claude/profiles.ts";
import { isCarried } from "../../agents/loading/findings.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { defaultFolder } from "../../agents/registry.ts";
import { orElse } from "../../base/errors.ts";
import { valueAt } from "../../base/json.ts";
import type { Diagnosis } from "../../diagnosis/model.ts";
import { stateFile } from "../../runtime/launch/claude/settings.ts";

export interface SkillUse {
  name: string;
  bytes: number;
  /** An ISO time, or null for never. */
  lastUsed: string | null;
}

/** The longest unused first. Only Claude keeps such a record, and only once it has run in that folder. */
export function skillUse(
  { examined: { agent, folder }, skills }: Diagnosis,
  context: ScopeContext,
): SkillUse[] | undefined {
  const isUsualFolder = folder === defaultFolder(agent, context);
  const state = hasProfiles(agent.id) && orElse(stateFile(context.disk, context, { folder, isUsualFolder }).read);
  if (!state || !(state.skillUsage ?? state.numStartups ?? state.firstStartTime)) return undefined;
  return skills.filter(isCarried).map(({ name, bytes }) => {
    const time = new Date(Number(valueAt(state, ["skillUsage", name, "lastUsedAt"])));
    return { name, bytes, lastUsed: time.toJSON() as string | null };
  }).sort((a, b) => (a.lastUsed ?? "").localeCompare(b.lastUsed ?? "") || b.bytes - a.bytes);
}
