// The parts of a kit or a live source that are away or in conflict. Read as they stand, they would remove what they
// installed, or install conflict markers.
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { type WorkTree, workTreeOf } from "../base/git_folder.ts";
import { indexedPaths } from "../base/git_index.ts";
import { dirname } from "../base/path.ts";
import { isWithin, PROJECT_KIT, projectKit, shellQuote } from "../base/paths.ts";
import { firstFew } from "../base/words.ts";

export interface Fault {
  /** Follows the path in a sentence. */
  reason: string;
  remedy: string;
}

/** `--checkout` overrules a command in `submodule.NAME.update`. */
export const UPDATE_SUBMODULES = ["submodule", "update", "--init", "--recursive", "--checkout"];
const MERGE_STATES = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** A git command for a person to run, as a message shows it. */
export function gitCommand(folder: string, ...args: string[]): string {
  return `\`git -C ${[folder, ...args].map(shellQuote).join(" ")}\``;
}

/** A project's kit lies among the project's other work, so only a conflict in the kit itself counts. */
function conflictIn(disk: Disk, { root, gitFolder }: WorkTree, path: string): Fault | undefined {
  const isProjects = isWithin(projectKit(root), path);
  const has = (name: string): boolean => disk.typeOf(`${gitFolder}/${name}`) !== undefined;
  // With reftable, a cherry-pick leaves only its message as a file.
  const isPicking = has("reftable") && has("MERGE_MSG") && !has("SQUASH_MSG");
  if (!isProjects && (isPicking || MERGE_STATES.some(has))) {
    return { reason: "is in the middle of a git merge or rebase", remedy: "Finish or abort it." };
  }
  const unmerged = [...new Set(indexedPaths(disk, gitFolder).unmerged)].filter((each) =>
    !isProjects || isWithin(PROJECT_KIT, each)
  );
  return unmerged.length === 0 ? undefined : {
    reason: `has an unresolved git conflict, in ${firstFew(unmerged, 3)}`,
    remedy: `Resolve it, then run ${gitCommand(root, "add", "--", ...unmerged)}.`,
  };
}

/** Why git's checkout at `path` is not what its repository holds. */
export function checkoutFault(disk: Disk, path: string): Fault | undefined {
  const real = disk.real(path);
  const isHollow = (folder: string): boolean => disk.list(folder).every((name) => name === ".git");
  // The folder is about to be listed anyway, and its names tell whether it has a `.git`.
  orElse(() => disk.list(real));
  const own = workTreeOf(disk, real);
  // A submodule whose checkout was cut short holds nothing but its `.git`.
  const tree = own && isHollow(own.root) ? workTreeOf(disk, dirname(own.root)) : own;
  if (!tree) return undefined;
  const conflict = conflictIn(disk, tree, real);
  if (conflict) return conflict;
  const { submodules, sparse } = indexedPaths(disk, tree.gitFolder);
  const inner = real.slice(tree.root.length + 1);
  const isMissing = disk.typeOf(real) === undefined;
  const touches = (each: string): boolean => isWithin(each, inner) || (isMissing && isWithin(inner, each));
  const submodule = submodules.find((each) => touches(each) && isHollow(`${tree.root}/${each}`));
  if (submodule) {
    const command = gitCommand(tree.root, ...UPDATE_SUBMODULES, ...tree === own ? [] : ["--force"], "--", submodule);
    return { reason: `needs the submodule ${submodule}, which is not checked out`, remedy: `Run ${command}.` };
  }
  if (isMissing && sparse.some(touches)) {
    const remedy = `Add it to the sparse checkout, or run ${gitCommand(tree.root, "sparse-checkout", "disable")}.`;
    return { reason: "is left out by a sparse checkout", remedy };
  }
}

/** A link's target was deleted if it lay in `kept`, in a folder that still holds other things. Otherwise it is away. */
function linkFault(disk: Disk, path: string, kept: string): Fault | undefined {
  if (disk.status(disk.ownPath(path))?.type !== "link" || disk.typeOf(path)) return undefined;
  const real = disk.real(path);
  if (real !== disk.real(kept) && isWithin(disk.real(kept), real) && disk.list(dirname(real)).length > 0) return;
  return { reason: `is a link to ${real}, which is away`, remedy: "Bring that back, or remove the link." };
}

/** Throws if `path` is away or in conflict. `kept` is the user's folder that it was reached from. */
export function requirePresent(disk: Disk, path: string, kept: string): void {
  const fault = checkoutFault(disk, path) ?? linkFault(disk, path, kept);
  if (fault) throw new KitbagError(Exit.unreachable, fault.reason, { path, remedy: fault.remedy });
}

/** The submodules below a folder, and the paths there that a sparse checkout leaves out. */
export function partsKeptApart(disk: Disk, folder: string): string[] {
  const [real, tree] = [disk.real(folder), workTreeOf(disk, folder)];
  if (!tree) return [];
  const { submodules, sparse } = indexedPaths(disk, tree.gitFolder);
  return [...submodules, ...sparse].map((each) => `${tree.root}/${each}`).filter((path) => path.startsWith(`${real}/`));
}

/** The names that git has in a folder, and that are not on the disk. */
export function sparseNames(disk: Disk, folder: string): string[] {
  const real = disk.real(folder);
  const names = partsKeptApart(disk, folder).map((path) => path.slice(real.length + 1).replace(/\/.*/s, ""));
  return [...new Set(names)].filter((name) => !disk.status(`${real}/${name}`));
}
