import { type Context, contextOfProcess } from "../base/context.ts";
import { show } from "../verbs/shared/render.ts";
import { plainSyncFlags, recallSync } from "../verbs/sync/cached.ts";

function contextIfValid(): Context | undefined {
  try {
    return contextOfProcess();
  } catch {
    // The full run reports it.
    return undefined;
  }
}

/** Runs `sync`, from memory when it is known to have nothing to do, and gives the exit code. */
export async function runSync(argv: readonly string[]): Promise<number> {
  const [flags, context] = [plainSyncFlags(argv), contextIfValid()];
  const notices = flags && context && recallSync(context, flags);
  if (!notices) return await (await import("./app.ts")).runApp(argv);
  const isDebounced = flags.quiet && !flags.check && !flags.dryRun &&
    !(await import("../engine/debounce.ts")).claimQuietSync(context);
  return await show({ changes: [], notices: isDebounced ? [] : notices }, flags, context);
}

if (import.meta.main) Deno.exit(await runSync(Deno.args));
