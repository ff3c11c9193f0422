import { openParts } from "../../base/cached_parts.ts";
import { type Notice, orElse, orElseLater } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import type { Change } from "../../core/artifact.ts";
import type { Step } from "../../core/draft.ts";
import { converge } from "../../engine/converge.ts";
import { Machine, type ScopeFlags } from "../../engine/machine.ts";
import type { Comparison } from "../../engine/plan_scope.ts";
import type { Outcome } from "../../engine/request.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { type Doubt, doubtId } from "../../gate/doubt.ts";
import { BUILTIN, USER } from "../../kit/names.ts";
import { recordedProfiles } from "../../state/state.ts";
import { gateOf } from "../../take/answers.ts";
import { importContext } from "../../take/homes.ts";
import { admitted } from "../../take/mod.ts";
import { type Offer, withoutEditsOf } from "../../take/offer.ts";
import { offersOf } from "../../take/offers.ts";
import { listerOn } from "../../take/walk.ts";

// What differs between the kit and this machine, in both directions. It is read from one sync that is never applied.

export interface Compared {
  sync: Outcome;
  /** The scopes that the sync could plan. */
  resolved: ReadonlyMap<string, ResolvedScope>;
  syncSteps: Step[];
  /** The sync's changes, less its records. */
  toMachine: Change[];
  /** What a push would take, or find in conflict. */
  toKit: Offer[];
  /** What the gate keeps on this machine. `isEdit`: the kit has another version of it. */
  doubts: (Doubt & { isEdit: boolean })[];
  /** The local changes that a sync keeps and a push does not take. */
  edited: Notice[];
}

/** Groups the changes that are one thing's copies for several agents. */
export function byThing(changes: readonly Change[]): Change[][] {
  const thingOf = ({ subject, label, path, diff }: Change): string =>
    subject?.kind === "setting" ? JSON.stringify([label, diff]) : label ?? path;
  return [...Map.groupBy(changes, thingOf).values()];
}

/** It fetches nothing, writes nothing and takes no lock. */
export async function compare(machine: Machine, { global, project, allProjects }: ScopeFlags): Promise<Compared> {
  const context = importContext(machine.context);
  openParts(context);
  const comparisons = new Map<string, Comparison>();
  const planned = converge(context, {
    command: "status",
    ...{ global, project, allProjects },
    dryRun: true,
    fetch: "never",
    listsAdded: listerOn(machine.disk),
    inspect: (resolved, report) => comparisons.set(resolved.scope, { resolved, report }),
  });
  const sync = await orElseLater(planned, (error): Outcome => ({ changes: [], notices: [], failures: [error] }));

  const ofUser = comparisons.get(USER);
  const hasOwnKit = recordedProfiles(machine.intent(USER)).some(({ kit }) => kit !== BUILTIN);
  const found = ofUser && hasOwnKit
    ? orElse(() => {
      const gate = gateOf(ofUser.resolved.machine);
      const offers = offersOf(ofUser, gate).offers.filter(({ places }) => places.length > 0);
      return { offers, passing: admitted(offers, gate), doubts: distinct(gate.withheld, doubtId) };
    }, (error) => void sync.failures.push(error))
    : undefined;
  const { offers = [], passing = [], doubts = [] } = found ?? {};
  // A value that the agent saved by itself is meant to differ.
  const ofEdits = new Set(
    offers.flatMap(({ action, doubts, isSelfSaved }) => action === "added" || isSelfSaved ? [] : doubts.map(doubtId)),
  );
  return {
    sync,
    resolved: new Map([...comparisons].map(([scope, { resolved }]) => [scope, resolved])),
    syncSteps: comparisons.values().next().value?.resolved.machine.draft.steps() ?? [],
    toMachine: sync.changes.filter(({ kind }) => kind !== "record"),
    toKit: passing.filter(({ isSilent }) => !isSilent),
    doubts: doubts.map((doubt) => ({ ...doubt, isEdit: ofEdits.has(doubtId(doubt)) })),
    edited: withoutEditsOf(offers, sync.notices, machine.disk).filter(({ level }) => level === "edited"),
  };
}
