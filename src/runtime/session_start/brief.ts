// The slow way to a briefing, through the engine. It is loaded only when the remembered one no longer holds.
import { BUILT_IN_AGENTS } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, messageOf } from "../../base/errors.ts";
import { foldWaiting } from "../../base/notice.ts";
import { type CacheableSync, cacheableSync } from "../../engine/cached_sync.ts";
import { clonedKits } from "../../engine/kit_pulls.ts";
import { audiencesOf, readableScopes } from "./audiences.ts";
import type { Briefing, News } from "./briefing.ts";
import { newsOf, type Pending, pendingOf } from "./news.ts";

export interface Briefed {
  briefing: Briefing;
  news: News[];
  /** The view that a briefing worth remembering was made through. */
  cacheableDisk?: Disk;
}

function described(error: unknown): string {
  const remedy = error instanceof KitbagError ? error.remedies.find(({ flags }) => !flags)?.text : undefined;
  return `${messageOf(error).replace(/\s*\n\s*/g, " ")}. ${remedy ?? "Run `kitbag sync` to see more."}`;
}

function driftOf({ outcome, resolvedScopes }: CacheableSync): string[] {
  const records = resolvedScopes.flatMap(({ refs, sources, machine }) =>
    refs.flatMap(({ key }) => key ? sources.store.record(machine.disk, key) : [])
  );
  const stale = [...records, ...resolvedScopes[0] ? clonedKits(resolvedScopes[0].machine) : []].flatMap(({ error }) =>
    error ?? []
  );
  const notices = foldWaiting(outcome.notices).filter(({ level }) => level === "edited" || level === "waiting");
  return [
    ...new Set([
      ...outcome.failures.map(described),
      ...notices.map(({ path, message }) => path ? `${path}: ${message}` : message),
      ...stale.filter((error) => !outcome.failures.some(({ message }) => message.includes(error))).map((error) =>
        `${error}. Run \`kitbag update\`.`
      ),
    ]),
  ];
}

/** Syncs from the store if `syncs`, and else only looks. Whatever goes wrong becomes drift. */
export async function brief(context: Context, syncs: boolean): Promise<Briefed> {
  const pending = new Map<string, Pending>();
  try {
    const sync = await cacheableSync(context, {
      command: "hook session-start",
      unattended: true,
      fetch: "never",
      dryRun: !syncs,
      inspect: (resolved, report) => pending.set(resolved.scope, pendingOf(resolved, report)),
    });
    const resolvedScopes = sync.outcome.failures.length === 0
      ? sync.resolvedScopes
      : readableScopes(context, sync.resolvedScopes);
    const agents = resolvedScopes[0]?.machine.agents ?? BUILT_IN_AGENTS;
    const briefing = {
      sessions: Object.fromEntries(agents.map(({ id, session }) => [id, session])),
      audiences: resolvedScopes.flatMap(audiencesOf),
      drift: driftOf(sync),
      dueAt: sync.cacheable?.dueAt ?? 0,
    };
    const news = sync.outcome.transaction ? newsOf([...pending.values()]) : [];
    return { briefing, news, cacheableDisk: sync.cacheable?.disk };
  } catch (error) {
    // A sync that could not write still leaves prompts to say. Another run's lock is nobody's fault.
    const looked = syncs ? await brief(context, false) : undefined;
    const sessions = Object.fromEntries(BUILT_IN_AGENTS.map(({ id, session }) => [id, session]));
    const briefing = looked?.briefing ?? { sessions, audiences: [], drift: [], dueAt: 0 };
    const isBusy = error instanceof KitbagError && error.exit === Exit.locked;
    return {
      briefing: { ...briefing, drift: [...new Set([...briefing.drift, ...isBusy ? [] : [described(error)]])] },
      news: [],
    };
  }
}
