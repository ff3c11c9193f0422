import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse, orElseLater } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { firstFew } from "../../base/words.ts";
import type { Change } from "../../core/artifact.ts";
import { Draft } from "../../core/draft.ts";
import { receiptsIn } from "../../core/receipts.ts";
import { ignoredByGit } from "../../edit/kit/git.ts";
import { existingKit } from "../../edit/kit/own_kit.ts";
import { fetchTimeoutMs } from "../../engine/fetcher.ts";
import { Machine } from "../../engine/machine.ts";
import {
  findRewrite,
  moveBranchTo,
  noteRemoteTip,
  replayOwnCommits,
  rewriteNotice,
} from "../../engine/pull/rewritten.ts";
import { type Doubt, refusalOf } from "../../gate/doubt.ts";
import { liveChangeNotices, liveChanges } from "../../kit/live_changes.ts";
import { bringSubmodules, FAST_FORWARD, laggingSubmodules } from "../../kit/repository.ts";
import { USER } from "../../state/state.ts";
import type { LocalChange } from "../import/local_changes.ts";
import { importChanges } from "../import/mod.ts";
import { acceptsPull, carryOut, hasTerminal } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { askConsent } from "../shared/consent.ts";
import {
  changeLabel,
  changeLabels,
  conflictNotices,
  conflictsIn,
  importContext,
  previewImport,
} from "../shared/differences.ts";
import { badValue } from "../shared/values.ts";
import { Branch } from "./branch.ts";
import { checkUncommitted, checkUnpushed, type Withheld } from "./credentials.ts";
import { mergeCommit } from "./merge.ts";

/** How often it starts again, when another machine pushes between our pull and our push. */
const ROUNDS = 4;

/** Whether a change is to something that kitbag wrote, and not to an original that it never took. */
function isToOurCopy({ context }: Call, { name, path }: LocalChange): boolean {
  const draft = new Draft(new Disk(), context.kitbagHome);
  return receiptsIn(draft, USER).some(({ part, ...receipt }) =>
    [draft.disk.real(path), draft.disk.ownPath(path)].includes(receipt.path) &&
    (part?.kind !== "entry" || [part.key.join("."), part.key.at(-1)].includes(name))
  );
}

/** One push. What each step did is kept here, so that it is shown even if a later one fails. */
class Push {
  readonly changes: Change[] = [];
  readonly notices: Notice[] = [];
  readonly failures: KitbagError[] = [];
  readonly taken: LocalChange[] = [];
  transaction?: number;
  withheld?: Withheld;
  /** The commit that the remote got. */
  pushed?: string;
  /** The labels of this machine's changes before the pull, if there was one. */
  #beforePull?: string[];

  constructor(readonly call: Call, readonly branch: Branch) {}

