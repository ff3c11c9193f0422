import type { Context } from "../base/context.ts";
import { Disk, statusOf } from "../base/disk.ts";
import { cloneOf, projectRootOf } from "../base/git_folder.ts";
import { ignoreHomeInGit, tryLock } from "../base/lock.ts";
import { RECORDS } from "../base/paths.ts";
import { removeIfPresent } from "../base/write.ts";

const INTERVAL_MS = 60_000;

function stampPath({ kitbagHome }: Context): string {
  return `${kitbagHome}/cache/quiet-sync`;
}

/** Looks for the root as a key of the state's text, since parsing that would load packages. */
function isRecorded({ kitbagHome }: Context, quotedRoot: string): boolean {
  return Deno.readTextFileSync(`${kitbagHome}/${RECORDS.state}`).includes(`${quotedRoot}: {`);
}

/** Whether an unattended sync may run now. A sync covers one project, so each that is recorded gets one in a minute. */
export function claimQuietSync(context: Context): boolean {
  const { kitbagHome, now, cwd } = context;
  const stamp = stampPath(context);
  if (!statusOf(`${kitbagHome}/lock`)) return true;
  ignoreHomeInGit(kitbagHome);
  try {
    Deno.mkdirSync(`${kitbagHome}/cache`, { recursive: true, mode: 0o700 });
    using lock = tryLock(stamp);
    if (!lock) return false;
    const { size, mtime } = Deno.statSync(stamp);
    const root = JSON.stringify(projectRootOf(new Disk(), cwd));
    // A new work tree of a tracked clone needs its personal files at once.
    const isKnown = (): boolean =>
      isRecorded(context, root) || isRecorded(context, JSON.stringify(cloneOf(new Disk(), cwd)?.root ?? cwd));
    if (size === 0 || !mtime || Math.abs(now.getTime() - mtime.getTime()) >= INTERVAL_MS) {
      Deno.writeTextFileSync(stamp, `${root}\n`);
      return true;
    }
    if (Deno.readTextFileSync(stamp).includes(root) || !isKnown()) return false;
    Deno.writeTextFileSync(stamp, `${root}\n`, { append: true });
    // The file's time starts the minute, so adding a project must not change it.
    Deno.utimeSync(stamp, mtime, mtime);
  } catch {
    // Without a stamp the sync runs, and reports whatever keeps it from writing.
  }
  return true;
}

/** Lets the next unattended sync run at once: after a fetch that outlived its hook, or a sync that found the lock held. */
export function allowNextQuietSync(context: Context): void {
  removeIfPresent(stampPath(context));
}

export function restartQuietMinute(context: Context): void {
  claimQuietSync({ ...context, now: new Date() });
}
