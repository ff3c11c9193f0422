// A project's output must be the same in every clone, so an instruction file that git ignores counts for nothing there.
import { askGit } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { trackedPaths } from "../../base/git_index.ts";
import { relative } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { usersPart } from "../../formats/block.ts";
import type { ScopeContext } from "./places.ts";

/** Whether a file of the project holds text of one person's, which git keeps from the team. */
export function isPrivateText(path: string, { disk, env, root }: ScopeContext): boolean {
  if (root === undefined || !path.endsWith(".md") || !isWithin(root, path) || disk.typeOf(path) !== "file") {
    return false;
  }
  const tree = workTreeOf(disk, root);
  const own = disk.ownPath(path);
  // Asking git keeps a run from being remembered, so that comes last.
  const mayBe = tree && usersPart(decodeLossily(disk.bytes(path))).trim() !== "" &&
    !trackedPaths(disk, tree.gitFolder).includes(relative(tree.root, own));
  return Boolean(mayBe && askGit(disk, ["check-ignore", "-q", "--", own], { env, cwd: root }));
}
