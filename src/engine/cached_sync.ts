import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { converge } from "./converge.ts";
import { allowNextQuietSync } from "./debounce.ts";
import { Refresh } from "./fetcher.ts";
import { clonedKits } from "./kit_pulls.ts";
import type { Outcome, Request } from "./request.ts";
import type { ScopeContent } from "./resolve.ts";

/** A sync, with what it was worked out from. */
export interface WatchedSync {
  outcome: Outcome;
  contents: ScopeContent[];
  /** Set when there was nothing to do: the same would be found again until a path of `disk` changes, or until `dueAt`. */
  steady?: { disk: Disk; dueAt: number };
}

function nextDue(context: Context, contents: readonly ScopeContent[], unattended: boolean | undefined): number {
  using refresh = new Refresh(context, { unattended });
  const sources = contents.flatMap((content) => content.uses.map((use) => refresh.dueAt(content, use)));
  const kits = unattended && contents[0] ? clonedKits(contents[0].world).map(({ dueAt }) => dueAt) : [];
  return Math.min(Number.MAX_SAFE_INTEGER, ...sources, ...kits);
}

export async function watchedSync(context: Context, request: Request): Promise<WatchedSync> {
  const planned = new Map<string, ScopeContent>();
  const inspect: Request["inspect"] = (content, report) => {
    planned.set(content.scope, content);
    request.inspect?.(content, report);
  };
  const outcome = await converge(context, { ...request, inspect }).catch((error) => {
    if (request.unattended && error instanceof KitbagError && error.exit === Exit.locked) allowNextQuietSync(context);
    throw error;
  });
  const contents = [...planned.values()];
  const disk = contents[0]?.world.disk;
  const isSteady = disk && outcome.isIdle && outcome.failures.length === 0;
  return {
    outcome,
    contents,
    ...isSteady && { steady: { disk, dueAt: nextDue(context, contents, request.unattended) } },
  };
}
