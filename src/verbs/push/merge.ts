import { Exit, KitbagError } from "../../base/errors.ts";
import { mergeTrees } from "../../engine/pull/merge_trees.ts";
import { gitCommand } from "../../sources/away.ts";
import type { Branch } from "./branch.ts";

/** Makes a commit that has both HEAD and `tip` for parents, and gives it. No branch moves. */
export async function mergeCommit(branch: Branch, tip: string): Promise<string> {
  const stop = (message: string, ...flags: string[]): KitbagError => {
    const pull = gitCommand(branch.root, "pull", "--no-rebase", ...flags, branch.remote, branch.ref);
    const remedy =
      `Your side is committed here. Run ${pull}, settle what it names, commit, and run \`kitbag push\` again.`;
    return new KitbagError(Exit.conflict, message, { path: branch.kit, remedy });
  };
  const base = await branch.ask("merge-base", "HEAD", tip);
  if (!base) throw stop(`has no history in common with ${branch.name}`, "--allow-unrelated-histories");
  const { tree, conflicts } = await mergeTrees(branch, { base, ours: "HEAD", theirs: tip });
  if (!tree) throw stop(`this machine and ${branch.name} both changed ${conflicts.join(", ")}`);
  const signs = await branch.signsCommits() ? ["-S"] : [];
  return (await branch.git(["commit-tree", ...signs, "-p", "HEAD", "-p", tip, "-m", `Merge ${branch.name}`, tree]))
    .trim();
}
