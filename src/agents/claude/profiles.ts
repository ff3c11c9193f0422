import { absolutePath, type Context } from "../../base/context.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import type { ProfileName } from "../../kit/profile.ts";

/** Claude's profiles live side by side. `recorded` is where the user's own Claude was when they installed. */
export function claudeFolder(
  profile: ProfileName,
  recorded: string | undefined,
  { home }: Context,
): string {
  if (profile.claude?.dir !== undefined) return absolutePath(profile.claude.dir, home, home);
  return profile.name === DEFAULT_PROFILE ? recorded ?? `${home}/.claude` : `${home}/.claude-${profile.name}`;
}
