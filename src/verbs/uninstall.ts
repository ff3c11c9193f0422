import { slotOf } from "../../installers/mod.ts";
import { Exit, KitbagError, type Notice, withFlags } from "../base/errors.ts";
import { repositoryOf } from "../base/git_folder.ts";
import { sameJson } from "../base/json.ts";
import { freeSlot } from "../edit/install.ts";
import { installerNamed, installRecords, namedInstalls } from "../engine/installs.ts";
import type { Machine, ScopeFlags } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { emptyIntent, followsOwnKit, type ScopeIntent } from "../state/state.ts";
import { carryOut, carryOutIfAgreed } from "./shared/ask.ts";
import type { Call, Result } from "./shared/call.ts";

export interface UninstallOptions extends ScopeFlags {
  installers: readonly string[];
  all?: boolean;
  gone?: boolean;
  keep?: boolean;
  profile?: string;
}

function dropProfile(intent: ScopeIntent, profile: string): void {
  for (const [slot, install] of Object.entries(intent.installs)) {
    if (install.profile === profile) delete intent.installs[slot];
  }
  for (const [key, added] of Object.entries(intent.sources)) if (added.profile === profile) delete intent.sources[key];
  delete intent.follows[profile];
}

function dropInstaller(machine: Machine, scope: string, typed: string, profile: string | undefined): Notice[] {
  const intent = machine.intent(scope);
  const isHook = typed === "hook";
  const wasOn = isHook && intent.hook;
  if (isHook) intent.hook = undefined;
  // What was recorded can be uninstalled even if no agent of that name is declared any more.
  const installer = intent.installs[typed] ? typed : installerNamed(machine, typed).id;
  intent.installs = namedInstalls(machine, intent);
  const records = installRecords(machine, scope);
  const slotFor = (name: string): string =>
    records.has(`${installer}:${name}`) ? `${installer}:${name}` : slotOf(installer, { name });
  const slot = slotFor(profile ?? DEFAULT_PROFILE);
  const holder = installRecords(machine, scope, (name, error) => {
    if (intent.installs[slot] || isHook) return;
    const remedy = `Mend that first, or remove all of the profile with \`kitbag uninstall --all --profile ${name}\`.`;
    throw error.with({ remedy });
  }).get(slot);
  const linked = Object.values(intent.sources).filter((added) =>
    added.agents?.includes(installer) && slotFor(added.profile) === slot
  );
  for (const added of linked) added.agents = added.agents?.filter((id) => id !== installer);
  if (!holder && (wasOn || linked.length > 0)) return [];
  if (!holder && isHook) {
    const message = `the ${typed} was not installed by name. If a profile lists it, take it out of \`hooks\` there.`;
    return [{ level: "warning", message }];
  }
  if (!holder || (profile !== undefined && holder.profile !== profile)) {
    const message = `${installer} is not installed${profile ? ` from "${profile}"` : ""} in this scope`;
    return [{ level: "warning", message }];
  }
  freeSlot(intent, slot, holder);
  return [];
}

function notInstalledHere(path: string): Notice {
  const message = "this machine has installed nothing here. What kitbag wrote for a teammate, or before the folder " +
    "moved, stays; installing it again with --force makes it yours to uninstall.";
  return { level: "info", path, message };
}

/** The last work tree to leave takes its repository's yes along, so that no sync joins again. */
function withdrawYes({ state, disk }: Machine, scope: string): void {
  const repository = repositoryOf(disk, scope);
  if (
    Object.keys(state.scopes).some((other) => followsOwnKit(state, other) && repositoryOf(disk, other) === repository)
  ) return;
  delete state.approved?.[repository];
  if (sameJson(state.approved, {})) delete state.approved;
}

function forgetGoneProjects(machine: Machine): Edit {
  const scopes = Object.keys(machine.state.scopes).filter((scope) => scope !== USER && !machine.disk.typeOf(scope));
  for (const scope of scopes) machine.state.scopes[scope] = emptyIntent();
  return { scopes, notices: scopes.map((path) => ({ level: "info", path, message: "forgotten" })) };
}

export function uninstall(machine: Machine, options: UninstallOptions): Edit {
  const { installers, gone, profile, keep } = options;
  const all = options.all || (keep && installers.length === 0);
  if (gone && (all || installers.length > 0)) {
    throw new KitbagError(Exit.usage, "--gone uninstalls nothing else", { remedy: "Give it alone." });
  }
  if (gone) return forgetGoneProjects(machine);
  if (Boolean(all) === installers.length > 0) {
    const remedy = "`kitbag list` shows what is installed.";
    throw new KitbagError(Exit.usage, "name the installers to uninstall, or give --all, but not both", { remedy });
  }
  const scopes = options.allProjects ? machine.coveredScopes(options) : [machine.editedScope(options)];
  const notices = scopes.flatMap((scope) => {
    if (all && scope !== USER && sameJson(machine.intent(scope), emptyIntent())) return [notInstalledHere(scope)];
    // What is kept on this machine stays private if the kit is installed again.
    const { kept } = machine.intent(scope);
    if (all && profile === undefined) machine.state.scopes[scope] = { ...emptyIntent(), ...kept && { kept } };
    if (all && scope !== USER && profile === undefined) withdrawYes(machine, scope);
    const intent = machine.intent(scope);
    if (all && profile !== undefined) dropProfile(intent, profile);
    const missed = installers.flatMap((typed) => dropInstaller(machine, scope, typed, profile));
    for (const name of Object.keys(intent.choices)) {
      if (!intent.follows[name] && !Object.values(intent.installs).some((install) => install.profile === name)) {
        delete intent.choices[name];
      }
    }
    return missed;
  });
  return { scopes, notices, lock: "leave", leavesAll: keep };
}

function offeringForce(error: KitbagError): KitbagError {
  if (error.exit !== Exit.badTarget || error.remedies.some(({ flags }) => flags)) return error;
  const rest = withFlags("Or --force uninstalls all else, and names what it leaves.", "force");
  return error.with({ remedy: [...error.remedies, rest] });
}

export async function run(call: Call): Promise<Result> {
  const edit = (machine: Machine) => uninstall(machine, { ...call.flags, installers: call.args });
  if (call.flags.gone) return await carryOut(call, { edit });
  const result = await carryOutIfAgreed(call, { edit }, "uninstalling needs a yes");
  return call.flags.force ? result : { ...result, failures: result.failures?.map(offeringForce) };
}
