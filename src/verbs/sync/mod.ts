import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { cacheableSync } from "../../engine/cached_sync.ts";
import { claimQuietSync } from "../../engine/debounce.ts";
import { pullDueKits } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { askWhatIsOpen, requestOf } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { fitResult } from "../shared/remedies.ts";
import { plainSyncFlags, syncCache } from "./cached.ts";

export async function run(call: Call): Promise<Result> {
  const { context, flags, command } = call;
  const dryRun = flags.dryRun || flags.check;
  if (flags.quiet && !dryRun) {
    if (!claimQuietSync(context)) return { changes: [] };
    if (!flags.noFetch) await pullDueKits(new Machine(new Disk(), context));
  }
  const request = requestOf(call, { fetch: "due", dryRun });
  const { outcome, cacheable } = await cacheableSync(context, request);
  const isEdited = outcome.notices.some(({ level }) => level === "edited");
  if (cacheable && !dryRun && !isEdited && plainSyncFlags(command.split(" "))) {
    const { notices = [] } = fitResult(outcome, call.verb);
    syncCache(context, flags).remember({ notices, dueAt: cacheable.dueAt }, cacheable.disk);
  }
  if (!flags.check) return await askWhatIsOpen(call, request, outcome);
  if (outcome.changes.length === 0 && !isEdited) return outcome;
  const remedy = isEdited
    ? "Run `kitbag sync`. `kitbag import PATH` carries a hand edit back to the kit."
    : "Run `kitbag sync`.";
  return {
    ...outcome,
    failures: [
      ...outcome.failures,
      new KitbagError(Exit.usage, "the disk has drifted from what is installed", { remedy }),
    ],
  };
}
