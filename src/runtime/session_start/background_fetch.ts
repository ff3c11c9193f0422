// Fetches what is due in a process of its own, which outlives the hook that started it.
import { type Context, contextOfProcess } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { fetchFor } from "../../engine/converge.ts";
import { allowNextQuietSync, restartQuietMinute } from "../../engine/debounce.ts";
import { Refresh } from "../../engine/fetcher.ts";
import { clonedKits, pullDueKits } from "../../engine/kit_pulls.ts";
import { World } from "../../engine/machine.ts";
import { Roster } from "../../engine/scope_installs.ts";

const PATIENCE_MS = 2000;
const POLICY = { fetch: "due", unattended: true } as const;

function isAnythingDue(context: Context): boolean {
  const world = new World(new Disk(), context);
  using refresh = new Refresh(context, POLICY);
  const rosters = world.coveredScopes({}).map((scope) => new Roster(world, scope));
  return refresh.orders(rosters).length > 0 || clonedKits(world).some(({ dueAt }) => dueAt <= context.now.getTime());
}

/** Starts the fetch if one is due, and waits a little for it. A slower one lands at the next start. */
export async function fetchDetached(context: Context): Promise<void> {
  if (!isAnythingDue(context)) return;
  const { deno, root } = context.program;
  const child = new Deno.Command(deno, {
    args: ["run", "-q", "-A", "--config", `${root}/deno.json`, "--frozen", import.meta.filename ?? ""],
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

async function fetchDue(context: Context): Promise<void> {
  using refresh = new Refresh(context, POLICY);
  // The kit comes first, since it may name new sources.
  await pullDueKits(new World(new Disk(), context));
  await fetchFor(context, { command: "", ...POLICY }, refresh);
  if (refresh.failures.size === 0 || refresh.hasFetched) allowNextQuietSync(context);
}

if (import.meta.main) await fetchDue(contextOfProcess());
