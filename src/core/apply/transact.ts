import { Disk, statusOf } from "../../base/disk.ts";
import { hasCause, type Notice } from "../../base/errors.ts";
import { lockHome, PATIENCE_MS } from "../../base/lock.ts";
import { pendingPath } from "../../base/paths.ts";
import { removeOrphanedTemps } from "../../base/write.ts";
import { Draft } from "../draft.ts";
import { readPending } from "../journal/mod.ts";
import { type Homes, Whereabouts } from "../journal/moved_home.ts";
import { applyPlan, followMove, type Plan, type Provenance, repair } from "./mod.ts";
import { ATTEMPTS, checkWritable } from "./perform.ts";

export interface TransactOptions extends Provenance {
  homes: Homes;
  dryRun?: boolean;
  /** Runs under the lock, before a plan is applied. */
  prepare?(plan: Plan): void;
}

/**
 * Plans and applies under the lock, after repairing what a dead run left. `makePlan` runs again if another program
 * changes a file meanwhile. A dry run, and a run with nothing to do on a new machine, write nothing at all.
 */
export async function transact<P extends Plan>(
  options: TransactOptions,
  makePlan: (draft: Draft, where: Whereabouts) => P | Promise<P>,
): Promise<P & { transaction?: number }> {
  const { homes } = options;
  const home = new Disk().real(homes.kitbagHome);
  new Whereabouts(new Disk(), homes).refuseSharedFolder();
  const notices: Notice[] = [];
  async function planned(): Promise<P> {
    const disk = new Disk();
    const [draft, where] = [new Draft(disk, home), new Whereabouts(disk, homes)];
    // Only a dry run still finds a move here.
    where.follow(draft);
    const plan = await makePlan(draft, where);
    where.refuseFormerHome(draft, plan.steps);
    checkWritable(disk, plan.steps, home);
    return { ...plan, notices: [...notices, ...plan.notices] };
  }

  if (options.dryRun) {
    const pending = readPending(home);
    if (pending) {
      notices.push({ level: "warning", message: `\`${pending.command}\` is unfinished; the next run repairs it` });
    }
    return await planned();
  }
  let first: P | undefined;
  if (!statusOf(`${home}/lock`) && !statusOf(`${home}/journal`)) {
    const attempt = planned();
    first = await attempt.catch(() => undefined);
    // If a lock has appeared, another run was writing while this one read, and its result means nothing.
    if (!statusOf(`${home}/lock`) && !statusOf(pendingPath(home)) && !first?.steps.length) {
      return await attempt;
    }
  }
  using _lock = await lockHome(home, options.attended ? PATIENCE_MS : 0);
  if (statusOf(`${home}/journal`)) first = undefined;
  const repaired = repair(homes);
  const move = followMove(options, homes);
  if (move) {
    const name = move.from.home === move.to.home ? "kitbagHome" : "home";
    notices.push({ level: "info", message: `followed the move from ${move.from[name]} to ${move.to[name]}` });
  }
  if (statusOf(`${home}/journal`)) new Whereabouts(new Disk(), homes).save();
  try {
    removeOrphanedTemps(home, 2);
  } catch {
    // Fetches make and remove folders without this lock. The next run looks again.
  }
  if (repaired) notices.push({ level: "info", message: `rolled back \`${repaired.command}\`, which was interrupted` });
  for (const { path, backup } of repaired?.stranded ?? []) {
    const message = `changed since the interrupted run, so it stays. What you had there before is kept as ${backup}`;
    notices.push({ level: "warning", path, message });
  }
  for (let attempt = 1;; attempt++, first = undefined) {
    const plan = first ?? await planned();
    if (plan.steps.length === 0) return plan;
    try {
      options.prepare?.(plan);
      return { ...plan, transaction: applyPlan(plan, options, homes) };
    } catch (error) {
      if (!hasCause(error, "stale-plan") || attempt === ATTEMPTS) throw error;
    }
  }
}
