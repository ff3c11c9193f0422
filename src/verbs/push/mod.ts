import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElseLater } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { isWithin } from "../../base/paths.ts";
import { counted, firstFew } from "../../base/words.ts";
import type { Change } from "../../core/artifact.ts";
import { ignoredByGit } from "../../edit/kit/git.ts";
import { existingKit } from "../../edit/kit/own_kit.ts";
import { fetchTimeoutMs } from "../../engine/fetcher.ts";
import { forgetUnpushed } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { namesOf } from "../../engine/naming.ts";
import {
  findRewrite,
  moveBranchTo,
  noteRemoteTip,
  replayOwnCommits,
  rewriteNotice,
} from "../../engine/pull/rewritten.ts";
import { doubtNotices, refusalOf } from "../../gate/doubt.ts";
import { liveChangeNotices, liveChanges } from "../../kit/live_changes.ts";
import { bringSubmodules, FAST_FORWARD, laggingSubmodules } from "../../kit/repository.ts";
import { changeLabels, changeOf, type LocalChange } from "../../take/local_change.ts";
import { acceptsPull, carryOut, hasTerminal } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { type Conflict, conflictsIn, sideBySide, sidesOf } from "../shared/conflicts.ts";
import { takeChanges, type Took } from "../shared/taking.ts";
import { followUpstreams } from "../shared/upstreams.ts";
import { badValue } from "../shared/values.ts";
import { Branch } from "./branch.ts";
import { checkMessage, checkUncommitted, checkUnpushed, type Withheld } from "./credentials.ts";
import { mergeCommit, namer, type Settlements } from "./merge.ts";
import { unsaid } from "./said.ts";

/** How often it starts again, when another machine pushes between our pull and our push. */
const ROUNDS = 4;

/** One push. What each step did is kept here, so that it is shown even if a later one fails. */
class Push {
  readonly changes: Change[] = [];
  readonly notices: Notice[] = [];
  readonly failures: KitbagError[] = [];
  readonly taken: LocalChange[] = [];
  /** They hold up nothing else. */
  conflicts: KitbagError[] = [];
  transaction?: number;
  withheld?: Withheld;
  /** The commit that the remote got. */
  pushed?: string;
  /** Both sides of each conflict that is still open. */
  readonly unsettled: Conflict[] = [];
  /** How many things the gate has kept here, of which an earlier push has told already. */
  untold = 0;
  readonly #named: Settlements;
  readonly #only: string[] | undefined;
  /** The kit's files that were edited before this push, and that `--only` does not name. */
  #unnamed: string[] = [];

  constructor(readonly call: Call, readonly branch: Branch) {
    const { flags, context } = call;
    this.#named = { mine: namesOf(flags.mine, context) ?? [], theirs: namesOf(flags.theirs, context) ?? [] };
    this.#only = namesOf(flags.only, context);
  }

