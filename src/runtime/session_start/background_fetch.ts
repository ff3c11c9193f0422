// Fetches what is due in a process of its own, which outlives the hook that started it.
import { type Context, programWords } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { restartQuietMinute } from "../../engine/debounce.ts";
import { Fetcher } from "../../engine/fetcher.ts";
import { pulledKits } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";

const PATIENCE_MS = 2000;
export const POLICY = { fetch: "due", unattended: true } as const;

function isAnythingDue(context: Context): boolean {
  const machine = new Machine(new Disk(), context);
  using fetcher = new Fetcher(context, POLICY);
  const allInstalls = machine.coveredScopes({}).map((scope) => new ScopeInstalls(machine, scope));
  return fetcher.orders(allInstalls).length > 0 ||
    pulledKits(machine).some(({ dueAt }) => dueAt <= context.now.getTime());
}

/** Starts the fetch if one is due, and waits a little for it. A slower one lands at the next start. */
export async function fetchDetached(context: Context): Promise<void> {
  if (!isAnythingDue(context)) return;
  const [shell = "", ...args] = programWords(context);
  const child = new Deno.Command(shell, {
    args: [...args, "__fetch"],
    cwd: context.cwd,
    env: { KITBAG_HOME: context.kitbagHome },
    stdin: "null",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  const deadline = AbortSignal.timeout(PATIENCE_MS);
  const isDone = await Promise.race([
    child.status.then(() => true),
    new Promise((resolve) => deadline.onabort = () => resolve(false)),
  ]);
  if (isDone) restartQuietMinute(context);
  else child.unref();
}