  #say(message: string): void {
    this.notices.push({ level: "info", path: this.branch.kit, message });
  }

  /** On a terminal git may ask for a password, and Ctrl-C takes the place of the timeout. */
  #reach(...args: string[]): Promise<string> {
    const signal = hasTerminal(this.call) ? undefined : AbortSignal.timeout(fetchTimeoutMs(this.call.context));
    return this.branch.git(args, { signal });
  }

  /** The remote's newest commit, fetched unless this is a dry run. None before the first push. */
  async #tip(): Promise<string | undefined> {
    const { remote, ref, kit, name } = this.branch;
    if (!this.call.flags.dryRun) await noteRemoteTip(this.branch, name);
    try {
      const line = (await this.#reach("ls-remote", remote, ref)).split("\n").find((each) => each.endsWith(`\t${ref}`));
      if (line && !this.call.flags.dryRun) await this.#reach("fetch", "-q", "--no-recurse-submodules", remote, ref);
      return line?.split("\t")[0];
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      const remedy = "Nothing is lost. Run `kitbag push` again once `git fetch` works there.";
      throw new KitbagError(Exit.unreachable, `cannot reach ${remote}: ${error.message}`, { path: kit, remedy });
    }
  }

  async #commit(local: readonly LocalChange[] = []): Promise<void> {
    const { branch, call: { flags } } = this;
    const changed = await branch.uncommitted();
    if (changed.length === 0) return;
    this.withheld = await checkUncommitted(this.call, branch, changed);
    const names = changed.filter((name) => !this.withheld?.names.includes(name));
    if (names.length === 0) return;
    if (flags.dryRun) return this.#say(`would commit ${firstFew(names, 5)}`);
    const labels = changeLabels(local);
    const subject = `Update ${firstFew([...new Set(labels.length > 0 ? local.map(({ name }) => name) : names)], 3)}`;
    await branch.commit(flags.message ?? [subject, "", ...labels].join("\n"), this.withheld.names);
  }

  /** Takes what the remote has gained, and parts with what it has dropped. */
  async #pull(tip: string): Promise<void> {
    const { branch, call: { context, flags } } = this;
    const isFetched = await branch.ask("cat-file", "-e", tip) !== undefined;
    const rewrite = isFetched ? await findRewrite(branch, { name: branch.name, tip }) : undefined;
    if (!rewrite && await branch.contains(tip)) return;
    if (flags.dryRun) return this.#say(`would be pulled to ${tip.slice(0, 7)}; this plan is of the kit as it stands`);
    const before = await branch.head();
    this.#beforePull ??= changeLabels(orElse(() => previewImport(context, { kit: branch.kit }))?.local ?? []);
    const requireYes = async (from: string | undefined, to: string): Promise<void> => {
      const changes = from ? liveChangeNotices(branch, await liveChanges(branch, from, to, context.home)) : [];
      if (changes.length === 0 || await acceptsPull(this.call, changes, this.notices)) return;
      const remedy = "Run `kitbag push` again, and say yes to the pull.";
      throw new KitbagError(Exit.refused, "was not pulled, so nothing was pushed", { path: branch.kit, remedy });
    };
    const move = (args: readonly string[]): Promise<string> =>
      orElseLater(branch.git(args), (error) => {
        const remedy =
          "Commit or stash your work beside the kit, which `git status` shows, and run `kitbag push` again.";
        throw new KitbagError(Exit.conflict, `cannot be pulled: ${error.message}`, { path: branch.root, remedy });
      });
    const forwardTo = (commit: string): string[] => [...FAST_FORWARD, "--no-overwrite-ignore", commit];
    if (rewrite) {
      await this.#commit();
      const replayed = await replayOwnCommits(branch, rewrite);
      await requireYes("HEAD", replayed);
      await move(await moveBranchTo(branch, replayed));
      this.notices.push(rewriteNotice(branch, rewrite, before ?? ""));
    } else {
      await requireYes(await branch.ask("merge-base", "HEAD", tip), tip);
      if (await orElseLater(branch.git(forwardTo(tip))) === undefined) {
        await this.#commit();
        // Before a merge lies on top of them, a commit with a credential is simple to take back.
        await checkUnpushed(this.call, branch, tip);
        await move(forwardTo(await branch.contains("HEAD", tip) ? tip : await mergeCommit(branch, tip)));
      }
    }
    await noteRemoteTip(branch, branch.name);
    this.#say(`pulled ${branch.name}${before ? `, ${before.slice(0, 7)} -> ${tip.slice(0, 7)}` : ""}`);
    this.notices.push(...await bringSubmodules(branch.root, { env: context.env }));
  }

  /** The import and the sync are one plan: a sync before it would put back what the user removed here. */
  async #takeChanges(): Promise<LocalChange[]> {
    const preview = (): Doubt[] => orElse(() => previewImport(this.call.context, this.call.flags))?.doubts ?? [];
    const consent = await askConsent(this.call, preview);
    const call = { ...this.call, context: importContext(this.call.context), flags: { ...this.call.flags, yes: true } };
    const { found, ...result } = await orElseLater(importChanges(call, consent), async (error) => {
      if (error.cause !== "nothing-to-import") throw error;
      return { ...await carryOut(call), found: [] };
    });
    const { changes = [], notices = [], failures = [] } = result;
    this.changes.push(...changes);
    // An original that differed from the kit all along, such as a second skill of one name, must not stop every push.
    const stops = (change: LocalChange): boolean =>
      change.conflict !== undefined &&
      (this.#beforePull?.includes(changeLabel(change)) === false || isToOurCopy(call, change));
    this.notices.push(...notices.filter(({ level }) => level !== "info" || changes.length > 0));
    this.notices.push(
      ...conflictNotices(found.filter((change) => !stops(change))),
      ...await ignoredByGit(new Machine(new Disk(), call.context), changes),
    );
    this.failures.push(...failures, ...conflictsIn(found.filter(stops)));
    this.transaction = result.transaction ?? this.transaction;
    const taken = found.filter(({ conflict }) => !conflict);
    this.taken.push(...taken);
    return taken;
  }

  async run(): Promise<void> {
    const { branch, call: { context, flags } } = this;
    let tip = await this.#tip();
    // A submodule that an earlier pull left behind would be committed as a step back.
    if (!flags.dryRun && await laggingSubmodules(branch.root, { env: context.env }) > 0) {
      this.notices.push(...await bringSubmodules(branch.root, { env: context.env }));
    }
    for (let round = 1;; round++) {
      if (tip) await this.#pull(tip);
      const local = await this.#takeChanges();
      if (this.failures.some(({ exit }) => exit !== Exit.unreachable)) return this.#say("nothing was pushed");
      await this.#commit(local);
      await checkUnpushed(this.call, branch, tip);
      const head = await branch.head();
      if (flags.dryRun) {
        const hasNews = local.length > 0 || (await branch.uncommitted()).length > 0 ||
          await branch.ask("rev-list", "-1", "HEAD", "--not", `--remotes=${branch.remote}`);
        return this.#say(hasNews ? `would be pushed to ${branch.name}` : "has nothing to push");
      }
      const push = ["push", "-q", "-u", "--recurse-submodules=check", branch.remote, `HEAD:${branch.ref}`];
      if (head === tip) return void await branch.ask("branch", "-q", `--set-upstream-to=${branch.name}`);
      const refusal = await orElseLater(this.#reach(...push).then(() => {}), (error) => error);
      if (!refusal) return void (this.pushed = head);
      const newest = await orElseLater(this.#tip()) ?? tip;
      if (newest === tip || round === ROUNDS) {
        const remedy = "Your changes are committed here. Mend that, and run `kitbag push` again.";
        throw new KitbagError(Exit.unreachable, `was not pushed to ${branch.name}: ${refusal.message}`, {
          path: branch.kit,
          remedy,
        });
      }
      tip = newest;
    }
  }
}

export async function run(call: Call): Promise<Result> {
  const { context, flags } = call;
  if (flags.message?.trim() === "") throw badValue("--message", flags.message, "some text");
  const kit = existingKit(new Machine(new Disk(), context), flags.kit);
  const push = new Push(call, await Branch.of(kit, { env: context.env, mayPrompt: hasTerminal(call) }));
  await orElseLater(push.run(), (error) => push.failures.push(error));
  const { changes, failures, transaction, taken, pushed, branch } = push;
  const { doubts = [] } = push.withheld ?? {};
  if (doubts.length > 0) failures.push(refusalOf(doubts, "these files of the kit stay on this machine, uncommitted"));
  const notices = distinct(push.notices, (notice) => `${notice.path} ${notice.message}`);
  const ending = pushed ? `Pushed ${pushed.slice(0, 7)} to ${branch.name}.` : "Nothing to push.";
  return {
    changes: changes.length > 0 ? changes : undefined,
    notices,
    failures,
    transaction,
    data: { localChanges: taken, pushed: pushed ?? null },
    lines: (paint) => [
      ...changeLabels(taken).map((label) => paint(undefined, label)),
      ...pushed || (!flags.dryRun && failures.length === 0) ? [paint("bold", ending)] : [],
    ],
  };
}
