import { Disk } from "../base/disk.ts";
import { columns } from "../base/terminal.ts";
import { counted } from "../base/words.ts";
import { backupPath, damageNotices, readJournal, type Transaction, undoneIds } from "../core/journal/mod.ts";
import { Whereabouts } from "../core/journal/moved_home.ts";
import type { Call, Result } from "./shared/call.ts";

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function keptBackups(home: string, { steps, kept }: Transaction): { path: string; backup: string }[] {
  const hashes = new Set(kept);
  return steps.flatMap(({ path, before }) =>
    before?.type === "file" && hashes.has(before.hash) ? { path, backup: backupPath(home, before.hash) } : []
  );
}

export function run({ context, flags }: Call): Result {
  const [journal, where] = [readJournal(context.kitbagHome), new Whereabouts(new Disk(), context)];
  const undone = undoneIds(journal.transactions);
  const transactions = journal.transactions.toReversed().map((stored) => {
    const transaction = where.bring(stored);
    const { id, time, command, attended } = transaction;
    const changes = transaction.changes.map(({ action, path }) => ({ action, path }));
    const backups = keptBackups(context.kitbagHome, transaction);
    return { id, time, command, attended, undone: undone.has(id), changes, backups };
  });
  const rows = columns(transactions.map(({ id, time, command, attended, undone, changes }) => [
    String(id),
    localTime(time),
    [counted(changes.length, "change"), !attended && "unattended", undone && "undone"].filter(Boolean).join(", "),
    command,
  ]));
  return {
    data: { transactions },
    notices: damageNotices(journal),
    lines: (paint) =>
      transactions.length === 0
        ? ["No transactions yet."]
        : transactions.flatMap(({ undone, changes, backups }, index) => [
          paint(undone ? "dim" : undefined, rows[index] ?? ""),
          ...flags.verbose ? changes.map(({ action, path }) => paint("dim", `    ${action} ${path}`)) : [],
          ...flags.verbose
            ? backups.map(({ path, backup }) => paint("dim", `    your ${path} is kept as ${backup}`))
            : [],
        ]),
  };
}
