import { claimQuietSync } from "../engine/debounce.ts";
import { type Context, contextOfProcess } from "../kit/context.ts";
import { show } from "./render.ts";
import { plainSyncFlags, recallSync } from "./steady_sync.ts";

function contextIfValid(): Context | undefined {
  try {
    return contextOfProcess();
  } catch {
    // The full run reports it.
    return undefined;
  }
}

/** Gives the exit code of a `sync` that is known to have nothing to do, and nothing if it has to be run. */
export async function answerSync(argv: readonly string[]): Promise<number | undefined> {
  const [flags, context] = [plainSyncFlags(argv), contextIfValid()];
  const notices = flags && context && recallSync(context, flags);
  if (!notices) return undefined;
  const isDebounced = flags.quiet && !flags.check && !flags.dryRun && !claimQuietSync(context);
  return await show({ changes: [], notices: isDebounced ? [] : notices }, flags, context);
}
