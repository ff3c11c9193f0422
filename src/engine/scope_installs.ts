import { factsOf, type Install, type InstalledScope, type Installer } from "../../installers/installer.ts";
import { slotOf } from "../../installers/mod.ts";
import { profileOwner, profileWideOwner } from "../../installers/owners.ts";
import type { Agent } from "../agents/agent.ts";
import type { AgentHome } from "../agents/loading/places.ts";
import { OUTPUT_FOLDER } from "../agents/registry.ts";
import { Exit, hasCause, KitbagError, orElse } from "../base/errors.ts";
import { byText, projectKit } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import { BUILTIN, USER } from "../kit/names.ts";
import type { Profile, ProfileName } from "../kit/profile.ts";
import { holds } from "../sources/when.ts";
import type { InstallRecord, ScopeIntent } from "../state/state.ts";
import { ownKits } from "./bindings.ts";
import { folderFor, installRecords, isForHere, recordedProfile } from "./installs.ts";
import type { Machine } from "./machine.ts";
import { addedRef, listedRefs, type SourceRef, withPatches, withRecordedKey } from "./source_refs.ts";
import defer * as team from "./team/confine.ts";
import defer * as own from "./team/own_files.ts";

/** An agent in one folder, and the sources that it gets. Without a profile, it is there for added sources alone. */
export interface AgentSources extends AgentHome {
  profile?: Profile;
  refs: SourceRef[];
}

/** Who gets which source in one scope. It reads manifests and no source, so it can be had before any fetch. */
export class ScopeInstalls<W extends Machine = Machine> implements InstalledScope {
  readonly intent: ScopeIntent;
  /** By slot, whether or not their profiles can be read. */
  readonly records: Map<string, InstallRecord>;
  readonly installs: Install[] = [];
  /** The installed profiles, by name. */
  readonly profiles: Map<string, Profile> = new Map();
  /** The recorded profiles whose `when` does not hold here. */
  readonly skipped: Set<string> = new Set();
  /** By slot. */
  readonly agentSources: Map<string, AgentSources> = new Map();
  /** Every source of the scope, also those that no agent gets. */
  readonly refs: SourceRef[] = [];
  /** The owners whose input cannot be read, each with the reason. What they installed stays as it is. */
  readonly frozen: Map<string, KitbagError> = new Map();
  readonly #ownKitsRefs = new Map<string, SourceRef[]>();

  constructor(readonly machine: W, readonly scope: string) {
    this.intent = machine.intent(scope);
    this.records = installRecords(machine, this.scope, (name, error) => this.freeze(profileOwner(name), error));
    // In name order, so that the order of installing leaves no trace on the disk.
    for (const [slot, install] of [...this.records].sort(([a], [b]) => byText(a, b))) {
      this.orFreeze(slot, () => this.#activate(slot, install));
    }
    const follows = Object.entries(this.intent.follows).map(([profile, { kit }]) => ({ profile, kit }));
    for (const install of [...follows, ...this.records.values()].sort((a, b) => byText(a.profile, b.profile))) {
      const profile = this.orFreeze(
        profileWideOwner(install.profile),
        () => recordedProfile(machine, this.intent, install),
      );
      const unread = !profile && this.frozen.get(profileWideOwner(install.profile));
      // Its manifest may have given an install another slot than the recorded one.
      if (unread) this.freeze(profileOwner(install.profile), unread);
      if (profile && !isForHere(machine, this.scope, profile)) this.skipped.add(profile.name);
      else if (profile && !this.profiles.has(profile.name)) this.profiles.set(profile.name, profile);
    }
    for (const added of Object.values(this.intent.sources)) {
      const { disabled } = this.profiles.get(added.profile) ?? {};
      const ref = withRecordedKey(machine, this.intent, { ...addedRef(added, scope), disabled });
      // A project's files are shared, so one person's patches stay out of them.
      const kit = scope === USER ? ownKits(machine)[0] : undefined;
      this.#giveAdded(withPatches(machine, ref, kit === BUILTIN ? undefined : kit));
    }
  }

  freeze(owner: string, error: KitbagError): undefined {
    // A profile that a kit has lost is out of reach, not a mistake in the command.
    this.frozen.set(owner, hasCause(error, "missing-profile") ? error.with({ exit: Exit.unreachable }) : error);
  }

  orFreeze<T>(owner: string, read: () => T): T | undefined {
    return orElse(read, (error) => this.freeze(owner, error));
  }

  /** Whether an `agents` list of the manifest at `path` takes in this agent. No list takes in all. */
  includes(ids: readonly string[] | undefined, agent: Agent, path: string | undefined): boolean {
    const unknown = ids?.find((id) => !this.machine.agent(id));
    if (unknown === undefined) return ids?.some((id) => this.machine.agent(id) === agent) ?? true;
    const error = unknownName("agent", unknown, this.machine.agents.map(({ id }) => id));
    error.details.path = path;
    throw error;
  }

  installsOf({ id }: Installer): Install[] {
    return this.installs.filter(({ installer }) => installer === id);
  }

  /** The ids of the agents that get a source. */
  agentsOf({ id, profile }: SourceRef): string[] {
    return [...this.agentSources.values()].filter(({ agent, refs }) =>
      agent !== OUTPUT_FOLDER && refs.some((ref) => ref.id === id && ref.profile === profile)
    )
      .map(({ agent }) => agent.id).sort(byText);
  }

  #folderOf(installer: string, profile: ProfileName, recorded: string | undefined): string {
    const { machine, machine: { context } } = this;
    const known = machine.installer(installer);
    if (known) {
      return known.folder?.(profile, recorded, context) ?? recorded ?? folderFor(machine, installer, {}) ??
        context.home;
    }
    const remedy = `Declare it again, or run \`kitbag uninstall ${installer}\`.`;
    throw new KitbagError(Exit.unreachable, `the agent "${installer}" is no longer declared`, { remedy });
  }

