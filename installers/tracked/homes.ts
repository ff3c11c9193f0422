// The agents of this machine in each repository that it tracks.
import type { Agent } from "../../src/agents/agent.ts";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import type { Disk } from "../../src/base/disk.ts";
import { orElse } from "../../src/base/errors.ts";
import { type Clone, cloneOf, markOf, workTreeOf, workTreesOf } from "../../src/base/git_folder.ts";
import { trackedPaths } from "../../src/base/git_index.ts";
import { relative } from "../../src/base/path.ts";
import { isWithin } from "../../src/base/paths.ts";
import type { Placeholders } from "../../src/kit/placeholders.ts";
import { keysOf, type Project, projectWith } from "../../src/kit/projects.ts";
import { type Install, type InstalledScope, placeholdersOf } from "../installer.ts";
import { profileOwner, trackedOwner } from "../owners.ts";

/** One install of an agent, in one tracked clone. */
export interface TrackedHome extends Install {
  agent: Agent;
  project: Project;
  root: string;
  /** None while the clone is gone. Its notes lie elsewhere, and still travel. */
  clone?: Clone;
  workTrees: string[];
}

export function trackedHomes({ intent, installs }: InstalledScope, { disk, agents }: ScopeContext): TrackedHome[] {
  return Object.entries(intent.tracked ?? {}).flatMap(([root, { key, mark }]) => {
    const found = orElse(() => cloneOf(disk, root));
    const clone = found?.root === root ? found : undefined;
    return installs.flatMap((install): TrackedHome[] => {
      const agent = agents.find(({ id }) => id === install.installer);
      const project = agent && projectWith(disk, install.profile.kit, [key]);
      if (!agent || !project) return [];
      // Another repository may have taken the folder.
      const isSame = !clone || keysOf(disk, clone).some((each) => project.keys.includes(each)) ||
        markOf(clone) === mark;
      const workTrees = clone && orElse(() => workTreesOf(disk, clone)) || [];
      return isSame ? [{ ...install, agent, project, root, clone, workTrees }] : [];
    });
  });
}

/** Returns the homes of the clone that the working folder is in. */
export function trackedHere(scope: InstalledScope, context: ScopeContext): TrackedHome[] {
  const here = cloneOf(context.disk, context.cwd);
  return trackedHomes(scope, context).filter(({ root }) => root === here?.root);
}

/** `at` is the clone, one of its work trees, or the agent's folder for what belongs to no one repository. */
export function ownersAt({ slot, profile }: TrackedHome, at: string): [string, string] {
  return [trackedOwner(slot, at), profileOwner(profile.name)];
}

/** Returns every owner that a tracked repository has on this machine now. */
export function trackedOwners(scope: InstalledScope, context: ScopeContext): string[] {
  return trackedHomes(scope, context).flatMap(({ slot, folder, root, workTrees }) =>
    [folder, root, ...workTrees].map((at) => trackedOwner(slot, at))
  );
}

export function valuesAt({ profile, folder }: Install, at: string, context: ScopeContext): Placeholders | undefined {
  const values = placeholdersOf(profile, folder, context);
  return values && at !== folder ? { ...values, project: at } : values;
}

/** Whether a real path in a work tree is the team's: git tracks it, something in it, or a submodule around it. */
export function isTeams(disk: Disk, workTree: string, path: string): boolean {
  const tree = isWithin(workTree, path) ? workTreeOf(disk, workTree) : undefined;
  if (tree?.root !== workTree) return false;
  const name = relative(tree.root, path);
  return trackedPaths(disk, tree.gitFolder).some((each) => isWithin(name, each) || isWithin(each, name));
}

/** Whether a personal thing may lie at a path of a work tree. A clone's links must not lead a write out of it. */
export function isOpen(disk: Disk, workTree: string, path: string): boolean {
  const own = disk.ownPath(path);
  return isWithin(workTree, own) && !/\/\.git(?:\/|$)/i.test(own.slice(workTree.length)) &&
    disk.status(own)?.type !== "link" && !isTeams(disk, workTree, own);
}
