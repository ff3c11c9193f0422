import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { DAY_MS } from "../../base/duration.ts";
import { orElseLater } from "../../base/errors.ts";
import { ignoredFiles, kitStatus } from "../../kit/repository.ts";
import type { Call, Result } from "../shared/call.ts";
import { commandCache } from "../shared/command_cache.ts";
import { type KitState, type Status, statusLines } from "./lines.ts";
import type { LocalThing } from "./local_only.ts";
import type { StatusReport } from "./report.ts";

/** Returns the remembered report while the disk is as it was, without loading the engine. */
async function reportOf({ context, flags: { global, project, allProjects } }: Call): Promise<StatusReport> {
  const scopes = { global, project, allProjects };
  const cache = commandCache<StatusReport>(context, "status", [scopes]);
  const remembered = cache.recall();
  if (remembered) return remembered;
  const { report, look } = await (await import("./report.ts")).status(context, scopes);
  // Whether a change can be written is not read through the look.
  if (report.drift.length + report.problems.length === 0) cache.remember(report, look);
  return report;
}

function staleSources({ sources, staleAfterMs }: StatusReport, now: Date): Status["stale"] {
  return sources.flatMap(({ source, stale, fetchedAt, pin, recordedIn }) => {
    if (stale !== undefined) return { source, reason: `its last fetch failed: ${stale}` };
    if (pin !== undefined || recordedIn === "lock" || fetchedAt === undefined) return [];
    const age = now.getTime() - Date.parse(fetchedAt);
    return age > staleAfterMs ? { source, reason: `fetched ${Math.floor(age / DAY_MS)} days ago` } : [];
  });
}

/** "Unpushed" and "behind" are as of the kit's last fetch. */
async function withGit({ kit, problem }: KitState, { env }: Context): Promise<KitState> {
  if (problem) return { kit, problem };
  const read = kitStatus(new Disk(), kit, { env }).then((git) => ({ kit, git }));
  return await orElseLater(read, ({ message }) => ({ kit, problem: message }));
}

async function ignoredIn({ kit }: KitState, { env }: Context): Promise<LocalThing[]> {
  return (await ignoredFiles(new Disk(), kit, { env })).map((name) => ({ kind: "ignored", name: `${kit}/${name}` }));
}

export async function run(call: Call): Promise<Result> {
  const { context, flags } = call;
  const report = await reportOf(call);
  const [kits, ignored] = await Promise.all([
    Promise.all(report.kits.map((kit) => withGit(kit, context))),
    Promise.all(report.kits.map((kit) => ignoredIn(kit, context))),
  ]);
  const { warnings, staleAfterMs: _limit, ...rest } = report;
  const localOnly = [...report.localOnly, ...ignored.flat()];
  const found = { ...rest, stale: staleSources(report, context.now), localOnly, kits };
  return {
    data: found,
    notices: warnings,
    lines: (paint) => statusLines(found, flags.verbose ?? false, context.now, paint),
  };
}
