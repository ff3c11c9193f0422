import { ResultCache } from "../../base/cache.ts";
import type { Context } from "../../base/context.ts";
import { statusOf } from "../../base/disk.ts";
import { pendingPath } from "../../base/paths.ts";
import { claimQuietSync } from "../../engine/debounce.ts";
import type { Briefing, News } from "./briefing.ts";
import type { Caller } from "./duplicate_hooks.ts";

/** Syncs, at most once a minute for a project, and gives what the session needs to know. It never throws. */
export async function syncAndBrief(
  context: Context,
  dryRun: boolean,
  caller?: Caller,
): Promise<{ briefing: Briefing; news: News[] }> {
  const syncs = !dryRun && claimQuietSync(context);
  const cache = new ResultCache<Briefing>(context, "session", context.cwd);
  const remembered = cache.recall();
  const hasWork = (briefing: Briefing): boolean =>
    briefing.dueAt <= context.now.getTime() || statusOf(pendingPath(context.kitbagHome)) !== null;
  if (remembered && !(syncs && hasWork(remembered))) return { briefing: remembered, news: [] };
  // Whatever keeps the fetch from starting keeps the sync from working too, and is reported there.
  if (syncs) await import("./background_fetch.ts").then(({ fetchDetached }) => fetchDetached(context)).catch(() => {});
  const { briefing, news, cacheableDisk } = await (await import("./brief.ts")).brief(context, syncs);
  if (cacheableDisk && !dryRun) cache.remember(briefing, cacheableDisk.look);
  return {
    briefing,
    news: caller && !dryRun ? (await import("./duplicate_hooks.ts")).relayed(context, caller, news) : news,
  };
}
