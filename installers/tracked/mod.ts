import type { Installer } from "../installer.ts";
import { trackedOwnerOf } from "../owners.ts";
// A machine that tracks no repository loads none of it.
import defer * as made from "./artifacts.ts";
import defer * as homes from "./homes.ts";

/** What follows a tracked repository to each of its clones: Claude's notes, and the user's personal things. */
export const tracked: Installer = {
  id: "tracked repositories",
  implicit: true,
  artifacts: (_installs, context) => context.intent.tracked ? made.trackedArtifacts(context) : [],
  // A clone keeps its files when it is no longer tracked, and a path that git has come to track is the team's.
  leaves(scope, context) {
    let current: Set<string> | undefined;
    return ({ path, receipt }) => {
      const owners = receipt?.owners ?? [];
      const roots = owners.flatMap((owner) => trackedOwnerOf(owner)?.root ?? []);
      if (roots.length === 0) return false;
      // Claude keeps a clone's servers elsewhere, and a clone that was renamed or is away has not dropped them.
      if (receipt?.kind === "entry" && roots.every((root) => !context.disk.typeOf(root))) return true;
      current ??= new Set(homes.trackedOwners(scope, context));
      return current.isDisjointFrom(new Set(owners)) || roots.some((root) => homes.isTeams(context.disk, root, path));
    };
  },
};
