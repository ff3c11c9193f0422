import { columns } from "../base/terminal.ts";
import { counted } from "../base/words.ts";
import { backupPath, readTransactions } from "../core/journal/mod.ts";
import { undoneIds } from "../core/journal/undo.ts";
import type { Call, Result } from "./shared/call.ts";

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

export function run({ context, flags }: Call): Result {
  const all = readTransactions(context.kitbagHome);
  const undone = undoneIds(all);
  const transactions = all.toReversed().map(({ id, time, command, attended, changes, steps, kept }) => ({
    id,
    time,
    command,
    attended,
    undone: undone.has(id),
    changes: changes.map(({ action, path }) => ({ action, path })),
    backups: steps.flatMap(({ path, before }) =>
      before?.type === "file" && kept.includes(before.hash)
        ? { path, backup: backupPath(context.kitbagHome, before.hash) }
        : []
    ),
  }));
  const rows = columns(transactions.map(({ id, time, command, attended, undone, changes }) => [
    String(id),
    localTime(time),
    [counted(changes.length, "change"), !attended && "unattended", undone && "undone"].filter(Boolean).join(", "),
    command,
  ]));
  return {
    data: { transactions },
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
