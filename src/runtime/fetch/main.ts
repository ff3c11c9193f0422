// Fetches what is due. The session-start hook runs it as a process of its own.
import { contextOfProcess } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { fetchFor } from "../../engine/converge.ts";
import { allowNextQuietSync } from "../../engine/debounce.ts";
import { Fetcher } from "../../engine/fetcher.ts";
import { pullDueKits, pulledKits } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { POLICY } from "../session_start/background_fetch.ts";

export async function main(): Promise<number> {
  const context = contextOfProcess();
  using fetcher = new Fetcher(context, POLICY);
  // The kit comes first, since it may name new sources.
  const machine = new Machine(new Disk(), context);
  const due = pulledKits(machine).filter(({ dueAt }) => dueAt <= context.now.getTime());
  await pullDueKits(machine);
  await fetchFor(context, { command: "", ...POLICY }, fetcher);
  if (fetcher.failures.size === 0 || fetcher.hasFetched) allowNextQuietSync(context);
  for (const kit of due) await (await import("./unpushed.ts")).noteUnpushed(context, kit);
  return 0;
}

if (import.meta.main) Deno.exit(await main());
