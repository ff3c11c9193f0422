import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import { liveOrigins } from "../../engine/live_origins.ts";
import { Machine } from "../../engine/machine.ts";
import { commitMerge, mergeTrees } from "../../engine/pull/merge_trees.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { USER } from "../../kit/names.ts";
import { gitCommand } from "../../sources/away.ts";
import { canAsk } from "../shared/ask.ts";
import type { Call } from "../shared/call.ts";
import { askToSettle, type Conflict } from "../shared/conflicts.ts";
import { Branch } from "./branch.ts";

// Merges this machine's commits with the remote's.

/** The names that `--mine` and `--theirs` were given. A merge takes out those that it has used. */
export type Settlements = Record<"mine" | "theirs", string[]>;

/**
 * Returns a test of whether a name stands for a file of the kit, given by its path from the repository's root. A file
 * answers to any part of that path, and to the name of what it is installed as.
 */
export async function namer(
  { context }: Call,
  { root }: Branch,
  names: readonly string[],
): Promise<(path: string, name: string) => boolean> {
  const resolved = names.length > 0
    ? orElse(() => new ResolvedScope(new Machine(new Disk(), context), USER))
    : undefined;
  const origins = new Map<string, string[]>();
  for (const name of names) origins.set(name, resolved ? await liveOrigins(resolved, name) : []);
  return (path, name) =>
    `/${path}/`.includes(`/${name}/`) || basename(path).replace(/\.\w+$/, "") === name ||
    (origins.get(name)?.some((origin) => new Disk().real(origin) === `${root}/${path}`) ?? false);
}

/** Makes a commit that has both HEAD and `tip` for parents, and gives it. No branch moves. */
export async function mergeCommit(
  call: Call,
  branch: Branch,
  tip: string,
  named: Settlements,
  unsettled: Conflict[],
): Promise<string> {
  const pull = (...flags: string[]): string =>
    gitCommand(branch.root, "pull", "--no-rebase", ...flags, branch.remote, branch.ref);
  const stop = (message: string, ...remedy: string[]): KitbagError =>
    new KitbagError(Exit.conflict, message, { path: branch.kit, remedy });
  const base = await branch.ask("merge-base", "HEAD", tip);
  if (!base) {
    const remedy = `Your side is committed here. Run ${
      pull("--allow-unrelated-histories")
    }, settle what it names, commit, and run \`kitbag push\` again.`;
    throw stop(`has no history in common with ${branch.name}`, remedy);
  }
  const used = new Set<string>();
  const namesFile = await namer(call, branch, [...named.mine, ...named.theirs]);
  async function settle(
    path: string,
    { ours, theirs }: { ours: string; theirs: string },
  ): Promise<"ours" | "theirs" | undefined> {
    const [mine, other] = [named.mine, named.theirs].map((names) => names.find((name) => namesFile(path, name)));
    used.add(mine ?? other ?? "");
    const sides = { name: path, mine: ours, theirs };
    const choice = mine ? "mine" : other ? "theirs" : canAsk(call) ? await askToSettle(call, sides, false) : "later";
    if (choice === "later") unsettled.push(sides);
    return choice === "mine" ? "ours" : choice === "theirs" ? "theirs" : undefined;
  }
  const { tree, conflicts } = await mergeTrees(branch, { base, ours: "HEAD", theirs: tip }, settle);
  if (!tree) {
    const flags = (flag: string): string => conflicts.map((path) => `--${flag} ${shellQuote(path)}`).join(" ");
    throw stop(
      `this machine and ${branch.name} both changed ${conflicts.join(", ")}`,
      `Where the two touch, \`kitbag push ${flags("mine")}\` keeps yours, and \`kitbag push ${
        flags("theirs")
      }\` takes the other.`,
      `Your side is committed here. To settle it by hand, run ${pull()}, commit, and run \`kitbag push\` again.`,
    );
  }
  for (const side of ["mine", "theirs"] as const) named[side] = named[side].filter((name) => !used.has(name));
  return await commitMerge(branch, tree, tip, branch.name);
}
