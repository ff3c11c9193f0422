import { Disk, reasonOf, statusOf } from "../../base/disk.ts";
import { Exit, hasCause, KitbagError } from "../../base/errors.ts";
import { flushFolder, unwritable } from "../../base/write.ts";
import type { Change, Report } from "../artifact.ts";
import { describeNode, Draft, type Step } from "../draft.ts";
import * as journal from "../journal/mod.ts";
import { reverse } from "../journal/reverse.ts";
import { openForParts, readPart } from "../parts.ts";
import { ATTEMPTS, checkFresh, perform, removeTemps } from "./perform.ts";

/** The changes that bring the disk to what is wanted. Plain data. */
export interface Plan extends Report {
  /** kitbag's own folder, which holds the journal. */
  home: string;
  steps: Step[];
  /** Bytes that are backed up for good, by hash. */
  kept: Map<string, Uint8Array>;
  undoes?: number[];
}

export interface Provenance {
  command: string;
  attended: boolean;
  time: Date;
}

export function planOf(draft: Draft, report: Report): Plan {
  return { ...report, home: draft.home, steps: draft.steps(), kept: draft.kept };
}

function save({ before, after, ...step }: Step): journal.SavedStep {
  const text = step.parts && after?.type === "file" ? openForParts(after.bytes, step.path, step.parts).text : "";
  const partDigests = step.parts?.map((part) => readPart(text, part)?.fingerprint ?? null);
  return { ...step, before: before && describeNode(before), after: after && describeNode(after), partDigests };
}

function withoutFiles({ files: _files, ...change }: Change): Change {
  return change;
}

/** Gives the files whose later edit stood in the way. */
function takeBack(home: string, pending: journal.Transaction): string[] {
  for (let attempt = 1;; attempt++) {
    removeTemps(pending.steps.map(({ path }) => path));
    const draft = new Draft(new Disk(), home);
    const edited = reverse(draft, pending, "go on");
    try {
      perform(draft.steps());
      return edited;
    } catch (error) {
      if (!hasCause(error, "stale-plan") || attempt === ATTEMPTS) throw error;
    }
  }
}

export interface Repaired extends journal.Transaction {
  /** The user's files that it replaced, and that a later edit keeps from coming back. */
  stranded: { path: string; backup: string }[];
}

/** Takes back the transaction that a failed or killed run left unfinished. The caller holds the lock. */
export function repair(home: string): Repaired | undefined {
  journal.removeHalfWritten(home);
  const pending = journal.readPending(home);
  if (!pending) return undefined;
  const edited = takeBack(home, pending);
  const remains = pending.steps.filter(({ path }) => edited.includes(path));
  const stranded = remains.flatMap(({ path, before }) =>
    before?.type === "file" && pending.kept.includes(before.hash)
      ? { path, backup: journal.backupPath(home, before.hash) }
      : []
  ).filter(({ backup }) => statusOf(backup));
  if (stranded.length > 0) journal.keepRemains(home, pending, remains);
  journal.abandon(home);
  return { ...pending, stranded };
}

/** Carries out a whole plan or none of it, and gives the transaction's id. The caller holds the lock. */
export function applyPlan(plan: Plan, { command, attended, time }: Provenance): number {
  const { home, steps, kept, undoes } = plan;
  checkFresh(steps);
  const id = (journal.transactionIds(home).at(-1) ?? 0) + 1;
  try {
    journal.begin(home, {
      version: 1,
      id,
      time: time.toISOString(),
      command,
      attended,
      kept: [...kept.keys()],
      undoes,
      changes: plan.changes.map(withoutFiles),
      steps: steps.map(save),
    });
    for (const bytes of kept.values()) journal.saveBackup(home, bytes, true);
    for (const { before, after, durable = false, record } of steps) {
      if (before?.type === "file") journal.saveBackup(home, before.bytes, durable);
      // Taking a record back key by key needs both of its sides.
      if (record && after?.type === "file") journal.saveBackup(home, after.bytes, true);
    }
    flushFolder(journal.backupPath(home, ""));
    perform(steps);
    journal.commit(home, id);
  } catch (error) {
    rollBack(home, error);
  }
  try {
    journal.prune(home, id);
  } catch {
    // The run is complete. An unpruned journal costs only space, and the next pruning tries again.
  }
  return id;
}

function rollBack(home: string, cause: unknown): never {
  const failure = cause instanceof KitbagError ? cause : unwritable(`${home}/journal`, cause);
  try {
    repair(home);
  } catch (error) {
    throw new KitbagError(Exit.badTarget, `${failure.located}; rolling back failed too: ${reasonOf(error)}`, {
      remedy: "Mend that, and run `kitbag sync`, which finishes the rollback.",
    });
  }
  throw failure;
}
