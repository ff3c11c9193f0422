import { Exit, KitbagError, withFlags } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import type { SourceEntry } from "../entry.ts";
import { CONTENT_FOLDERS } from "../kinds.ts";
import { EXTENSION_MANIFEST, MARKETPLACE_FILES } from "../plugin_parts.ts";
import { SOURCE_LIMITS } from "../tree.ts";

/** Where a repository that is no source by design keeps its own skills. */
export const AGENT_SKILL_FOLDERS = [".agents/skills", ".claude/skills"];

/** Where a source for Copilot keeps its rules. */
export const INSTRUCTIONS_FOLDER = "instructions";

/** By these a source installs itself. */
export const SETUP_SCRIPTS = ["setup", "setup.sh", "install", "install.sh"];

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
  const strays = entries.filter(({ path }) => path.startsWith(base)).map(({ path }) => path.slice(base.length))
    .filter((name) => /^(?!skills\/|\.).+\/SKILL\.md$/.test(name));
  // A plugin or a root skill may refer to any file beside it.
  const isWhole = fullDepth || conventional.length === 0 ||
    [".claude-plugin", ".codex-plugin", EXTENSION_MANIFEST, "SKILL.md", "skill.md"].some((name) => tops.has(name)) ||
    entries.some(({ path }) => path === `${base}hooks/hooks.json` || path === base + MARKETPLACE_FILES[1]) ||
    // Skills that lie outside skills/ are installed or named, so they must be seen.
    strays.some((name) => !tops.has("skills") || name.split("/").length === 2);
  const parts = [...conventional, ...AGENT_SKILL_FOLDERS, INSTRUCTIONS_FOLDER, "hooks", ".mcp.json"];
  const narrowed = isWhole && !subdir
    ? undefined
    : [...isWhole ? [base.slice(0, -1)] : parts.map((name) => base + name), ".gitmodules", ...SETUP_SCRIPTS];
  const touches = ({ path }: TreeEntry): boolean =>
    narrowed?.some((each) => isWithin(each, path) || isWithin(path, each)) ?? true;
  const needed = entries.some((entry) => entry.isLink && touches(entry)) ? undefined : narrowed;
  if ((needed ? entries.filter(touches) : entries).length <= SOURCE_LIMITS.files) return needed;
  const remedy = withFlags("Take a part of it with --from SUBDIR.", "from");
  throw new KitbagError(Exit.overBudget, `it has over ${SOURCE_LIMITS.files} files`, { remedy });
}
