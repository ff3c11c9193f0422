// What git's index says of a work tree. The answer rests on the index file alone, so a plan that asks can be remembered.
import { isSettled } from "./cache.ts";
import { cachedPart } from "./cached_parts.ts";
import type { Disk } from "./disk.ts";
import { Exit, KitbagError } from "./errors.ts";
import defer * as git from "./git.ts";
import type { WorkTree } from "./git_folder.ts";

/** The paths of an index, from the work tree's root, whose files cannot be taken at face value. */
export interface IndexedPaths {
  unmerged: string[];
  submodules: string[];
  /** Left out by a sparse checkout. */
  sparse: string[];
}

const NONE: IndexedPaths = { unmerged: [], submodules: [], sparse: [] };

/** Each entry reads `TAG MODE ID STAGE<tab>PATH`. */
function parseListing(listing: string): IndexedPaths {
  const paths = (entry: RegExp): string[] => [...listing.matchAll(entry)].map(([, path = ""]) => path);
  return {
    unmerged: paths(/(?:^|\0)M [^\t]+\t([^\0]+)/g),
    submodules: paths(/(?:^|\0)H 160000 [^\t]+\t([^\0]+)/g),
    sparse: paths(/(?:^|\0)S [^\t]+\t([^\0]+)/g),
  };
}

function askIndex(disk: Disk, tree: WorkTree): IndexedPaths {
  const path = `${tree.gitFolder}/index`;
  if (!disk.typeOf(path)) return NONE;
  const status = disk.status(disk.real(path));
  const list = (): IndexedPaths => parseListing(git.listIndex(tree));
  try {
    return isSettled(status, new Date()) ? cachedPart(() => [path, status?.signature], list) : list();
  } catch (error) {
    if (!(error instanceof KitbagError)) throw error;
    if (error.cause === "missing-program") {
      // A machine without git can still use a copied kit. It must ask again once git is there.
      disk.isWatched = false;
      return NONE;
    }
    const remedy = "Mend its permissions, or delete it and run `git reset` in its repository.";
    throw new KitbagError(Exit.unreachable, `cannot be read: ${error.message}`, { path, remedy });
  }
}

const answers = new WeakMap<Disk, Map<string, IndexedPaths>>();

export function indexedPaths(disk: Disk, tree: WorkTree): IndexedPaths {
  return answers.getOrInsert(disk, new Map()).getOrInsertComputed(tree.gitFolder, () => askIndex(disk, tree));
}