  #say(message: string): void {
    this.notices.push({ level: "info", path: this.branch.kit, message });
  }

  /** On a terminal git may ask for a password, and Ctrl-C takes the place of the timeout. */
  #reach(...args: string[]): Promise<string> {
    const signal = hasTerminal(this.call) ? undefined : AbortSignal.timeout(fetchTimeoutMs(this.call.context));
    return this.branch.git(args, { signal });
  }

  #fetch(): Promise<string> {
    return this.#reach("fetch", "-q", "--no-recurse-submodules", this.branch.remote, this.branch.ref);
  }

  /** The remote's newest commit, fetched unless this is a dry run. None before the first push. */
  async #tip(): Promise<string | undefined> {
    const { remote, ref, kit, name } = this.branch;
    const { dryRun } = this.call.flags;
    const seen = dryRun ? undefined : await noteRemoteTip(this.branch, name);
    try {
      const listed = await this.#reach("ls-remote", remote, "refs/heads/*", ref);
      this.branch.remoteBranches = listed.match(/(?<=\trefs\/heads\/).+/g) ?? [];
      const tip = listed.split("\n").find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
      if (tip && tip !== seen && !dryRun) await this.#fetch();
      return tip;
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      const remedy = "Your changes are committed here. Run `kitbag push` again once `git fetch` works there.";
      throw new KitbagError(Exit.unreachable, `cannot reach ${remote}: ${error.message}`, { path: kit, remedy });
    }
  }

  async #commit(local: readonly LocalChange[] = []): Promise<void> {
    const { branch, call: { flags } } = this;
    if (!flags.dryRun) await branch.addIgnoredByUser();
    let uncommitted = await branch.uncommitted();
    while (!flags.dryRun && await branch.enterRepositories(uncommitted)) uncommitted = await branch.uncommitted();
    const changed = uncommitted.filter((name) => !this.#unnamed.includes(name));
    if (changed.length === 0) return;
    this.withheld = await checkUncommitted(this.call, branch, changed);
    const names = changed.filter((name) => !this.withheld?.names.includes(name));
    if (names.length === 0) return;
    if (flags.dryRun) return this.#say(`would commit ${firstFew(names, 5)}`);
    const labels = changeLabels(local);
    const subject = `Update ${firstFew([...new Set(labels.length > 0 ? local.map(({ name }) => name) : names)], 3)}`;
    await branch.commit(flags.message ?? [subject, "", ...labels].join("\n"), [
      ...this.withheld.names,
      ...this.#unnamed,
    ]);
  }

  /** Takes what the remote has gained, and parts with what it has dropped. */
  async #pull(tip: string): Promise<void> {
    const { branch, call: { context, flags } } = this;
    const before = await branch.head();
    if (before === tip) return;
    const rewrite = await branch.has(tip) ? await findRewrite(branch, { name: branch.name, tip }) : undefined;
    if (!rewrite && await branch.contains(tip)) return;
    if (flags.dryRun) return this.#say(`would be pulled to ${tip.slice(0, 7)}; this plan is of the kit as it stands`);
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
        await move(
          forwardTo(
            await branch.contains("HEAD", tip)
              ? tip
              : await mergeCommit(this.call, branch, tip, this.#named, this.unsettled),
          ),
        );
      }
    }
    await noteRemoteTip(branch, branch.name);
    this.#say(`pulled ${branch.name}${before ? `, ${before.slice(0, 7)} -> ${tip.slice(0, 7)}` : ""}`);
    this.notices.push(...await bringSubmodules(branch.root, { env: context.env }));
  }

  /** Takes this machine's changes, and returns them. */
  async #takeChanges(isFirst: boolean): Promise<LocalChange[]> {
    const { call, branch } = this;
    const edited = this.#only ? await branch.uncommitted() : [];
    const namesFile = await namer(call, branch, edited.length > 0 && this.#only || []);
    const otherNames = this.#only?.filter((name) => edited.some((path) => namesFile(path, name)));
    // A later round finds the named changes taken already.
    const options = {
      kit: branch.kit,
      otherNames,
      ...isFirst ? { ...this.#named, only: this.#only } : { only: this.#only && [] },
    };
    const took = await orElseLater(takeChanges(call, options), async (error): Promise<Took> => {
      if (error.cause !== "nothing-to-import") throw error;
      return { ...await carryOut(call), take: { offers: [], written: [], doubts: [], withheld: [] } };
    });
    const { changes = [], notices = [], failures = [], take: { offers, written, doubts } } = took;
    const isChosen = (name: string): boolean =>
      otherNames?.some((each) => namesFile(name, each)) ||
      changes.some(({ path }) => isWithin(new Disk().real(path), `${branch.root}/${name}`));
    this.#unnamed = edited.filter((name) => !isChosen(name));
    const ofGate = doubtNotices(doubts, call.flags.verbose);
    const lasting = [...ofGate, ...notices.filter(({ level }) => level === "warning" || level === "info")];
    const news = unsaid(call, lasting);
    this.untold = ofGate.filter((notice) => !news.includes(notice)).length;
    this.changes.push(...changes);
    this.notices.push(
      ...notices.filter((notice) => !lasting.includes(notice)),
      ...news.filter(({ level }) => level !== "info" || changes.length > 0),
      ...await followUpstreams(call, took),
    );
    this.failures.push(...failures);
    this.conflicts = conflictsIn(offers);
    this.unsettled.push(...offers.filter(({ conflict, theirs }) => conflict && theirs !== undefined).map(sidesOf));
    this.transaction = took.transaction ?? this.transaction;
    this.taken.push(...written);
    return written;
  }

  async run(): Promise<void> {
    const { branch, call: { context, flags } } = this;
    let tip = await orElseLater(this.#tip(), async (offline) => {
      await this.#commit(await this.#takeChanges(true));
      throw offline;
    });
    // A submodule that an earlier pull left behind would be committed as a step back.
    if (!flags.dryRun && await laggingSubmodules(branch.root, { env: context.env }) > 0) {
      this.notices.push(...await bringSubmodules(branch.root, { env: context.env }));
    }
    for (let round = 1;; round++) {
      if (tip) await this.#pull(tip);
      const local = await this.#takeChanges(round === 1);
      if (this.failures.some(({ exit }) => exit !== Exit.unreachable)) return this.#say("nothing was pushed");
      await this.#commit(local);
      const [, ignored, isForward] = await Promise.all([
        checkUnpushed(this.call, branch, tip),
        local.length > 0 ? ignoredByGit(new Machine(new Disk(), context), this.changes) : [],
        tip !== undefined && !branch.hasPushUrls && branch.contains(tip),
      ]);
      this.notices.push(...ignored);
      if (!tip) this.notices.push(...await branch.otherDefaultNotice());
      const head = await branch.head();
      if (flags.dryRun) {
        const hasNews = local.length > 0 || (await branch.uncommitted()).length > 0 ||
          await branch.ask("rev-list", "-1", "HEAD", "--not", `--remotes=${branch.remote}`);
        return this.#say(hasNews ? `would be pushed to ${branch.name}` : "has nothing to push");
      }
      // The remote may just have been set back to scrub a secret, and a plain push would bring that commit back.
      const lease = isForward ? [`--force-with-lease=${branch.ref}:${tip}`] : [];
      const push = ["push", "-q", "-u", ...lease, "--recurse-submodules=check", branch.remote, `HEAD:${branch.ref}`];
      if (head === tip) {
        // `status` tells from git's own files when the remote was last seen, and only a fetch or a push writes those.
        await orElseLater(this.#fetch());
        return void await branch.ask("branch", "-q", `--set-upstream-to=${branch.name}`);
      }
      const refusal = await orElseLater(this.#reach(...push).then(() => {}), (error) => error);
      if (!refusal) return void (this.pushed = head);
      const newest = await orElseLater(this.#tip()) ?? tip;
      // With several addresses, one may have taken the push that another refused.
      if (newest === tip || newest === head || round === ROUNDS) {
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
  checkMessage(call, kit);
  const push = new Push(call, await Branch.of(kit, { env: context.env, mayPrompt: hasTerminal(call) }));
  await orElseLater(push.run(), (error) => push.failures.push(error));
  const { changes, transaction, taken, pushed, branch, untold } = push;
  const failures = [...push.failures, ...push.conflicts];
  const sides = await sideBySide(context, push.unsettled);
  const { doubts = [] } = push.withheld ?? {};
  if (doubts.length > 0) failures.push(refusalOf(doubts, "these files of the kit stay on this machine, uncommitted"));
  if (!flags.dryRun && push.failures.length === 0) forgetUnpushed(context, kit);
  const notices = distinct(push.notices, (notice) => `${notice.path} ${notice.message}`);
  const ending = pushed ? `Pushed ${pushed.slice(0, 7)} to ${branch.name}.` : "Nothing to push.";
  return {
    changes: changes.length > 0 ? changes : undefined,
    notices,
    failures,
    transaction,
    isFinal: pushed !== undefined,
    data: { localChanges: taken.map(changeOf), pushed: pushed ?? null },
    lines: (paint) => [
      ...changeLabels(taken).map((label) => paint(undefined, label)),
      ...sides(paint),
      ...untold > 0 ? [paint("dim", `As before, ${counted(untold, "thing")} not taken: \`kitbag status\`.`)] : [],
      ...pushed || (!flags.dryRun && failures.length === 0) ? [paint("bold", ending)] : [],
    ],
  };
}
