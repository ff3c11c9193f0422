import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { absolutePath } from "../../base/paths.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import type { ProfileName } from "../../kit/profile.ts";
import { claude } from "../declarations/claude.ts";

/** Claude's profiles live side by side. `recorded` is where the user's own Claude was when they installed. */
export function claudeFolder(
  profile: ProfileName,
  recorded: string | undefined,
  { home }: Context,
): string {
  if (profile.claude?.dir !== undefined) return absolutePath(profile.claude.dir, home, home);
  return profile.name === DEFAULT_PROFILE ? recorded ?? `${home}/.claude` : `${home}/.claude-${profile.name}`;
}

/** Whether the agent has one folder for each profile. */
export function hasProfiles(agentId: string): boolean {
  return agentId === claude.id;
}

/** Other tools keep `~/.claude-NAME` folders too. One of these names in a folder shows that it is Claude's. */
const SIGNS_OF_CLAUDE = [
  "CLAUDE.md",
  "settings.json",
  ".claude.json",
  "provider.env",
  "rules",
  "skills",
  "agents",
  "commands",
];

export interface ProfileFolder {
  name: string;
  folder: string;
  /** An `empty` one was made to log in to. A `foreign` one is another tool's. */
  use: "used" | "empty" | "foreign";
}

export function isUsedByClaude(disk: Disk, folder: string): boolean {
  return SIGNS_OF_CLAUDE.some((sign) => orElse(() => disk.typeOf(`${folder}/${sign}`)));
}

/** Every `~/.claude-NAME` folder, whether kitbag made it or not. */
export function profileFolders(disk: Disk, home: string): ProfileFolder[] {
  return disk.list(home).flatMap((entry): ProfileFolder[] => {
    const [name, folder] = [/^\.claude-(.+)/.exec(entry)?.[1], `${home}/${entry}`];
    if (!name || orElse(() => disk.typeOf(folder)) !== "folder") return [];
    if (isUsedByClaude(disk, folder)) return [{ name, folder, use: "used" }];
    return [{ name, folder, use: orElse(() => disk.list(folder))?.length === 0 ? "empty" : "foreign" }];
  });
}
