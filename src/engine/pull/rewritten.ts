// Follows a remote whose history was rewritten, as it is to scrub a secret. A commit that the remote once had is the
// remote's to drop, whichever machine made it. Only commits that it never had go on top of the new history.
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { counted } from "../../base/words.ts";
import type { Checkout } from "../../kit/checkout.ts";
import { gitCommand } from "../../sources/away.ts";
// Merging needs packages, and most pulls merge nothing.
import defer * as trees from "./merge_trees.ts";

/** A branch of a remote, such as `origin/main`, and its newest commit. */
export interface Upstream {
  name: string;
  tip: string;
}

export interface Rewrite extends Upstream {
  /** The commits of HEAD's history that the remote had and has no more, the newest first. */
  dropped: string[];
  /** The remote's earlier tips that its history has no more. */
  formerTips: string[];
}

/** A shorter line, such as `---` or a closing brace, is in any file by chance. */
const MIN_TELLING_LINE = 8;

/** Holds a tip of the remote that HEAD has not parted with. A reflog can be switched off, and expires. */
function seenRef(name: string): string {
  return `refs/kitbag/seen/${name}`;
}

/** Every commit that the remote's branch is known to have been at, whoever fetched it or pushed it from here. */
async function knownTips(checkout: Checkout, name: string): Promise<string[]> {
  const tracking = `refs/remotes/${name}`;
  const logged = (await checkout.ask("log", "-g", "--no-show-signature", "--format=%H", tracking, "--"))?.split("\n")
    .filter(Boolean) ?? [];
  // A clone logs nothing, so its tip is only what the oldest entry moved from.
  const named = [`${tracking}@{${logged.length}}`, tracking, seenRef(name)];
  const others = await Promise.all(
    named.map((each) => checkout.ask("rev-parse", "-q", "--verify", `${each}^{commit}`)),
  );
  return [...new Set([...logged, ...others.flatMap((commit) => commit || [])])];
}

/** Nothing unless HEAD holds a commit that the remote has dropped. It only reads. */
export async function findRewrite(checkout: Checkout, { name, tip }: Upstream): Promise<Rewrite | undefined> {
  const head = await checkout.head();
  if (!head || head === tip) return undefined;
  const onlyHere = await checkout.lines("rev-list", "--topo-order", "HEAD", "--not", tip, "--");
  if (onlyHere.length === 0) return undefined;
  const tips = await knownTips(checkout, name);
  const gone = new Set(await checkout.lines("rev-list", ...tips, "--not", tip, "--"));
  const dropped = onlyHere.filter((commit) => gone.has(commit));
  return dropped.length === 0 ? undefined : { name, tip, dropped, formerTips: tips.filter((each) => gone.has(each)) };
}

/**
 * Notes where the remote's branch was last seen, and returns that commit. Call it before a fetch moves that, and once
 * HEAD has taken it.
 */
export async function noteRemoteTip(checkout: Checkout, name: string): Promise<string | undefined> {
  const refs = [`refs/remotes/${name}`, seenRef(name)];
  const listed = await checkout.lines("for-each-ref", "--format=%(refname) %(objectname)", ...refs);
  const [tip, seen] = refs.map((ref) => listed.find((line) => line.startsWith(`${ref} `))?.slice(ref.length + 1));
  if (tip && tip !== seen && !await findRewrite(checkout, { name, tip })) {
    await checkout.git(["update-ref", seenRef(name), tip]);
  }
  return tip;
}

/** The lines that these commits add to any file. */
async function addedLines(checkout: Checkout, ...range: string[]): Promise<Set<string>> {
  const plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-show-signature"];
  const patch = ["--format=", "-U0", "--root", "--diff-merges=first-parent", "--output-indicator-new=>"];
  const lines = await checkout.lines("log", "-p", ...plain, ...patch, ...range, "--");
  const added = lines.filter((line) => line.startsWith(">")).map((line) => line.slice(1).trim());
  return new Set(added.filter((line) => line.length >= MIN_TELLING_LINE));
}

/** Whether the commits up to `head` bring back a line that the rewrite took out, as a moved or copied file would. */
async function bringsBackText(checkout: Checkout, { tip, formerTips }: Rewrite, head: string): Promise<boolean> {
  const own = await addedLines(checkout, head, "--not", tip);
  const suspect = own.intersection(await addedLines(checkout, ...formerTips, "--not", tip));
  return suspect.size > 0 && !suspect.isSubsetOf(await addedLines(checkout, tip));
}

