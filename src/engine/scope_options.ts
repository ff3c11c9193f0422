// What the core is told about one scope's run, beside its artifacts.
import { settingsFile, skillFolders } from "../agents/loading/places.ts";
import { orElse } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { isWithin } from "../base/paths.ts";
import type { Artifact } from "../core/artifact.ts";
import { isChanging } from "../core/plan/claims.ts";
import type { ScopeOptions } from "../core/plan/mod.ts";
import { Places } from "../core/plan/places.ts";
import { receiptsIn } from "../core/receipts.ts";
import { BUILTIN } from "../kit/names.ts";
import { USER } from "../state/state.ts";
import { folderFor, installRecords } from "./installs.ts";
import type { ScopeRun } from "./plan_scope.ts";
import type { ResolvedScope } from "./resolve.ts";

/** The folders and files that agents read, of the installs before and after this run too. */
export function placesOf({ draft, machine, scope, recorded }: ScopeRun, resolved: ResolvedScope): Places {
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
      ...skillFolders(agentHome, resolved.context),
      (mcp && orElse(() => settingsFile(mcp, agentHome, resolved.context))) ?? "",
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

/** Whether an artifact is the copy of something in one of the user's own kits. A server's entry has no origin. */
export function isFromOwnKit({ records, context: { disk } }: ResolvedScope): (artifact: Artifact) => boolean {
  const kits = [...new Set([...records.values()].map(({ kit }) => kit))].filter((kit) => kit !== BUILTIN)
    .flatMap((kit) => [kit, disk.real(kit)]);
  return ({ origin, kind }) => kits.some((kit) => origin ? isWithin(kit, origin) : kind === "entry");
}
