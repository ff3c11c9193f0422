import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import type { Notice } from "../base/errors.ts";
import { foldersAbove, isWithin } from "../base/paths.ts";
import { counted } from "../base/words.ts";
import type { Plan } from "../core/apply/mod.ts";
import { transact } from "../core/apply/transact.ts";
import type { Draft } from "../core/draft.ts";
import type { Transaction } from "../core/journal/mod.ts";
import type { Whereabouts } from "../core/journal/moved_home.ts";
import { planUndo, type UndoOptions } from "../core/journal/undo.ts";
import { isKit, makesKit } from "../edit/kit/new_kit.ts";
import { PROJECTS } from "../kit/projects.ts";
import { followsRemote } from "../kit/repository.ts";
import type { Call, Result } from "./shared/call.ts";
import { badValue } from "./shared/values.ts";

function hasCommits(disk: Disk, kit: string): boolean {
  const hasRef = (folder: string): boolean =>
    disk.list(folder).some((name) => disk.typeOf(`${folder}/${name}`) === "file" || hasRef(`${folder}/${name}`));
  return disk.typeOf(`${kit}/.git`) === "file" ||
    ["packed-refs", "reftable", "logs"].some((name) => disk.typeOf(`${kit}/.git/${name}`)) ||
    hasRef(`${kit}/.git/refs`);
}

/** Returns the kit that a `track` wrote to and has committed. */
function keptByTrack(disk: Disk, { changes }: Transaction): string | undefined {
  const kits = changes.flatMap(({ path }) =>
    foldersAbove(path).filter((folder) => isWithin(`${folder}/${PROJECTS}`, path))
  );
  return kits.find((folder) => isKit(disk, folder) && followsRemote(disk, folder));
}

/** An undo that also knows of kits: one that the transaction started goes with it, unless it has commits by now. */
function planKitAwareUndo(draft: Draft, where: Whereabouts, options: UndoOptions): Plan {
  const notices: Notice[] = [];
  function narrow(transaction: Transaction): Transaction {
    const repository = /^track\b/.test(transaction.command) && keptByTrack(draft.disk, transaction);
    if (repository) return without(transaction, repository, "keeps what it has, since other machines may track it");
    const path = transaction.changes.find(makesKit)?.path;
    if (path === undefined) return transaction;
    const kit = draft.disk.real(path);
    if (!hasCommits(draft.disk, kit)) {
      if (transaction.steps.some((step) => step.path === kit)) draft.evict(`${kit}/.git`);
      return transaction;
    }
    return without(transaction, path, "stays, since it has commits");
  }
  function without(transaction: Transaction, path: string, message: string): Transaction {
    notices.push({ level: "info", path, message });
    return {
      ...transaction,
      steps: transaction.steps.filter((step) => !isWithin(draft.disk.real(path), step.path)),
      changes: transaction.changes.filter((change) => !isWithin(path, change.path)),
    };
  }
  const plan = planUndo(draft, where, { ...options, narrow });
  return { ...plan, notices: [...plan.notices, ...notices] };
}

/** Warns if the disk no longer matches the intent, as when a later run built on the one that was taken back. */
async function driftNotice(context: Context, command: string): Promise<Notice[]> {
  const { converge } = await import("../engine/converge.ts");
  const { changes } = await converge(context, { command, dryRun: true, fetch: "never" });
  const count = counted(changes.length, "change");
  const message = `${count} would bring the disk in line with what is still installed. Run \`kitbag sync\`.`;
  return changes.length > 0 ? [{ level: "warning", message }] : [];
}

export async function run({ context, flags, args: [typed], command }: Call): Promise<Result> {
  if (typed !== undefined && !/^\d+$/.test(typed)) throw badValue("the id", typed, "a number from `kitbag history`");
  const { changes, notices, transaction } = await transact(
    { homes: context, command, dryRun: flags.dryRun, attended: true, time: context.now },
    (draft, where) =>
      planKitAwareUndo(draft, where, { id: typed === undefined ? undefined : Number(typed), force: flags.force }),
  );
  const isOutOfTurn = transaction !== undefined && typed !== undefined && Number(typed) < transaction - 1;
  return { changes, notices: [...notices, ...isOutOfTurn ? await driftNotice(context, command) : []], transaction };
}
