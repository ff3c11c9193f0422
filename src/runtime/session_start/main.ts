// The one hook: it syncs, composes the session's context, and runs the checks. It always exits 0.
import { type Context, contextOfProcess } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { asFailure, Exit, KitbagError } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { inert, localiser, writeLines } from "../../base/terminal.ts";
import { runChecks, SAID_ONCE } from "../checks/registry.ts";
import { Snoozes } from "../checks/snoozes.ts";
import { HOOK_FLAGS, readPayload, readWords, report } from "../entry.ts";
import { composeContext, hookOutput } from "./compose.ts";
import { isAlreadyAnswered } from "./duplicate_hooks.ts";
import { sessionOf, wrongProfile } from "./session.ts";
import { syncAndBrief } from "./sync.ts";

async function answer(started: Context, agent: string, dryRun: boolean): Promise<string> {
  const payload = await readPayload();
  const field = (name: string): string | undefined => typeof payload[name] === "string" ? payload[name] : undefined;
  const disk = new Disk();
  const cwd = [field("cwd"), started.env.CURSOR_PROJECT_DIR].find((path) =>
    path?.startsWith("/") && !path.includes("\0") && disk.typeOf(path) === "folder"
  );
  const context = { ...started, cwd: cwd ?? started.cwd };
  const source = field("source") ?? "startup";
  const id = field("session_id") ?? field("sessionId") ?? context.cwd;
  if (!dryRun && isAlreadyAnswered(context, JSON.stringify([agent, source, id]))) return "";

  const { briefing, news } = await syncAndBrief(context, dryRun, { agent, session: id });
  const session = sessionOf(briefing, agent, context, disk);
  if (!session.traits.channel) return "";
  const project = workTreeOf(disk, context.cwd);
  const snoozes = await Snoozes.open(context, disk, project);
  const wantsCard = project && (source === "compact" || source === "resume");
  const [results, card] = await Promise.all([
    runChecks({
      context,
      disk,
      project,
      session,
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
  if (banner && !dryRun && context.env.CLAUDE_CODE_SESSION_ATTENDED !== "0") {
    snoozes.bannerShown(warnings.map(({ name }) => name).filter((name) => SAID_ONCE.includes(name)));
  }
  const notes = results.filter(({ status }) => status === "note").map(({ message }) => message);
  if (banner && !session.traits.banner) notes.push(`Tell the user once, in your first reply:\n${banner}`);
  const ownNews = news.filter(session.includes);
  return hookOutput(
    session,
    composeContext(session, card, notes, ownNews),
    // It is neither snoozed nor kept to once a day.
    [inert(local(wrongProfile(briefing, session, context, disk) ?? "")), banner].filter(Boolean).join("\n"),
    ownNews.some(({ skills }) => skills),
  );
}

export async function main(args: readonly string[]): Promise<number> {
  const { agent, dryRun = false, json } = readWords(HOOK_FLAGS, args).flags;
  if (agent === undefined) {
    const remedy = "For example: `kitbag hook session-start --agent claude --dry-run`.";
    return report({
      failures: [new KitbagError(Exit.usage, "--agent ID is missing", { remedy })],
      exit: Exit.done,
    }, json);
  }
  try {
    const output = await answer(contextOfProcess(), agent.replace(/^claude-code$/, "claude"), dryRun);
    if (json) return report({ data: { output } }, json);
    if (output) writeLines(Deno.stdout, [output]);
  } catch (error) {
    // A session must start whatever is wrong with kitbag, and in silence.
    if (json || Deno.env.get("KITBAG_DEBUG")) return report({ failures: [asFailure(error)], exit: Exit.done }, json);
  }
  return Exit.done;
}

if (import.meta.main) Deno.exit(await main(Deno.args));
