import { Exit, KitbagError, withFlags } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import type { SourceEntry } from "../entry.ts";
import { CONTENT_FOLDERS } from "../kinds.ts";
import { SOURCE_LIMITS } from "../tree.ts";

/** Where a repository that is no source by design keeps its own skills. */
export const AGENT_SKILL_FOLDERS = [".agents/skills", ".claude/skills"];

/** Where a source for Copilot keeps its rules. */
export const INSTRUCTIONS_FOLDER = "instructions";

export type Extent = Pick<SourceEntry, "subdir" | "fullDepth">;

export interface TreeEntry {
  path: string;
  isLink: boolean;
}

/** The paths of a tree that discovery can reach; nothing when that is all of it. */
export function neededPaths(entries: readonly TreeEntry[], { subdir, fullDepth }: Extent): string[] | undefined {
  const base = subdir ? `${subdir}/` : "";
  const tops = new Set(
    entries.filter(({ path }) => path.startsWith(base)).map(({ path }) => path.slice(base.length).split("/")[0]),
  );
  const conventional = CONTENT_FOLDERS.filter((name) => tops.has(name));
  // A plugin or a root skill may refer to any file beside it.
  const isWhole = fullDepth || conventional.length === 0 ||
    [".claude-plugin", "SKILL.md", "skill.md"].some((name) => tops.has(name)) ||
    entries.some(({ path }) => path === `${base}hooks/hooks.json`);
  const parts = [...conventional, ...AGENT_SKILL_FOLDERS, INSTRUCTIONS_FOLDER, "hooks", ".mcp.json"];
  const narrowed = isWhole && !subdir
    ? undefined
    : [...isWhole ? [base.slice(0, -1)] : parts.map((name) => base + name), ".gitmodules"];
  const touches = ({ path }: TreeEntry): boolean =>
    narrowed?.some((each) => isWithin(each, path) || isWithin(path, each)) ?? true;
  const needed = entries.some((entry) => entry.isLink && touches(entry)) ? undefined : narrowed;
  if ((needed ? entries.filter(touches) : entries).length <= SOURCE_LIMITS.files) return needed;
  const remedy = withFlags("Take a part of it with --from SUBDIR.", "from");
  throw new KitbagError(Exit.overBudget, `it has over ${SOURCE_LIMITS.files} files`, { remedy });
}
