import { Disk, isTooLarge, reasonOf, statusOf } from "../../base/disk.ts";
import { Exit, hasCause, KitbagError } from "../../base/errors.ts";
import { flushFolder, unwritable } from "../../base/write.ts";
import type { Change, Report } from "../artifact.ts";
import { describeNode, Draft, type Step } from "../draft.ts";
import { type NewBases, saveBases } from "../journal/bases.ts";
import type { Move } from "../journal/location.ts";
import { type Homes, Whereabouts } from "../journal/moved_home.ts";
import { copyRecords, dropCopies, trimmed } from "../journal/records.ts";
import { reverse } from "../journal/reverse.ts";
import { openForParts, readPart } from "../parts.ts";
import { ATTEMPTS, checkFresh, perform, removeTemps } from "./perform.ts";
import * as journal from "../journal/mod.ts";

/** The changes that bring the disk to what is wanted. Plain data. */
export interface Plan extends Report {
  /** kitbag's own folder, which holds the journal. */
  home: string;
  steps: Step[];
  /** Bytes that are backed up for good, by hash. */
  kept: Map<string, Uint8Array>;
  bases: NewBases;
  undoes?: number[];
}

export interface Provenance {
  command: string;
  attended: boolean;
  time: Date;
}

export function planOf(draft: Draft, report: Report): Plan {
  return { ...report, home: draft.home, steps: draft.steps(), kept: draft.kept, bases: draft.bases };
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
      dropCopies(home, draft.steps());
      copyRecords(home, pending.steps.map(({ path }) => ({ path })));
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
export function repair(homes: Homes): Repaired | undefined {
  const home = new Disk().real(homes.kitbagHome);
  journal.removeHalfWritten(home);
  const unfinished = journal.readPending(home);
  if (!unfinished) return undefined;
  const pending = new Whereabouts(new Disk(), homes).bring(unfinished);
  const [edited, kept] = [new Set(takeBack(home, pending)), new Set(pending.kept)];
  const remains = pending.steps.filter(({ path }) => edited.has(path));
  const stranded = remains.flatMap(({ path, before }) =>
    before?.type === "file" && kept.has(before.hash) ? { path, backup: journal.backupPath(home, before.hash) } : []
  ).filter(({ backup }) => statusOf(backup));
  if (stranded.length > 0) journal.keepRemains(home, pending, remains);
  journal.abandon(home);
  return { ...pending, stranded };
}

/** Carries out a whole plan or none of it, and has `finish` dispose of its pending record. */
function carryOut(
  plan: Plan,
  { command, attended, time }: Provenance,
  where: Whereabouts,
  finish: (home: string, id: number) => void,
): number {
  const { home, steps, kept, undoes } = plan;
  checkFresh(steps);
  const oversized = steps.find(({ path, record, after }) =>
    record && after?.type === "file" && isTooLarge(path, after.bytes.length)
  );
  if (oversized) {
    const remedy = "If it is a link, put the file itself in its place. Otherwise uninstall what you no longer need.";
    throw new KitbagError(Exit.overBudget, "would grow too large to be read back", { path: oversized.path, remedy });
  }
  const id = (journal.transactionIds(home).at(-1) ?? 0) + 1;
  const saved = steps.map((step) => trimmed(step, home));
  try {
    where.save();
    journal.begin(home, {
      id,
      time: time.toISOString(),
      command,
      attended,
      location: where.here,
      folder: where.here ? undefined : { real: home },
      kept: [...kept.keys()],
      undoes,
      changes: plan.changes.map(withoutFiles),
      steps: saved.map(save),
    });
    for (const bytes of kept.values()) journal.saveBackup(home, bytes, true);
    for (const { before, after, durable = false, record } of saved) {
      if (before?.type === "file") journal.saveBackup(home, before.bytes, durable);
      // Taking a record back key by key needs both of its sides.
      if (record && after?.type === "file") journal.saveBackup(home, after.bytes, true);
    }
    flushFolder(journal.backupPath(home, ""));
    saveBases(home, id, plan.bases);
    perform(steps);
    dropCopies(home, steps);
    copyRecords(home, steps);
    finish(home, id);
  } catch (error) {
    rollBack({ home: where.here?.home, kitbagHome: where.here?.kitbagHome ?? home }, error);
  }
  return id;
}

/** Carries out a whole plan or none of it, and gives the transaction's id. The caller holds the lock. */
export function applyPlan(plan: Plan, provenance: Provenance, homes: Homes): number {
  const id = carryOut(plan, provenance, new Whereabouts(new Disk(), homes), journal.commit);
  try {
    journal.prune(plan.home, id);
  } catch {
    // The run is complete. An unpruned journal costs only space, and the next pruning tries again.
  }
  return id;
}

/** Rewrites the records of a home that has moved, and gives the move. It is nothing to undo. The caller holds the lock. */
export function followMove(provenance: Provenance, homes: Homes): Move | undefined {
  const draft = new Draft(new Disk(), homes.kitbagHome);
  const where = new Whereabouts(draft.disk, homes);
  if (!where.move) return undefined;
  where.follow(draft);
  carryOut(planOf(draft, { changes: [], notices: [] }), provenance, where, journal.abandon);
  return where.move;
}

function rollBack(homes: Homes, cause: unknown): never {
  const failure = cause instanceof KitbagError ? cause : unwritable(`${homes.kitbagHome}/journal`, cause);
  try {
    repair(homes);
  } catch (error) {
    throw new KitbagError(Exit.badTarget, `${failure.located}; rolling back failed too: ${reasonOf(error)}`, {
      remedy: "Mend that, and run `kitbag sync`, which finishes the rollback.",
    });
  }
  throw failure;
}
