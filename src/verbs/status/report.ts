import { type Notice, orElse, orElseLater } from "../../base/errors.ts";
import type { Change } from "../../core/artifact.ts";
import { isKit, newKitFolder } from "../../edit/kit/new_kit.ts";
import { kitsInUse } from "../../engine/kit_pulls.ts";
import type { Machine, ScopeFlags } from "../../engine/machine.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { ignoredFiles, type KitStatus, kitStatus } from "../../kit/repository.ts";
import { faultOf } from "../../sources/tree.ts";
import { cooldownMs } from "../../state/config.ts";
import { USER } from "../../state/state.ts";
import { changeLabels, changeOf, type LocalChange } from "../../take/offer.ts";
import { byThing, compare } from "../shared/compare.ts";
import { type ListedInstall, type ListedSource, listing } from "../shared/listing.ts";
import { fitFailure, fitNotice } from "../shared/remedies.ts";
import { localOnly, type LocalThing } from "./local_only.ts";

export interface KitState {
  kit: string;
  /** None if it is in no repository, or cannot be read. */
  git?: KitStatus;
  problem?: string;
}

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
  stale: { source: string; reason: string }[];
  /** What an import would take into the kit. */
  localChanges: LocalChange[];
  /** How many things would change in each direction, whatever the number of agents that have them. */
  counts: { toMachine: number; toKit: number };
  localOnly: LocalThing[];
  kits: KitState[];
  /** What stops a sync, or a part of one. Drift behind it is unknown. */
  problems: { message: string; remedy?: string }[];
  warnings: Notice[];
}

export const DAY_MS = 86_400_000;
/** The cooldown is an hour, and a source that is merely past it is not worth a line. */
const STALE_AFTER_MS = 7 * DAY_MS;

function staleness(
  { stale, fetchedAt, pin, recordedIn }: ListedSource,
  { context, config }: Machine,
): string | undefined {
  if (stale !== undefined) return `its last fetch failed: ${stale}`;
  if (pin !== undefined || recordedIn === "lock" || fetchedAt === undefined) return undefined;
  const age = context.now.getTime() - Date.parse(fetchedAt);
  return age > Math.max(STALE_AFTER_MS, cooldownMs(config))
    ? `fetched ${Math.floor(age / DAY_MS)} days ago`
    : undefined;
}

/** An `init GIT-URL --apply` that failed has left its clone, and recorded nothing. */
function kitsToShow(machine: Machine, scopes: readonly string[]): string[] {
  const [kits, clone] = [kitsInUse(machine, scopes), newKitFolder(machine.context, undefined)];
  return kits.length === 0 && scopes.includes(USER) && isKit(machine.disk, clone) ? [clone] : kits;
}

async function ignoredIn({ disk, context: { env } }: Machine, kit: string): Promise<LocalThing[]> {
  return (await ignoredFiles(disk, kit, { env })).map((name) => ({ kind: "ignored", name: `${kit}/${name}` }));
}

async function kitState({ disk, context: { env } }: Machine, kit: string): Promise<KitState> {
  const problem = orElse(() => faultOf(disk, kit)?.reason, ({ message }) => message);
  if (problem) return { kit, problem };
  const read = kitStatus(disk, kit, { env }).then((git) => ({ kit, git }));
  return await orElseLater(read, ({ message }) => ({ kit, problem: message }));
}

/** It takes no lock and asks no remote, so "unpushed" and "behind" are as of the kit's last fetch. */
export async function status(machine: Machine, flags: ScopeFlags): Promise<StatusReport> {
  const scopes = machine.coveredScopes(flags);
  const inUse = kitsToShow(machine, scopes);
  const [kits, ignored, compared] = await Promise.all([
    Promise.all(inUse.map((kit) => kitState(machine, kit))),
    Promise.all(inUse.map((kit) => ignoredIn(machine, kit))),
    compare(machine, flags),
  ]);
  const { sync: { notices, failures }, toKit, toMachine, edited, doubts, resolved } = compared;
  const listed = listing(machine, scopes, resolved);
  const byKind = Map.groupBy(listed.items.filter(({ agents }) => agents.length > 0), ({ kind }) => kind);
  return {
    installs: listed.installs,
    sources: listed.sources,
    items: Object.fromEntries([...byKind].map(([kind, { length }]) => [kind, length])),
    drift: toMachine.map(({ diff: _diff, ...change }) => change),
    edited,
    withheld: doubts.map(({ path, line, reason, remedy, isEdit }) => ({ path, line, reason, remedy, isEdit })),
    stale: listed.sources.flatMap((source) => {
      const reason = staleness(source, machine);
      return reason === undefined ? [] : { source: source.source, reason };
    }),
    localChanges: toKit.map(changeOf),
    counts: { toMachine: byThing(toMachine).length, toKit: changeLabels(toKit).length },
    localOnly: [...localOnly(machine, scopes, listed), ...ignored.flat()],
    kits,
    problems: failures.map((failure) => ({ message: failure.located, remedy: fitFailure(failure).details.remedy })),
    warnings: notices.filter(({ level }) => level === "warning").map((notice) => fitNotice(notice)),
  };
}
