import type { Context } from "../../base/context.ts";
import { statusOf } from "../../base/disk.ts";
import { ignoreHomeInGit, tryLock } from "../../base/lock.ts";
import { pendingPath } from "../../base/paths.ts";
import type { Flags } from "./flags.ts";

/** Whether a real run would now find the lock free and no crash to repair. */
export function isAtRest({ kitbagHome }: Context, { check, dryRun }: Flags): boolean {
  try {
    using lock = check || dryRun ? { [Symbol.dispose]() {} } : tryLock(`${kitbagHome}/lock`);
    if (!check && !dryRun) ignoreHomeInGit(kitbagHome);
    return lock !== undefined &&
      !["", ".new"].some((suffix) => statusOf(pendingPath(kitbagHome) + suffix));
  } catch {
    return false;
  }
}
