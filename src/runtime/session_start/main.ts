// The one hook: it syncs, composes the session's context, and runs the checks. It always exits 0.
import { type Context, contextOfProcess } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { asFailure, Exit, KitbagError } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import type { Output } from "../../base/output.ts";
import { inert, localiser, writeLines } from "../../base/terminal.ts";
import { runChecks } from "../checks/registry.ts";
import { Snoozes } from "../checks/snoozes.ts";
import { HOOK_FLAGS, readInput, readWords } from "../entry.ts";
import { composeContext, hookOutput } from "./compose.ts";
import { isAnsweredByTwin } from "./duplicate_hooks.ts";
import { listenerOf } from "./listener.ts";
import { syncAndBrief } from "./sync.ts";

function fieldsOf(input: string): (name: string) => string | undefined {
  try {
    const payload = JSON.parse(input);
    return (name) => typeof payload?.[name] === "string" ? payload[name] : undefined;
  } catch {
    return () => undefined;
  }
}

async function answer(started: Context, agent: string, dryRun: boolean): Promise<string> {
  const field = fieldsOf(await readInput());
  const disk = new Disk();
  const cwd = [field("cwd"), started.env.CURSOR_PROJECT_DIR].find((path) =>
    path?.startsWith("/") && !path.includes("\0") && disk.typeOf(path) === "folder"
  );
  const context = { ...started, cwd: cwd ?? started.cwd };
  const source = field("source") ?? "startup";
  const session = field("session_id") ?? field("sessionId") ?? context.cwd;
  if (!dryRun && isAnsweredByTwin(context, JSON.stringify([agent, source, session]))) return "";

  const { briefing, news } = await syncAndBrief(context, dryRun, { agent, session });
  const listener = listenerOf(briefing, agent, context, disk);
  if (!listener.session.channel) return "";
  const project = workTreeOf(disk, context.cwd);
  const snoozes = await Snoozes.open(context, disk, project);
  const wantsCard = project && (source === "compact" || source === "resume");
  const [results, card] = await Promise.all([
    runChecks({
      context,
      disk,
      project,
      listener,
      drift: briefing.drift,
      isMuted: (name) => !snoozes.isBannerDue() || snoozes.has(name),
    }),
    wantsCard
      ? import("./state_card.ts").then(({ stateCard }) => stateCard(context, disk, project.root)).catch(() => "")
      : "",
  ]);

  const local = localiser(context);
  const warnings = snoozes.isBannerDue()
    ? results.filter(({ status, name }) => status === "warn" && !snoozes.has(name))
    : [];
  const lines = warnings.flatMap(({ name, message }) => message.split("\n").map((line) => `- ${name}: ${line}`));
  const banner = lines.length === 0 ? "" : inert(
    local(["kitbag:", ...lines, snoozes.fault() ?? "`kitbag snooze CHECK --forever` silences one."].join("\n")),
  );
  // Nobody sees a headless run's banner, so it does not use up the day's.
  if (banner && !dryRun && context.env.CLAUDE_CODE_SESSION_ATTENDED !== "0") snoozes.bannerShown();
  const notes = results.filter(({ status }) => status === "note").map(({ message }) => message);
  if (banner && !listener.session.banner) notes.push(`Tell the user once, in your first reply:\n${banner}`);
  const heard = news.filter(listener.hears);
  return hookOutput(listener, composeContext(listener, card, notes, heard), banner, heard.some(({ skills }) => skills));
}

async function report(output: Output, json?: boolean): Promise<number> {
  return (await import("../../base/output.ts")).print({ ...output, exit: Exit.done }, { json });
}

export async function main(args: readonly string[]): Promise<number> {
  const { agent, dryRun = false, json } = readWords(HOOK_FLAGS, args).flags;
  if (agent === undefined) {
    const remedy = "For example: `kitbag hook session-start --agent claude --dry-run`.";
    return report({ failures: [new KitbagError(Exit.usage, "--agent ID is missing", { remedy })] }, json);
  }
  try {
    const output = await answer(contextOfProcess(), agent.replace(/^claude-code$/, "claude"), dryRun);
    if (json) return report({ data: { output } }, json);
    if (output) writeLines(Deno.stdout, [output]);
  } catch (error) {
    // A session must start whatever is wrong with kitbag, and in silence.
    if (json || Deno.env.get("KITBAG_DEBUG")) return report({ failures: [asFailure(error)] }, json);
  }
  return Exit.done;
}

if (import.meta.main) Deno.exit(await main(Deno.args));
