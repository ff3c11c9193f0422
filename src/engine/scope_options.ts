// What the core is told about one scope's run, beside its artifacts.
import { profileWideOwner, trackedOwnerOf } from "../../installers/owners.ts";
import { settingsFile, skillFolders } from "../agents/loading/places.ts";
import { orElse } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { isChanging } from "../core/plan/claims.ts";
import type { ScopeOptions } from "../core/plan/options.ts";
import { Places } from "../core/plan/places.ts";
import { receiptsIn } from "../core/receipts.ts";
import { USER } from "../kit/names.ts";
import { isDisabled } from "../state/state.ts";
import { folderFor, installRecords } from "./installs.ts";
import { isNamed, nameableOf } from "./naming.ts";
import type { ScopeRun } from "./request.ts";
import type { ResolvedScope } from "./resolve.ts";
import type { ScopeInstalls } from "./scope_installs.ts";

type Planned = Pick<ScopeRun, "machine" | "scope" | "recorded">;

/** The folders and files that agents read, of the installs before and after this run too. */
function placesOf({ machine, scope, recorded }: Planned, resolved: ScopeInstalls): Places {
  const { draft } = machine;
  const context = machine.contextAt(scope);
  const usual = machine.agents.map((agent) => ({ agent, folder: folderFor(machine, agent.id, {}) ?? "" }));
  const before = [...installRecords(machine, scope, undefined, recorded).values()].flatMap((
    { installer, profile, folder },
  ) =>
    orElse(() => machine.installer(installer)?.folder?.({ name: profile }, folder, machine.context)) ?? folder ?? []
  );
  const known = [...resolved.agentSources.values(), ...usual].flatMap((agentHome) => {
    const { mcp } = agentHome.agent.user;
    return [
      agentHome.folder,
      ...skillFolders(agentHome, context),
      (mcp && orElse(() => settingsFile(mcp, agentHome, context))) ?? "",
    ];
  });
  const receipts = receiptsIn(draft, USER);
  const isPlace = (path: string): boolean => path.startsWith("/") && path !== machine.context.home;
  return new Places(draft.disk, machine.context.home, [...new Set([...known, ...before])].filter(isPlace), receipts);
}

/** The slots that this run installs or uninstalls. */
export function touchedSlots({ machine, scope, recorded }: ScopeRun, { records }: ResolvedScope): string[] {
  const before = installRecords(machine, scope, undefined, recorded);
  return [...before.keys(), ...records.keys()].filter((slot) => !sameJson(before.get(slot), records.get(slot)));
}

/** Which claims a run cannot do without. A sync is about all, and an edit about what it changes. */
export function needsOf(
  { recorded, edit, request }: ScopeRun,
  { intent, records }: ResolvedScope,
  touched: readonly string[],
): ScopeOptions["needs"] {
  const isUninstall = edit?.lock === "leave";
  if (!edit || (!isUninstall && sameJson({ ...recorded, revisions: {} }, { ...intent, revisions: {} }))) {
    return ({ artifact, receipt }) => artifact !== undefined || !receipt?.stuck;
  }
  return (claim) => {
    const { artifact, receipt } = claim;
    if ((isUninstall && (artifact || request.force)) || (!artifact && receipt?.stuck)) return false;
    const slots = (artifact ?? receipt)?.owners?.filter((owner) => touched.includes(owner) || records.has(owner)) ?? [];
    const isAnothers = touched.length > 0 && slots.length > 0 && !slots.some((slot) => touched.includes(slot));
    return !isAnothers && isChanging(claim);
  };
}

/** Returns the options that every plan of a scope has. `frozen` are further owners whose artifacts stay as they are. */
export function optionsOf(run: Planned, installs: ScopeInstalls, frozen: Iterable<string> = []): ScopeOptions {
  const { scope } = run;
  const { kept = [], originals = {} } = installs.intent;
  const leavers = run.machine.installers.flatMap((each) => each.leaves?.(installs, run.machine.contextAt(scope)) ?? []);
  const frozenOwners = new Set([...installs.frozen.keys(), ...frozen]);
  const owners = new Set([
    ...installs.records.keys(),
    ...[...installs.profiles.keys()].map(profileWideOwner),
  ]);
  // An earlier import left entries and files in place, and made no receipt for them. They get one now.
  const unrecorded = new Set(
    Object.values(originals).flatMap(Object.entries).flatMap(([name, { paths }]) => paths ? [] : name),
  );
  return {
    scope,
    root: scope === USER ? undefined : scope,
    places: scope === USER ? placesOf(run, installs) : undefined,
    isInstalled: (owner) => owners.has(owner) || owners.has(trackedOwnerOf(owner)?.slot ?? ""),
    isDisabled: (name) =>
      installs.profiles.values().some(({ disabled }) => isDisabled(installs.intent, name, disabled)),
    leaves: (claim) => leavers.some((leaves) => leaves(claim)),
    isFrozen: (claim) =>
      [claim.artifact, claim.receipt].some((each) => each?.owners?.some((owner) => frozenOwners.has(owner))) ||
      (owners.size > 0 && kept.some((name) => isNamed(nameableOf(claim), name))),
    toleratesConflicts: unrecorded.size > 0,
    taken: ({ artifact }) =>
      artifact?.subject?.kind === "server" && unrecorded.has(`server ${artifact.subject.name}`)
        ? "with-credential"
        : undefined,
  };
}
