// The pull of `update` and of the hook. It runs nothing that a git config declares, and makes no merge commit.
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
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
} from "../../kit/repository.ts";
import { gitCommand } from "../../sources/away.ts";
import { fetchTimeoutMs } from "../fetcher.ts";
import { findRewrite, moveBranchTo, noteRemoteTip, replayOwnCommits, rewriteNotice } from "./rewritten.ts";

export interface PullPolicy {
  dryRun?: boolean;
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

/** Brings the repository of a clean kit to its remote, and says what happened. Uncommitted work beside the kit stays. */
export async function pullKit(context: Context, kit: string, { dryRun, accepts }: PullPolicy): Promise<Notice[]> {
  const say = (level: Notice["level"], message: string): Notice[] => [{ level, path: kit, message }];
  const disk = new Disk();
  const options = { env: context.env };
  const root = await rootOf(disk, kit, options);
  const status = root ? await kitStatus(disk, kit, options) : undefined;
  if (!root || !status?.upstream) return [];
  if (status.uncommitted > await laggingSubmodules(root, options)) {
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
  if (!rewrite && !await checkout.contains(before, tip)) {
    return say("warning", `has diverged from ${name}, so it was not pulled. \`kitbag push\` merges them.`);
  }
  const target = rewrite ? await replayOwnCommits(checkout, rewrite) : tip;
  const [filtered] = await filteredFiles(root, ["diff", "--name-only", before, target], options);
  if (filtered) {
    const command = rewrite ? "`kitbag push`" : gitCommand(kit, "pull");
    return say("warning", `was not pulled, since ${filtered} needs a git filter. Run ${command}.`);
  }
  const changes = await liveChanges(checkout, before, target, context.home);
  if (changes.length > 0 && !await accepts?.(liveChangeNotices(checkout, changes))) {
    return [waitingNotice(checkout, changes)];
  }

  await gitIn(root, rewrite ? await moveBranchTo(checkout, target) : [...FAST_FORWARD, target], options, AS_COMMITTED);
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
