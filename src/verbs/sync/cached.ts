// Answers `sync` from a remembered run that had nothing to do, without loading the engine.
import { ResultCache } from "../../base/cache.ts";
import type { Context } from "../../base/context.ts";
import type { Notice } from "../../base/errors.ts";
import { readWords } from "../../runtime/entry.ts";
import { isAtRest } from "../shared/at_rest.ts";
import type { Flags } from "../shared/flags.ts";

export interface CachedSync {
  notices: Notice[];
  dueAt: number;
  /** The folder has a kit or a lock, of which `--check` asks more than a sync does. */
  isInTeams?: boolean;
}

/** The flags of a `sync` that can be remembered; nothing for any other command line. */
export function plainSyncFlags([verb, ...words]: readonly string[]): Flags | undefined {
  const { flags } = readWords({ check: {}, quiet: { short: "q" } }, words);
  return verb === "sync" && Object.keys(flags).length === words.length ? flags : undefined;
}

export function syncCache(context: Context, { quiet }: Flags): ResultCache<CachedSync> {
  return new ResultCache(context, "sync", [context.cwd, quiet ?? false]);
}

export function recallSync(context: Context, flags: Flags): Notice[] | undefined {
  const cacheable = syncCache(context, flags).recall();
  return cacheable && !(flags.check && cacheable.isInTeams) && cacheable.dueAt > context.now.getTime() &&
      isAtRest(context, flags)
    ? cacheable.notices
    : undefined;
}
