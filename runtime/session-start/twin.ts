import type { Context } from "../../kit/context.ts";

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
