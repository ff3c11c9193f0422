import { Disk } from "../base/disk.ts";
import type { Notice } from "../base/errors.ts";
import { unknownName } from "../base/words.ts";
import { unfollowedLockNotice } from "../edit/from_lock.ts";
import { namesSource } from "../edit/sources/choices.ts";
import { kitsInUse, pullKits } from "../engine/kit_pulls.ts";
import { Machine } from "../engine/machine.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import { acceptsPull, carryOut } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";

export async function run(call: Call): Promise<Result> {
  const { context, flags, args } = call;
  const machine = new Machine(new Disk(), context);
  const refs = args.length === 0
    ? []
    : machine.coveredScopes(flags).flatMap((scope) => new ScopeInstalls(machine, scope).refs);
  const unknown = args.find((typed) => !refs.some((ref) => namesSource(machine, typed, ref)));
  if (unknown !== undefined) throw unknownName("source", unknown, refs.map(({ id }) => id));
  const pulls = args.length === 0 && !flags.noFetch && !flags.project;
  const accepted: Notice[] = [];
  const pulled = await pullKits(context, pulls ? kitsInUse(machine) : [], {
    dryRun: flags.dryRun,
    accepts: (changes) => acceptsPull(call, changes, accepted),
  });
  const result = await carryOut(call, {
    agreesToUpdates: flags.dryRun || flags.yes && !flags.quiet,
    renews: (ref) => args.length === 0 || args.some((typed) => namesSource(machine, typed, ref)),
  });
  return {
    ...result,
    notices: [...accepted, ...pulled.notices, ...result.notices ?? [], ...unfollowedLockNotice(machine, flags)],
    failures: [...pulled.failures, ...result.failures ?? []],
  };
}
