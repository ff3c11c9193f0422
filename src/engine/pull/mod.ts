// The pull of `update` and of the hook. It runs nothing that a git config declares.
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { type Notice, orElseLater } from "../../base/errors.ts";
import { AS_COMMITTED, type RunOptions } from "../../base/git.ts";
import { firstFew } from "../../base/words.ts";
import { Checkout } from "../../kit/checkout.ts";
import { type LiveChange, liveChangeNotices, liveChanges } from "../../kit/live_changes.ts";
import {
  bringSubmodules,
  FAST_FORWARD,
  filteredFiles,
  gitIn,
  hasSubmodules,
  kitStatus,
  laggingSubmodules,
  rootOf,
  wasCloned,
} from "../../kit/repository.ts";
import { gitCommand } from "../../sources/away.ts";
import { fetchTimeoutMs } from "../fetcher.ts";
// Merging needs packages, and most pulls merge nothing.
import defer * as trees from "./merge_trees.ts";
import { findRewrite, moveBranchTo, noteRemoteTip, replayOwnCommits, rewriteNotice } from "./rewritten.ts";

export interface PullPolicy {
  dryRun?: boolean;
  isUnattended?: boolean;
  /** Shows a person what a pull puts into effect, and says whether it may. Without it, such a pull waits. */
  accepts?(shown: Notice[]): Promise<boolean>;
}

/** Only what reaches the network has a time limit, which must not cut a checkout or a question short. */
function timed(context: Context): RunOptions {
  return { env: context.env, signal: AbortSignal.timeout(fetchTimeoutMs(context)) };
}

function waitingNotice({ kit }: Checkout, changes: readonly LiveChange[]): Notice {
  const files = firstFew([...new Set(changes.map(({ path }) => path))], 3);
  const message = `its pull waits for you, since it can change what runs or is linked (${files}). ` +
    "Read it with `kitbag update --dry-run`, then run `kitbag update`.";
  return { level: "waiting", cause: "held-update", path: kit, message };
}

/** What a pull would do. It fetches nothing, so it knows a commit's changes only once another run has fetched it. */
async function preview(context: Context, checkout: Checkout, name: string): Promise<Notice[]> {
  const format = "--format=%(upstream:remotename) %(upstream:remoteref)";
  const upstream = await checkout.ask("for-each-ref", format, await checkout.ask("symbolic-ref", "HEAD") ?? "");
  const [remote = "", branch = ""] = upstream?.split(" ") ?? [];
  const [tip] = (await checkout.git(["ls-remote", remote, branch], timed(context))).split("\t");
  if (!tip) return [];
  const isFetched = await checkout.ask("cat-file", "-e", tip) !== undefined;
  const rewrite = isFetched && await findRewrite(checkout, { name, tip });
  if (!rewrite && await checkout.contains(tip)) return [];
  const message = `would be pulled to ${tip.slice(0, 7)}; this plan is of the kit as it stands`;
  const isKnown = isFetched && (rewrite || await checkout.contains("HEAD", tip));
  const changes = isKnown ? await liveChanges(checkout, "HEAD", tip, context.home) : [];
  return [{ level: "info", path: checkout.kit, message }, ...liveChangeNotices(checkout, changes)];
}

/** Returns a commit that has both `tip` and this machine's unpushed commits, or nothing if that takes a person. */
async function withOwnCommits(checkout: Checkout, name: string, tip: string): Promise<string | undefined> {
  if (await checkout.contains("HEAD", tip)) return tip;
  const base = await checkout.ask("merge-base", "HEAD", tip);
  if (!base || await checkout.signsCommits() || !await checkout.ask("var", "GIT_COMMITTER_IDENT")) return undefined;
  const { tree } = await trees.mergeTrees(checkout, { base, ours: "HEAD", theirs: tip });
  return tree && await trees.commitMerge(checkout, tree, tip, name);
}

/** Brings the repository of a kit to its remote, and says what happened. Uncommitted work and unpushed commits stay. */
export async function pullKit(
  context: Context,
  kit: string,
  { dryRun, accepts, isUnattended }: PullPolicy,
): Promise<Notice[]> {
  const say = (level: Notice["level"], message: string): Notice[] => [{ level, path: kit, message }];
  const disk = new Disk();
  const options = { env: context.env };
  const root = await rootOf(disk, kit, options);
  const status = root ? await kitStatus(disk, kit, options) : undefined;
  if (!root || !status?.upstream) return [];
  // Checking a submodule out would step back from work that was done in it.
  if (hasSubmodules(root) && status.uncommitted > await laggingSubmodules(root, options)) {
    return say("warning", "has uncommitted changes, so it was not pulled. `kitbag push` does both.");
  }
  const checkout = new Checkout(kit, root, options);
  const { name } = status.upstream;
  if (dryRun) return await preview(context, checkout, name);

  await noteRemoteTip(checkout, name);
  await checkout.git(["fetch", "-q", "--no-recurse-submodules"], timed(context));
  const [before = "", tip = ""] = await checkout.lines("rev-parse", "HEAD", "@{upstream}");
  const rewrite = await findRewrite(checkout, { name, tip });
  if (!rewrite && await checkout.contains(tip)) return await bringSubmodules(root, timed(context));
  if (isUnattended && root !== disk.real(kit) && !wasCloned(disk, kit)) {
    const touchesKit = await checkout.ask("log", "-1", "--format=%h", `HEAD..${tip}`, "--", disk.real(kit));
    return touchesKit
      ? say("warning", `is behind ${name}, in a repository that holds more. \`kitbag update\` pulls that.`)
      : [];
  }
  const inTheWay = (what: string): Notice[] =>
    say("warning", `was not pulled, since ${what}. \`kitbag push\` merges them.`);
  const target = rewrite ? await replayOwnCommits(checkout, rewrite) : await withOwnCommits(checkout, name, tip);
  if (target === undefined) return inTheWay(`its unpushed commits conflict with ${name}`);
  const [filtered] = await filteredFiles(root, ["diff", "--name-only", before, target], options);
  if (filtered) {
    const command = rewrite ? "`kitbag push`" : gitCommand(kit, "pull");
    return say("warning", `was not pulled, since ${filtered} needs a git filter. Run ${command}.`);
  }
  const changes = await liveChanges(checkout, before, target, context.home);
  if (changes.length > 0 && !await accepts?.(liveChangeNotices(checkout, changes))) {
    return [waitingNotice(checkout, changes)];
  }

  const move = rewrite ? await moveBranchTo(checkout, target) : [...FAST_FORWARD, target];
  const hasMoved = await orElseLater(gitIn(root, move, options, AS_COMMITTED).then(() => true), (error) => {
    if (status.uncommitted === 0) throw error;
  });
  if (!hasMoved) return inTheWay(`${name} has changed a file that has uncommitted changes here`);
  await noteRemoteTip(checkout, name);
  // Only then, since it overwrites a URL that the user has set for this machine.
  if (hasSubmodules(root) && await checkout.ask("diff", "--name-only", before, "HEAD", "--", ".gitmodules")) {
    await checkout.git(["submodule", "sync", "-q", "--recursive"]);
  }
  return [
    ...rewrite ? [rewriteNotice(checkout, rewrite, before)] : [],
    ...say("info", `${before.slice(0, 7)} -> ${target.slice(0, 7)}`),
    ...await bringSubmodules(root, timed(context)),
  ];
}