  #activate(slot: string, install: InstallRecord): void {
    const profile = recordedProfile(this.machine, this.intent, install);
    if (!isForHere(this.machine, this.scope, profile)) return;
    const { installer } = install;
    if (this.machine.installer(installer)?.hasOwnSlot && slot !== slotOf(installer, profile)) {
      throw new KitbagError(
        Exit.conflict,
        `has no ${installer}.dir any more, and another profile has the shared folder`,
        {
          path: profile.path,
          remedy: `Give it one again, or run \`kitbag uninstall ${installer} --profile ${profile.name}\`.`,
        },
      );
    }
    const folder = this.#folderOf(install.installer, profile, install.folder);
    const agent = this.machine.agent(install.installer);
    if (this.scope !== USER && this.machine.installer(install.installer)?.userOnly) return;
    if (agent) {
      const facts = factsOf(profile, this.machine.contextAt(this.scope));
      const sources = profile.sources?.filter(({ when }) => holds(when, facts));
      const listed = this.#listed({ ...profile, sources });
      this.agentSources.set(slot, {
        agent,
        folder,
        profile,
        refs: listed.filter((ref) => this.includes(ref.entry.agents, agent, profile.path)),
      });
      if (!this.refs.some((ref) => ref.profile === profile.name)) this.refs.push(...listed);
    }
    this.installs.push({ installer: install.installer, slot, profile, folder });
  }

  #listed(profile: Profile): SourceRef[] {
    const { machine, scope, intent } = this;
    if (profile.kit !== projectKit(scope)) return listedRefs(machine, profile, intent);
    return this.#ownKitsRefs.getOrInsertComputed(profile.name, () => {
      // Every clone has the project's folders, so they are read where they are.
      const sources = profile.sources?.map((entry) => ({ ...entry, link: true }));
      const refs = listedRefs(machine, { ...profile, sources }, intent).map((ref) => ({ ...ref, isLocked: true }));
      team.confine(machine, scope, profile, refs);
      return [...refs, ...own.ownFilesRef(profile, scope)];
    });
  }

  #giveAdded(ref: SourceRef): void {
    const { profile, entry, added } = ref;
    this.refs.push(ref);
    if (added?.out !== undefined) {
      const given = this.agentSources.get(`out:${added.out}`) ?? { agent: OUTPUT_FOLDER, folder: added.out, refs: [] };
      this.agentSources.set(`out:${added.out}`, { ...given, refs: [...given.refs, ref] });
    }
    const installed = [...this.records.values()].filter((install) =>
      install.profile === profile && this.machine.agent(install.installer)
    );
    for (const installer of entry.agents ?? installed.map((install) => install.installer)) {
      const named = this.profiles.get(profile) ?? { name: profile };
      const slot = slotOf(installer, named);
      if (this.frozen.has(slot) || this.skipped.has(profile)) continue;
      this.orFreeze(slot, () => {
        const recorded = this.scope === USER ? added?.folders?.[installer] : undefined;
        const folder = this.#folderOf(installer, named, recorded);
        const agent = this.machine.agent(installer);
        const given = this.agentSources.get(slot) ?? (agent && { agent, folder, refs: [] });
        if (given) this.agentSources.set(slot, { ...given, refs: [...given.refs, ref] });
      });
    }
  }
}
