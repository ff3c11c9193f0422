// This runs before every command and edit. Each import costs start-up time.
import { type Fields, fieldsOf, runHook } from "../entry.ts";
import { callsOf } from "./calls.ts";
import { destruction } from "./destruction.ts";
import { installation } from "./installs.ts";
import { secretKind, secretWritten } from "./secrets.ts";

const FILE_TOOLS: readonly unknown[] = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

const writing = (kind: string | undefined) => kind && `writes to a secret file (${kind})`;

function concernsOf(tool: unknown, input: Fields, folder: string | undefined): (string | undefined)[] {
  const path = input.file_path ?? input.notebook_path;
  if (FILE_TOOLS.includes(tool) && typeof path === "string") return [writing(secretKind(path))];
  if (tool !== "Bash" || typeof input.command !== "string") return [];
  return callsOf(input.command, folder).flatMap((call) => {
    const [installs, destroys] = [installation(call), destruction(call)];
    return [
      installs && `installs dependencies (${installs})`,
      destroys && `can destroy work (${destroys})`,
      writing(secretWritten(call)),
    ];
  });
}

/** Why to ask, if at all. Every word comes from the rule tables, so a tool call cannot speak through it. */
export function reasonToAsk(tool: unknown, input: unknown, cwd?: unknown): string | undefined {
  const folder = typeof cwd === "string" && cwd.startsWith("/") ? cwd : undefined;
  const concerns = new Set(concernsOf(tool, fieldsOf(input), folder).filter(Boolean));
  return concerns.size > 0 ? `kitbag guard: this ${[...concerns].join(" and ")}.` : undefined;
}

function answer(
  { hook_event_name: hookEventName = "PreToolUse", tool_name, tool_input, cwd }: Fields,
): Fields | undefined {
  const reason = hookEventName === "PreToolUse" && reasonToAsk(tool_name, tool_input, cwd);
  if (!reason) return undefined;
  return { hookSpecificOutput: { hookEventName, permissionDecision: "ask", permissionDecisionReason: reason } };
}

export function main(args: readonly string[]): Promise<number> {
  return runHook(answer, args);
}

if (import.meta.main) Deno.exit(await main(Deno.args));
