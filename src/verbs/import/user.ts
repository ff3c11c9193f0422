import { memoryFolder } from "../../agents/claude/memory.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { cloneOf } from "../../base/git_folder.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";
import { ignoredByGit, initRepository } from "../../edit/kit/git.ts";
import { hasProjectKit } from "../../edit/project.ts";
import { Machine } from "../../engine/machine.ts";
import { namesOf } from "../../engine/naming.ts";
import { doubtNotices, refusalOf } from "../../gate/doubt.ts";
import { importContext, selectsProfile } from "../../take/homes.ts";
import { TRACK_HINT, untrackedRepositories } from "../../take/untracked.ts";
import type { Call, Result } from "../shared/call.ts";
import { conflictNotices, conflictsIn } from "../shared/conflicts.ts";
import { summarised } from "../shared/summary.ts";
import { takeChanges, type Took } from "../shared/taking.ts";
import { followUpstreams } from "../shared/upstreams.ts";

/** Says why a path that the user named gave nothing, or fails the run for it. */
function namedResult({ take, ...result }: Took, paths: readonly string[]): Result {
  const { offers, written, withheld } = take;
  const touches = (path: string, other = ""): boolean => isWithin(path, other) || isWithin(other || path + "/", path);
  const idle = paths.filter((path) =>
    ![...offers, ...withheld, ...result.notices ?? []].some((each) => touches(path, each.path))
  );
  const isRefused = withheld.length > 0 && written.length === 0;
  return {
    ...result,
    isIdle: false,
    notices: [
      ...isRefused ? [] : doubtNotices(withheld),
      ...result.notices ?? [],
      ...idle.map((path): Notice => ({ level: "warning", path, message: "has no change to take into the kit" })),
    ],
    failures: [
      ...result.failures ?? [],
      ...conflictsIn(offers),
      ...isRefused ? [refusalOf(withheld, "nothing was imported")] : [],
    ],
  };
}

/** Whether the paths lie in a project that has a kit. They are then the team's, and never go to the user's kit. */
function areOfProjectKit({ context }: Call, paths: readonly string[]): boolean {
  if (paths.length === 0) return false;
  const machine = new Machine(new Disk(), context);
  return hasProjectKit(machine) && paths.every((path) => isWithin(machine.projectRoot(), machine.disk.real(path)));
}

async function importPaths(call: Call, paths: string[]): Promise<Result> {
  const { kit, profile, force } = call.flags;
  return namedResult(await takeChanges(call, { kit, profile, force, paths, only: paths }), paths);
}

async function importAll(call: Call): Promise<Result> {
  const { context, flags, flags: { kit, force } } = call;
  const only = namesOf(flags.only, context);
  const took = await takeChanges(call, { kit, force, only, joins: true }, !only);
  const { offers, withheld } = took.take;
  const notices = [...doubtNotices(withheld, flags.verbose), ...conflictNotices(offers), ...took.notices ?? []];
  const untracked = only ? [] : untrackedRepositories(new Machine(new Disk(), importContext(context)));
  if (untracked.length > 0) {
    const message = `memory or personal settings stay here for ${firstFew(untracked, 4)}. ${TRACK_HINT}`;
    notices.unshift({ level: "warning", message });
  }
  if (selectsProfile(new Disk(), context)) {
    const message = "is read as the profile of its name, beside ~/.claude. " +
      "Unset CLAUDE_CONFIG_DIR before `kitbag install`, which would move the default profile there.";
    notices.push({ level: "warning", path: context.env.CLAUDE_CONFIG_DIR, message });
  }
  const isIdle = took.isIdle && offers.length + withheld.length === 0 && !took.failures?.length;
  return summarised({ ...took, isIdle, notices: [...notices, ...await followUpstreams(call, took)] }, flags);
}

/** A bare name that is no file here may be that of a note of this repository. */
function pathNamed(typed: string, context: Context): string {
  const { home, cwd, env } = context;
  const disk = new Disk();
  const path = absolutePath(typed, home, cwd);
  if (typed.includes("/") || disk.typeOf(path)) return path;
  const folder = absolutePath(env.CLAUDE_CONFIG_DIR || "~/.claude", home, cwd);
  const notes = memoryFolder(disk, folder, cloneOf(disk, cwd)?.root ?? disk.real(cwd), home);
  return [`${notes}/${typed}`, `${notes}/${typed}.md`].find((each) => disk.typeOf(each)) ?? path;
}

export async function importChanges(call: Call): Promise<Result> {
  const { context, args, flags } = call;
  const paths = [...new Set(args.map((typed) => pathNamed(typed, context)))];
  if ((args.length === 0 && flags.project) || areOfProjectKit(call, paths)) {
    return { ...await (await import("./project.ts")).importProject(call, paths), isIdle: false };
  }
  if (flags.agent) throw new KitbagError(Exit.usage, "-a goes with -p and no PATH", { remedy: "Leave it out." });
  if (args.length === 0 && flags.profile !== undefined) {
    const remedy = "`kitbag import` alone takes in every profile, each under its own name.";
    throw new KitbagError(Exit.usage, "--profile goes with a PATH", { remedy });
  }
  if (args.length > 0 && flags.only) {
    throw new KitbagError(Exit.usage, "--only goes with no PATH", { remedy: "Give one or the other." });
  }
  const result = args.length > 0 ? await importPaths(call, paths) : await importAll(call);
  if (flags.dryRun) return result;
  const { changes = [], notices = [] } = result;
  const started = await initRepository(context, changes);
  return {
    ...result,
    notices: [...notices, ...await ignoredByGit(new Machine(new Disk(), context), changes), ...started],
  };
}
