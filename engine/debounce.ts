import { statusOf } from "../core/disk.ts";
import { tryLock } from "../core/lock.ts";
import { removeIfPresent } from "../core/write.ts";
import type { Context } from "../kit/context.ts";

const INTERVAL_MS = 60_000;

function stampPath({ kitbagHome }: Context): string {
  return `${kitbagHome}/cache/quiet-sync`;
}

/** Whether an unattended sync may run now. Saying yes starts the next quiet minute. */
export function claimQuietSync(context: Context): boolean {
  const { kitbagHome, now } = context;
  const stamp = stampPath(context);
  if (!statusOf(`${kitbagHome}/lock`)) return true;
  try {
    Deno.mkdirSync(`${kitbagHome}/cache`, { recursive: true, mode: 0o700 });
    using lock = tryLock(stamp);
    const { size, mtime } = Deno.statSync(stamp);
    if (!lock || (size > 0 && Math.abs(now.getTime() - (mtime?.getTime() ?? 0)) < INTERVAL_MS)) return false;
    Deno.writeTextFileSync(stamp, `${now.toISOString()}\n`);
  } catch {
    // Without a stamp the sync runs, and reports whatever keeps it from writing.
  }
  return true;
}

/** A fetch that ended after its hook did must not wait out the minute to land. */
export function allowNextQuietSync(context: Context): void {
  removeIfPresent(stampPath(context));
}

export function restartQuietMinute(context: Context): void {
  claimQuietSync({ ...context, now: new Date() });
}
