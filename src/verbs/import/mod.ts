import { watchLooks } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
import { isAtRest } from "../shared/at_rest.ts";
import type { Call, Result } from "../shared/call.ts";
import { commandCache } from "../shared/command_cache.ts";

/** Answers from a remembered import that had nothing to do while the disk is as it was, without loading the engine. */
export async function run(call: Call): Promise<Result> {
  const { context, args, flags } = call;
  const cache = commandCache<Notice[]>(context, "import", [args, flags]);
  const notices = cache.recall();
  if (notices && isAtRest(context, flags)) return { changes: [], notices, data: { localChanges: [] } };
  using looks = watchLooks();
  const result = await (await import("./user.ts")).importChanges(call);
  if (result.isIdle && !flags.dryRun) cache.remember(result.notices ?? [], looks.all());
  return result;
}
