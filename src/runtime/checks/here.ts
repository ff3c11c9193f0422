import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { sessionOf } from "../session_start/session.ts";
import { syncAndBrief } from "../session_start/sync.ts";
import { type CheckResult, runChecks } from "./registry.ts";
import { Snoozes } from "./snoozes.ts";

const GRAVITY = ["ok", "note", "warn"];

/** What the checks would say to a session started here, at its worst over all agents and profiles. It writes nothing. */
export async function checksHere(context: Context): Promise<(CheckResult & { snoozed: boolean })[]> {
  const { briefing } = await syncAndBrief(context, true);
  const disk = new Disk();
  const project = workTreeOf(disk, context.cwd);
  // Only Claude has a session for each of its folders.
  const starts = new Map<string, { agent: string; folder?: string }>([["claude", { agent: "claude" }]]);
  for (const { agent, folder } of briefing.installs) {
    if (agent === "claude" && folder) starts.set(folder, { agent, folder });
    else starts.set(agent, { agent });
  }
  const worst = new Map<string, CheckResult>();
  for (const { agent, folder } of starts.values()) {
    const opened = folder ? { ...context, env: { ...context.env, CLAUDE_CONFIG_DIR: folder } } : context;
    const session = sessionOf(briefing, agent, opened, disk);
    const isMuted = (name: string): boolean => worst.get(name)?.status === "warn";
    for (const result of await runChecks({ context, disk, project, session, drift: briefing.drift, isMuted })) {
      if (GRAVITY.indexOf(result.status) > GRAVITY.indexOf(worst.get(result.name)?.status ?? "")) {
        worst.set(result.name, result);
      }
    }
  }
  const snoozes = await Snoozes.open(context, disk, project);
  return [...worst.values()].map((result) => ({
    ...result,
    snoozed: result.status === "warn" && snoozes.has(result.name),
  }));
}
