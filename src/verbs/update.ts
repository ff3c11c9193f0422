import { Disk } from "../base/disk.ts";
import { unknownName } from "../base/nearest.ts";
import { kitsInUse, pullKits } from "../engine/kit_pulls.ts";
import { World } from "../engine/machine.ts";
import { Roster } from "../engine/scope_installs.ts";
import { unfollowedLockNotice } from "./install/from_lock.ts";
import { carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";
import { namesSource } from "./sources/edits.ts";

export async function run(call: Call): Promise<Result> {
  const { context, flags, args } = call;
  const world = new World(new Disk(), context);
  const uses = args.length === 0 ? [] : world.coveredScopes(flags).flatMap((scope) => new Roster(world, scope).uses);
  const unknown = args.find((typed) => !uses.some((use) => namesSource(world, typed, use)));
  if (unknown !== undefined) throw unknownName("source", unknown, uses.map(({ id }) => id));
  const pulls = args.length === 0 && !flags.noFetch && !flags.project;
  const pulled = await pullKits(context, pulls ? kitsInUse(world) : [], flags.dryRun ?? false);
  const result = await carryOut(call, {
    renews: (use) => args.length === 0 || args.some((typed) => namesSource(world, typed, use)),
  });
  return {
    ...result,
    notices: [...pulled.notices, ...result.notices ?? [], ...unfollowedLockNotice(world, flags)],
    failures: [...pulled.failures, ...result.failures ?? []],
  };
}
