import type { Context } from "../../base/context.ts";
import { KitbagError } from "../../base/errors.ts";
import { replaceFile } from "../../base/write.ts";
import type { News } from "./briefing.ts";

/** A user's hook and a project's start within this of each other. */
export const TOGETHER_MS = 10_000;

interface Start {
  start: string;
  scope: string;
  time: number;
}

function readStarts(path: string): Start[] {
  try {
    return [...JSON.parse(Deno.readTextFileSync(path))].filter(Boolean);
  } catch {
    return [];
  }
}

/** Whether the other scope's hook has already answered this very start. The first to come speaks for both. */
export function isAnsweredByTwin({ kitbagHome, env, now }: Context, start: string): boolean {
  const path = `${kitbagHome}/cache/session-starts.json`;
  const scope = env.KITBAG_HOOK_SCOPE ?? "user";
  try {
    // Not recursive: a hook is no reason to create kitbag's home.
    Deno.mkdirSync(`${kitbagHome}/cache`, { mode: 0o700 });
  } catch {
    // It is there already, or the next step fails too.
  }
  try {
    using file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
    file.lockSync(true);
    const recent = readStarts(path).filter(({ time }) => Math.abs(now.getTime() - time) < TOGETHER_MS);
    const twin = recent.find((each) => each.start === start && each.scope !== scope);
    const others = recent.filter((each) => each.start !== start);
    Deno.writeTextFileSync(path, JSON.stringify(twin ? others : [...others, { start, scope, time: now.getTime() }]));
    return twin !== undefined;
  } catch {
    // Saying it twice is better than not at all.
    return false;
  }
}

// Copilot runs Claude's project hook beside its own. Only the first of them syncs, so it leaves its news for the other.

/** One hook of one session. */
export interface Caller {
  agent: string;
  session: string;
}

interface Left {
  session: string;
  time: number;
  news: News[];
}

function leftAt(path: string, { session }: Caller, now: Date): News[] {
  try {
    const left: Left = JSON.parse(Deno.readTextFileSync(path));
    return left.session === session && Math.abs(now.getTime() - left.time) < TOGETHER_MS ? [...left.news] : [];
  } catch {
    // Nothing was left, or the cache is damaged.
    return [];
  }
}

/** The caller's own news with what another hook of its session left. What is for other agents is left in turn. */
export function relayed({ kitbagHome, now }: Context, caller: Caller, own: readonly News[]): News[] {
  const path = `${kitbagHome}/cache/session-news.json`;
  const all = [...leftAt(path, caller, now), ...own];
  if (all.length === 0) return all;
  const news = all.filter(({ agent }) => agent !== caller.agent);
  try {
    replaceFile(path, JSON.stringify({ session: caller.session, time: now.getTime(), news } satisfies Left));
  } catch (error) {
    // The other agent then has the change in its next session.
    if (!(error instanceof KitbagError)) throw error;
  }
  return all;
}
