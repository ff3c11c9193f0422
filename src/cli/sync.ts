import { contextOfProcess } from "../base/context.ts";
import { orElse } from "../base/errors.ts";
import { show } from "../verbs/shared/render.ts";
import { plainSyncFlags, recallSync } from "../verbs/sync/cached.ts";

/** Runs `sync`, from memory when it is known to have nothing to do, and gives the exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  // The full run reports a bad environment.
  const [flags, context] = [plainSyncFlags(argv), orElse(contextOfProcess)];
  const notices = flags && context && recallSync(context, flags);
  if (!notices) return await (await import("./main.ts")).main(argv);
  const isDebounced = flags.quiet && !flags.check && !flags.dryRun &&
    !(await import("../engine/debounce.ts")).claimQuietSync(context);
  return await show({ changes: [], notices: isDebounced ? [] : notices }, flags, context);
}

if (import.meta.main) Deno.exit(await main(Deno.args));
