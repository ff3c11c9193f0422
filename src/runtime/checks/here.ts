import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { listenerOf } from "../session_start/listener.ts";
import { syncAndBrief } from "../session_start/sync.ts";
import { type CheckResult, runChecks } from "./registry.ts";
import { Snoozes } from "./snoozes.ts";

const GRAVITY = ["ok", "note", "warn"];

/** What the checks would say to a session started here, at its worst over all agents and profiles. It writes nothing. */
export async function checksHere(context: Context): Promise<(CheckResult & { snoozed: boolean })[]> {
  const { briefing } = await syncAndBrief(context, true);
  const disk = new Disk();
  const project = workTreeOf(disk, context.cwd);
  const sessions = briefing.audiences.map(({ agent, folder }) =>
    [agent, agent === "claude" ? folder : undefined] as const
  );
  const worst = new Map<string, CheckResult>();
  for (
    const [agent, folder] of new Map([["claude", undefined] as const, ...sessions].map((each) => [each.join(), each]))
      .values()
  ) {
    const opened = folder ? { ...context, env: { ...context.env, CLAUDE_CONFIG_DIR: folder } } : context;
    const listener = listenerOf(briefing, agent, opened, disk);
    const isMuted = (name: string): boolean => worst.get(name)?.status === "warn";
    for (const result of await runChecks({ context, disk, project, listener, drift: briefing.drift, isMuted })) {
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
