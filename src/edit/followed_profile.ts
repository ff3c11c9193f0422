// A source that follows a session's profile is kept out of the agents that another profile uses too.
import { slotOf } from "../../installers/mod.ts";
import { claude } from "../agents/declarations/claude.ts";
import { Exit, KitbagError, type Notice } from "../base/errors.ts";
import type { Machine } from "../engine/machine.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import { USER } from "../kit/names.ts";

/** A profile that the user did not name, and why it was taken. */
export interface FollowedProfile {
  name: string;
  reason: "session" | "folder";
}

const REASONS = { session: "which this session runs in", folder: "which this folder is bound to" };

export function followedNotices(followed: FollowedProfile | undefined): Notice[] {
  if (!followed) return [];
  const message = `this is for the profile "${followed.name}", ${REASONS[followed.reason]}. ` +
    "Name another with --profile.";
  return [{ level: "info", message }];
}

/** Returns the agents that have one folder for all profiles, unless this profile installed it. */
function sharedAgents(machine: Machine, profile: string, ids: readonly string[]): string[] {
  const { profiles, records } = new ScopeInstalls(machine, USER);
  return ids.filter((id) => {
    const slot = slotOf(id, profiles.get(profile) ?? { name: profile });
    const hasOwnFolder = slot !== id;
    return !hasOwnFolder && records.get(slot)?.profile !== profile;
  });
}

/** Returns those of the agents that are the profile's own. Every profile has its own Claude. */
export function ownAgents(machine: Machine, profile: string, ids: readonly string[]): string[] {
  const shared = sharedAgents(machine, profile, ids);
  const own = ids.filter((id) => !shared.includes(id));
  return own.length > 0 ? own : [claude.id];
}

export function requireOwnAgents(machine: Machine, profile: string, ids: readonly string[]): void {
  const shared = sharedAgents(machine, profile, ids).join(" and ");
  if (shared === "") return;
  throw new KitbagError(Exit.refused, `this is for the profile "${profile}", which shares ${shared} with the others`, {
    remedy: `Leave ${shared} out of -a. If other profiles may have it too, give --profile default.`,
  });
}
