// One session start can run two of our hooks: the user's and the project's, or Copilot's own and Claude's.
import type { Context } from "../../base/context.ts";
import { attempt } from "../entry.ts";
import type { News } from "./briefing.ts";

/** The hooks of one start run within this of each other. */
const TOGETHER_MS = 10_000;

type Timed<T> = T & { time?: number };

/** One hook of one session. */
export interface Caller {
  agent: string;
  session: string;
}

/**
 * Replaces the recent entries of a cache file under its lock, and returns them as they were. Where that fails there are
 * none, and a session is told something twice, or at its next start.
 */
function swapRecent<T>({ kitbagHome, now }: Context, name: string, next: (recent: T[]) => T[]): T[] {
  const path = `${kitbagHome}/cache/${name}.json`;
  // Not recursive: a hook is no reason to create kitbag's home.
  attempt(() => Deno.mkdirSync(`${kitbagHome}/cache`, { mode: 0o700 }));
  return attempt(() => {
    using file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
    file.lockSync(true);
    const stored: Timed<T>[] = attempt(() => [...JSON.parse(Deno.readTextFileSync(path))]) ?? [];
    const recent = stored.filter((each) => Math.abs(now.getTime() - (each?.time ?? 0)) < TOGETHER_MS);
    Deno.writeTextFileSync(path, JSON.stringify(next(recent).map((each) => ({ time: now.getTime(), ...each }))));
    return recent;
  }) ?? [];
}

/** Whether the other scope's hook has already answered this start. The first to run answers for both. */
export function isAlreadyAnswered(context: Context, start: string): boolean {
  const own = { start, scope: context.env.KITBAG_HOOK_SCOPE ?? "user" };
  const isOtherHook = (each: typeof own): boolean => each.start === start && each.scope !== own.scope;
  return swapRecent<typeof own>(context, "session-starts", (recent) => {
    const others = recent.filter((each) => each.start !== start);
    return recent.some(isOtherHook) ? others : [...others, own];
  }).some(isOtherHook);
}

/** Adds the news that an earlier hook of this session left. Only the first hook syncs, so it leaves the other agents'. */
export function relayed(context: Context, { agent, session }: Caller, own: readonly News[]): News[] {
  const isOurs = (each: News & Caller): boolean => each.session === session && each.agent === agent;
  const added = own.map((news) => ({ ...news, session }));
  const left = swapRecent<News & Caller>(
    context,
    "session-news",
    (recent) => [...recent, ...added].filter((each) => !isOurs(each)),
  );
  return [...left.filter(isOurs), ...own];
}
