// This runs at the end of every turn, so the cheap tests come first and the transcript last.
import { type Fields, fieldsOf, runHook } from "../entry.ts";
import { claimMark, isMarked, markPath, renewMark } from "./marks.ts";
import { hasToolCalls } from "./transcript.ts";

const TOOL_CALLS = 30;
const ENDED: readonly unknown[] = ["completed", "failed", "killed", "stopped"];
const REQUEST = `kitbag nudge: this conversation has reached ${TOOL_CALLS} tool calls. ` +
  "Run the session-retro skill now, unless it has run already or is not installed. " +
  "If you were waiting for the user's answer, repeat the question at the end. This is asked only once.";

function isHeadless(): boolean {
  return Deno.env.get("CLAUDE_CODE_SESSION_ATTENDED") === "0" ||
    (Deno.env.get("CLAUDE_CODE_ENTRYPOINT") ?? "").startsWith("sdk");
}

/** Whether the main agent has come to rest, and not just paused or been sent on by a hook. */
function isAtRest({ hook_event_name = "Stop", agent_id, stop_hook_active, background_tasks: tasks }: Fields): boolean {
  const isBusy = Array.isArray(tasks) && tasks.some((task) => !ENDED.includes(fieldsOf(task).status));
  return hook_event_name === "Stop" && !agent_id && !stop_hook_active && !isBusy;
}

async function answer(payload: Fields, dryRun?: boolean): Promise<Fields | undefined> {
  const { session_id: session, transcript_path: transcript } = payload;
  if (!session || typeof session !== "string" || typeof transcript !== "string") return undefined;
  if (isHeadless() || !isAtRest(payload)) return undefined;
  const mark = await markPath(session, (name) => Deno.env.get(name));
  if (!mark) return undefined;
  if (isMarked(mark)) {
    if (!dryRun) renewMark(mark, new Date());
    return undefined;
  }
  if (!hasToolCalls(transcript, TOOL_CALLS)) return undefined;
  return dryRun || claimMark(mark, new Date()) ? { decision: "block", reason: REQUEST } : undefined;
}

export function main(args: readonly string[]): Promise<number> {
  return runHook(answer, args);
}

if (import.meta.main) Deno.exit(await main(Deno.args));
