// Copilot runs Claude's project hook beside its own. Only the first of them syncs, so it leaves its news for the other.
import { KitbagError } from "../../core/errors.ts";
import { replaceFile } from "../../core/write.ts";
import type { Context } from "../../kit/context.ts";
import type { News } from "./briefing.ts";
import { TOGETHER_MS } from "./twin.ts";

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
