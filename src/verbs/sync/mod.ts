import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { unfollowedLockNotice } from "../../edit/from_lock.ts";
import { followProject, hasKitOrLock, hasProjectKit } from "../../edit/project.ts";
import { cacheableSync } from "../../engine/cached_sync.ts";
import { converge } from "../../engine/converge.ts";
import { claimQuietSync } from "../../engine/debounce.ts";
import { pullDueKits } from "../../engine/kit_pulls.ts";
import { Machine } from "../../engine/machine.ts";
import { namesOf } from "../../engine/naming.ts";
import type { Outcome } from "../../engine/request.ts";
import { followsOwnKit } from "../../state/state.ts";
import { askWhatIsOpen, requestOf } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { fitResult } from "../shared/remedies.ts";
import { plainSyncFlags, syncCache } from "./cached.ts";
import defer * as team from "../../engine/team/mod.ts";
import defer * as checks from "./check_project.ts";

function withDrift(outcome: Outcome): Outcome {
  const isEdited = outcome.notices.some(({ level }) => level === "edited");
  if (outcome.changes.length === 0 && !isEdited) return outcome;
  const remedy = isEdited
    ? "Run `kitbag sync`. `kitbag import` takes your own changes into the kit."
    : "Run `kitbag sync`.";
  return {
    ...outcome,
    failures: [
      ...outcome.failures,
      new KitbagError(Exit.usage, "the disk has drifted from what is installed", { remedy }),
    ],
  };
}

async function check(call: Call): Promise<Result> {
  const { context, flags } = call;
  const machine = new Machine(new Disk(), context);
  const isCommitted = !flags.global && hasKitOrLock(machine);
  // The project's own check takes its place among the scopes.
  const scopes = isCommitted && !flags.allProjects ? { global: true } : {};
  const here = isCommitted && flags.project && !flags.allProjects
    ? []
    : [withDrift(await converge(context, requestOf(call, { fetch: "due", dryRun: true, ...scopes })))];
  const all = [...here, ...isCommitted ? [await checks.checkProject(call, machine)] : []];
  const hasNothingElse = flags.project || !flags.global && sameJson(machine.state.scopes, {});
  return {
    changes: all.flatMap(({ changes }) => changes),
    notices: all.flatMap(({ notices }) => notices),
    failures: [...all.flatMap(({ failures }) => failures), ...hasNothingElse ? checks.orphanedOutput(machine) : []],
  };
}

export async function run(call: Call): Promise<Result> {
  const { context, flags, command } = call;
  if (flags.only && !flags.force) {
    throw new KitbagError(Exit.usage, "--only goes with --force", {
      remedy: "`kitbag sync --force --only NAME` gives up one local change.",
    });
  }
  if (flags.check) return await check(call);
  const isUnattended = flags.quiet && !flags.dryRun;
  if (isUnattended && !claimQuietSync(context)) return { changes: [] };
  const waitingPulls = isUnattended && !flags.noFetch ? await pullDueKits(new Machine(new Disk(), context)) : [];
  const machine = flags.quiet || flags.global ? undefined : new Machine(new Disk(), context);
  // A new work tree has its repository's yes.
  const joins = machine && hasProjectKit(machine) && !followsOwnKit(machine.state, machine.projectRoot()) &&
    !machine.state.scopes[machine.projectRoot()] && team.approvedIn(machine, machine.projectRoot());
  const request = requestOf(call, {
    fetch: "due",
    only: namesOf(flags.only, context),
    ...joins && { edit: (fresh) => followProject(fresh, false) },
  });
  const { outcome, cacheable, resolvedScopes: [resolved] } = await cacheableSync(context, request);
  if (resolved && !flags.quiet) outcome.notices.push(...unfollowedLockNotice(resolved.machine, flags));
  if (flags.only && outcome.changes.length === 0) {
    outcome.notices.push({
      level: "warning",
      message: `no local change is called ${flags.only.join(" or ")}. \`kitbag status\` names them.`,
    });
  }
  const isEdited = outcome.notices.some(({ level }) => level === "edited");
  if (resolved && cacheable && !flags.dryRun && !isEdited && plainSyncFlags(command.split(" "))) {
    const { notices = [] } = fitResult(outcome, call.verb);
    const remembered = { notices, dueAt: cacheable.dueAt, isInTeams: hasKitOrLock(resolved.machine) };
    syncCache(context, flags).remember(remembered, cacheable.disk.look);
  }
  return await askWhatIsOpen(call, request, { ...outcome, notices: [...waitingPulls, ...outcome.notices] });
}