/** Makes a commit with the author and message of `original`. */
async function copyCommit(checkout: Checkout, original: string, tree: string, parent: string): Promise<string> {
  const format = ["--no-show-signature", "--date=raw", "--format=%an%x00%ae%x00%ad%x00%B"];
  const [name, email, date, message = ""] = (await checkout.git(["log", "-1", ...format, original, "--"])).split("\0");
  const env = { ...checkout.options.env, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  const signs = await checkout.signsCommits() ? ["-S"] : [];
  return (await checkout.git(["commit-tree", ...signs, "-p", parent, "-m", message.trim(), tree], { env })).trim();
}

/** A remote with no common history and no kit is another repository. Following it would uninstall everything. */
async function isOtherRepository(checkout: Checkout, tip: string): Promise<boolean> {
  if (await checkout.ask("merge-base", "HEAD", tip)) return false;
  const foldersAt = async (commit: string): Promise<Set<string>> =>
    new Set(
      (await checkout.git(["ls-tree", "-d", "--name-only", commit], { cwd: checkout.kit })).split("\n").filter(Boolean),
    );
  const here = await foldersAt("HEAD");
  return here.size > 0 && here.isDisjointFrom(await foldersAt(tip));
}

/**
 * Returns a commit that has this machine's own commits on top of the remote's new history. No branch moves.
 *
 * Each own commit is merged whole, against the old history that it was made on. So a merge commit keeps what was
 * settled in it, brings nothing of its dropped parent, and no commit has the old history for an ancestor.
 */
export async function replayOwnCommits(checkout: Checkout, rewrite: Rewrite): Promise<string> {
  const { name, tip, dropped, formerTips } = rewrite;
  const refusal = (message: string, ...remedy: string[]): KitbagError =>
    new KitbagError(Exit.conflict, message, { path: checkout.kit, remedy });
  const rebase = gitCommand(checkout.root, "rebase", "-i", "--onto", name, dropped[0]?.slice(0, 12) ?? "");
  const stop = (reason: string): KitbagError =>
    refusal(
      `${name} was rewritten, and ${reason}`,
      `Your side is committed here. Run ${rebase}, leave out what the remote has dropped, and run \`kitbag push\`.`,
      "Do not merge or pull, since that brings the dropped commits back.",
    );
  if (await isOtherRepository(checkout, tip)) {
    throw refusal(
      `${name} has neither this kit nor its history`,
      `Check ${gitCommand(checkout.root, "remote", "-v")}.`,
    );
  }
  const own = await checkout.lines(
    "rev-list",
    "--reverse",
    "--first-parent",
    "HEAD",
    "--not",
    tip,
    ...formerTips,
    "--",
  );
  if (own.length === 0) return tip;
  if (!checkout.options.asUser && await checkout.signsCommits()) {
    throw refusal(`${name} was rewritten, and your own commits must be signed again`, "Run `kitbag push`.");
  }
  let head = tip;
  // A commit that cannot be merged is folded into the next one, so only the last one's fault counts.
  let fault: string | undefined;
  for (const commit of own) {
    const [base, ...moreBases] = (await checkout.ask("merge-base", "--all", commit, ...formerTips))?.split("\n") ?? [];
    if (!base || moreBases.length > 0) {
      fault = "this machine has merged several of its earlier histories";
      continue;
    }
    const { tree, conflicts } = await trees.mergeTrees(checkout, { base, ours: commit, theirs: tip });
    fault = tree ? undefined : `this machine changed ${conflicts.join(", ")} too`;
    const changesFiles = tree !== await checkout.ask("rev-parse", `${head}^{tree}`);
    if (tree && changesFiles) head = await copyCommit(checkout, commit, tree, head);
  }
  if (fault) throw stop(fault);
  if (await bringsBackText(checkout, rewrite, head)) throw stop("this machine's commits hold text that it has dropped");
  return head;
}

/** Git's arguments to move the branch to `commit`. They fail, and change nothing, if uncommitted work is in the way. */
export async function moveBranchTo(checkout: Checkout, commit: string): Promise<string[]> {
  const branch = (await checkout.git(["symbolic-ref", "HEAD"])).trim().replace("refs/heads/", "");
  return ["checkout", "-q", "--no-overwrite-ignore", "--no-track", "-B", branch, commit];
}

/** `before` is named since a forced push may be a mistake, and this machine then has the only copy. */
export function rewriteNotice({ kit }: Checkout, { name, dropped }: Rewrite, before: string): Notice {
  const message = `${name} was rewritten, so the ${counted(dropped.length, "commit")} that it dropped went here too. ` +
    `The kit was at ${before.slice(0, 7)}.`;
  return { level: "warning", path: kit, message };
}
