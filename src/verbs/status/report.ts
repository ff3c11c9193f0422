import { saveParts } from "../../base/cached_parts.ts";
import type { Context } from "../../base/context.ts";
import { Disk, type Look, shareFirstLook } from "../../base/disk.ts";
import { DAY_MS } from "../../base/duration.ts";
import { type Notice, orElse } from "../../base/errors.ts";
import type { Change } from "../../core/artifact.ts";
import { isKit, newKitFolder } from "../../edit/kit/new_kit.ts";
import { kitsInUse } from "../../engine/kit_pulls.ts";
import { Machine, type ScopeFlags } from "../../engine/machine.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { USER } from "../../kit/names.ts";
import { faultOf } from "../../sources/tree.ts";
import { cooldownMs } from "../../state/config.ts";
import { changeLabels, changeOf, type LocalChange } from "../../take/local_change.ts";
import { byThing, compare } from "../shared/compare.ts";
import { type ListedInstall, type ListedSource, listing } from "../shared/listing.ts";
import { fitFailure, fitNotice } from "../shared/remedies.ts";
import { localOnly, type LocalThing } from "./local_only.ts";

/** All that `status` reads from the disk. What git and the clock say is no part of it, so it can be remembered. */
export interface StatusReport {
  installs: ListedInstall[];
  sources: ListedSource[];
  /** How many of each kind some agent gets. */
  items: Record<string, number>;
  /** What a sync would change. */
  drift: Omit<Change, "diff">[];
  /** The local changes that a sync keeps and a push does not take. */
  edited: Notice[];
  /** What the gate keeps on this machine. */
  withheld: (Pick<Doubt, "path" | "line" | "reason" | "remedy"> & { isEdit: boolean })[];
  /** How old a source's last fetch must be to be worth a line. */
  staleAfterMs: number;
  /** What an import would take into the kit. */
  localChanges: LocalChange[];
  /** How many things would change in each direction, whatever the number of agents that have them. */
  counts: { toMachine: number; toKit: number };
  localOnly: LocalThing[];
  kits: { kit: string; problem?: string }[];
  /** What stops a sync, or a part of one. Drift behind it is unknown. */
  problems: { message: string; remedy?: string }[];
  warnings: Notice[];
}

/** The cooldown is an hour, and a source that is merely past it is not worth a line. */
const STALE_AFTER_MS = 7 * DAY_MS;

/** An `init GIT-URL --apply` that failed has left its clone, and recorded nothing. */
function kitsToShow(machine: Machine, scopes: readonly string[]): string[] {
  const [kits, clone] = [kitsInUse(machine, scopes), newKitFolder(machine.context, undefined)];
  return kits.length === 0 && scopes.includes(USER) && isKit(machine.disk, clone) ? [clone] : kits;
}

/** It takes no lock and asks no remote. */
export async function status(context: Context, flags: ScopeFlags): Promise<{ report: StatusReport; look: Look }> {
  using _look = shareFirstLook();
  const machine = new Machine(new Disk(), context);
  const scopes = machine.coveredScopes(flags);
  const kits = kitsToShow(machine, scopes).map((kit) => ({
    kit,
    problem: orElse(() => faultOf(machine.disk, kit)?.reason, ({ message }) => message),
  }));
  const compared = await compare(machine, flags);
  saveParts();
  const { sync: { notices, failures }, toKit, toMachine, edited, doubts, resolved } = compared;
  const listed = listing(machine, scopes, resolved);
  const byKind = Map.groupBy(listed.items.filter(({ agents }) => agents.length > 0), ({ kind }) => kind);
  const report: StatusReport = {
    installs: listed.installs,
    sources: listed.sources,
    items: Object.fromEntries([...byKind].map(([kind, { length }]) => [kind, length])),
    drift: toMachine.map(({ diff: _diff, ...change }) => change),
    edited,
    withheld: doubts.map(({ path, line, reason, remedy, isEdit }) => ({ path, line, reason, remedy, isEdit })),
    staleAfterMs: Math.max(STALE_AFTER_MS, cooldownMs(machine.config)),
    localChanges: toKit.map(changeOf),
    counts: { toMachine: byThing(toMachine).length, toKit: changeLabels(toKit).length },
    localOnly: localOnly(machine, scopes, listed),
    kits,
    problems: failures.map((failure) => ({ message: failure.located, remedy: fitFailure(failure).details.remedy })),
    warnings: notices.filter(({ level }) => level === "warning").map((notice) => fitNotice(notice)),
  };
  return { report, look: machine.disk.look };
}
