import { openParts, saveParts } from "../base/cached_parts.ts";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { converge } from "./converge.ts";
import { allowNextQuietSync } from "./debounce.ts";
import { Fetcher } from "./fetcher.ts";
import { pulledKits } from "./kit_pulls.ts";
import type { Outcome, Request } from "./request.ts";
import type { ResolvedScope } from "./resolve.ts";

/** A sync, with what it was worked out from. */
export interface CacheableSync {
  outcome: Outcome;
  resolvedScopes: ResolvedScope[];
  /** Set when there was nothing to do: the same would be found again until a path of `disk` changes, or until `dueAt`. */
  cacheable?: { disk: Disk; dueAt: number };
}

function nextDue(context: Context, resolvedScopes: readonly ResolvedScope[], unattended: boolean | undefined): number {
  using fetcher = new Fetcher(context, { unattended });
  const sources = resolvedScopes.flatMap((resolved) => resolved.refs.map((ref) => fetcher.dueAt(resolved, ref)));
  const kits = unattended && resolvedScopes[0] ? pulledKits(resolvedScopes[0].machine).map(({ dueAt }) => dueAt) : [];
  return Math.min(Number.MAX_SAFE_INTEGER, ...sources, ...kits);
}

export async function cacheableSync(context: Context, request: Request): Promise<CacheableSync> {
  const planned = new Map<string, ResolvedScope>();
  const inspect: Request["inspect"] = (resolved, report) => {
    planned.set(resolved.scope, resolved);
    request.inspect?.(resolved, report);
  };
  openParts(context);
  const outcome = await converge(context, { ...request, inspect }).catch((error) => {
    if (request.unattended && error instanceof KitbagError && error.exit === Exit.locked) allowNextQuietSync(context);
    throw error;
  });
  if (!request.dryRun) saveParts();
  const resolvedScopes = [...planned.values()];
  const disk = resolvedScopes[0]?.machine.disk;
  const isCacheable = disk && outcome.isIdle && outcome.failures.length === 0;
  return {
    outcome,
    resolvedScopes,
    ...isCacheable && { cacheable: { disk, dueAt: nextDue(context, resolvedScopes, request.unattended) } },
  };
}
