// Names the repositories whose notes or personal settings stay on this machine. It asks Claude's records, and never
// searches the disk.
import { trackedHomes } from "../../installers/tracked/homes.ts";
import { projectFolderName } from "../agents/claude/folder_name.ts";
import { hasProfiles } from "../agents/claude/profiles.ts";
import { settingsFile } from "../agents/loading/places.ts";
import { AgentView } from "../agents/loading/view.ts";
import { membersOf } from "../agents/mcp_shapes.ts";
import { valueAt } from "../base/json.ts";
import { abbreviateHome } from "../base/paths.ts";
import type { Machine } from "../engine/machine.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import { USER } from "../kit/names.ts";
import { findHomes } from "./homes.ts";

export const TRACK_HINT = "`kitbag track` in a repository takes its memory and personal settings along.";

export function untrackedRepositories(machine: Machine): string[] {
  const context = machine.contextAt(USER);
  const installs = new ScopeInstalls(machine, USER);
  // A clone on record is not tracked once the kit has dropped it, or another repository has taken its folder.
  const clones = trackedHomes(installs, context);
  const tracked = new Set(clones.map(({ root }) => projectFolderName(root)));
  const isTrackedTree = (root: string): boolean => clones.some(({ workTrees }) => workTrees.includes(root));
  const names = findHomes(installs).flatMap((home) => {
    const { agent: { id, personal, user: { mcp } }, folder } = home;
    if (!hasProfiles(id) || !mcp || !personal) return [];
    const view = new AgentView(home, context);
    const known = new Map(membersOf(view.settings(settingsFile(mcp, home, context), mcp.format)?.projects));
    const roots = new Map(
      [machine.projectRoot(), ...Object.keys(installs.intent.tracked ?? {}), ...known.keys()].map((
        root,
      ) => [projectFolderName(root), root]),
    );
    const hasNotes = (name: string): boolean =>
      view.list(`${folder}/projects/${name}/memory`).some((file) => file.endsWith(".md"));
    const hasSettings = (root: string | undefined): boolean =>
      root !== undefined && (membersOf(valueAt(known.get(root), mcp.key)).length > 0 ||
        (root !== context.home && !isTrackedTree(root) && view.typeOf(`${root}/${personal.settings.file}`) === "file"));
    return [...new Set([...view.list(`${folder}/projects`), ...roots.keys()])]
      .filter((name) => !tracked.has(name) && (hasNotes(name) || hasSettings(roots.get(name))))
      .map((name) => roots.get(name) ?? name.replace(`${projectFolderName(context.home)}-`, ""));
  });
  return [...new Set(names.map((name) => abbreviateHome(name, context.home)))];
}
