import { Disk } from "../base/disk.ts";
import { DAY_MS } from "../base/duration.ts";
import { workTreeOf } from "../base/git_folder.ts";
import { unknownName } from "../base/words.ts";
import { CHECKS } from "../runtime/checks/registry.ts";
import { FOREVER, Snoozes } from "../runtime/checks/snoozes.ts";
import type { Call, Result } from "./shared/call.ts";

const WEEK_MS = 7 * DAY_MS;

export async function run({ context, flags, args: [check = ""] }: Call): Promise<Result> {
  if (!Object.hasOwn(CHECKS, check)) throw unknownName("check", check, Object.keys(CHECKS));
  const disk = new Disk();
  const snoozes = await Snoozes.open(context, disk, workTreeOf(disk, context.cwd));
  const until = flags.off
    ? undefined
    : flags.forever
    ? FOREVER
    : new Date(context.now.getTime() + WEEK_MS).toISOString();
  const changed = snoozes.set(check, until, flags.dryRun);
  const state = until === undefined ? "not snoozed" : until === FOREVER ? "snoozed for good" : "snoozed for a week";
  const changes = changed ? [{ action: "update", kind: "record", path: snoozes.path }] : [];
  const line = `${check} ${flags.dryRun ? "would be" : "is"} ${state} here, in ${snoozes.path}`;
  return { data: { check, until: until ?? null, changes }, lines: (paint) => [paint(undefined, line)] };
}
