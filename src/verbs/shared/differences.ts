// What differs between the kit and this machine. Each direction is a plan that is never applied: a sync's, and an import's.
import { isLabelOf } from "../../../installers/labels.ts";
import { openParts } from "../../base/cached_parts.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice, orElse, orElseLater } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import type { Change } from "../../core/artifact.ts";
import { Draft, type Step } from "../../core/draft.ts";
import { chooseKit } from "../../edit/install.ts";
import { converge } from "../../engine/converge.ts";
import { type Machine, MachineDraft, type ScopeFlags } from "../../engine/machine.ts";
import type { Outcome } from "../../engine/request.ts";
import type { ResolvedScope } from "../../engine/resolve.ts";
import type { Doubt } from "../../gate/doubt.ts";
import type { Consent } from "../../gate/mod.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../../kit/names.ts";
import { recordedProfiles, USER } from "../../state/state.ts";
import { type LocalChange, LocalChanges } from "../import/local_changes.ts";
import { selectsProfile } from "../import/scan.ts";
import { importSetup } from "../import/setup.ts";

export interface ImportPreview {
  local: LocalChange[];
  /** The files that it would write or remove in the kit. */
  kitSteps: Step[];
  /** What the gate keeps on this machine, less what the user has declined. */
  doubts: Doubt[];
}

export interface Differences extends Omit<ImportPreview, "doubts"> {
  /** With the import's failure, if it has one. */
  sync: Outcome;
  /** The scopes that the sync could plan. */
  resolved: ReadonlyMap<string, ResolvedScope>;
  syncSteps: Step[];
  /** The sync's changes, less its records and what would only undo a local change. */
  toMachine: Change[];
}

/** The context that an import reads: a variable that merely selects one of Claude's profiles moves no folder. */
export function importContext(context: Context): Context {
  const { CLAUDE_CONFIG_DIR: _selected, ...env } = context.env;
  return selectsProfile(new Disk(), context) ? { ...context, env } : context;
}

export function previewImport(
  context: Context,
  options: { kit?: string; force?: boolean; consent?: Consent } = {},
): ImportPreview {
  const machine = new MachineDraft(new Draft(new Disk(), context.kitbagHome), importContext(context));
  const changes = new LocalChanges();
  const { doubts } = importSetup(machine, { ...options, changes });
  const kit = machine.disk.real(chooseKit(machine, options.kit, USER, DEFAULT_PROFILE));
  return { local: changes.found, doubts, kitSteps: machine.draft.steps().filter(({ path }) => isWithin(kit, path)) };
}

/** What a person calls a change. It is the same for every agent that has it. */
export function changeLabel({ action, kind, name, detail, conflict }: LocalChange): string {
  return `${action} ${kind} ${name}${detail ? ` ${detail}` : ""}${conflict ? " (conflict)" : ""}`;
}

export function changeLabels(changes: readonly LocalChange[]): string[] {
  return [...new Set(changes.map(changeLabel))];
}

export function conflictsIn(changes: readonly LocalChange[]): KitbagError[] {
  return changes.filter(({ conflict }) => conflict).map(({ action, kind, name, path, conflict: remedy }) =>
    new KitbagError(Exit.conflict, `${kind} ${name} was ${action} here, and conflicts with the kit`, {
      path,
      remedy,
    })
  );
}

export function conflictNotices(changes: readonly LocalChange[]): Notice[] {
  return conflictsIn(changes).map(({ message, details: { path }, remedies: [remedy] }) => (
    { level: "warning", path, message: `${message}.`, remedy }
  ));
}

function undoesLocal({ action, kind, path, label = "", diff }: Change, local: readonly LocalChange[]): boolean {
  return local.some((each) => {
    if (each.conflict || each.action === "added" || new Disk().real(each.path) !== new Disk().real(path)) return false;
    if (kind !== "entry") return action === "create" || kind === "folder";
    const isNamed = ` ${label}.`.includes(` ${each.name}.`);
    const bare = (text = ""): string => text.replace(/[\s"\\]/g, "");
    return action === "create" && isNamed && bare(diff?.after).includes(bare(each.detail?.split(/\*\*\*|…/)[0]));
  });
}

/** Groups the changes that are one thing's copies for several agents. */
export function byThing(changes: readonly Change[]): Change[][] {
  const thingOf = ({ kind, label, path, diff }: Change): string =>
    kind === "entry" && isLabelOf("setting", label) ? JSON.stringify([label, diff]) : label ?? path;
  return [...Map.groupBy(changes, thingOf).values()];
}

/** It fetches nothing, writes nothing and takes no lock. */
export async function compare(machine: Machine, flags: ScopeFlags): Promise<Differences> {
  const { context } = machine;
  const { global, project, allProjects } = flags;
  openParts(context);
  let draft: Draft | undefined;
  const resolved = new Map<string, ResolvedScope>();
  const planned = converge(context, {
    command: "status",
    global,
    project,
    allProjects,
    dryRun: true,
    fetch: "never",
    inspect(scope) {
      resolved.set(scope.scope, scope);
      draft = scope.machine instanceof MachineDraft ? scope.machine.draft : undefined;
    },
  });
  const sync = await orElseLater(planned, (error): Outcome => ({ changes: [], notices: [], failures: [error] }));
  const hasOwnKit = recordedProfiles(machine.intent(USER)).some(({ kit }) => kit !== BUILTIN);
  const imported = !project && hasOwnKit
    ? orElse(() => previewImport(context), (error) => {
      if (error.cause !== "nothing-to-import" && sync.failures.length === 0) sync.failures.push(error);
    })
    : undefined;
  const { local = [], kitSteps = [] } = imported ?? {};
  const toMachine = sync.changes.filter((change) => change.kind !== "record" && !undoesLocal(change, local));
  return { sync, resolved, syncSteps: draft?.steps() ?? [], toMachine, local, kitSteps };
}
