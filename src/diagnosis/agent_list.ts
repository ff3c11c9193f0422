import type { Agent } from "../agents/agent.ts";
import { claudeFolder, hasProfiles, profileFolders } from "../agents/claude/profiles.ts";
import type { Finding, ScopeKind } from "../agents/loading/findings.ts";
import type { ScopeContext } from "../agents/loading/places.ts";
import { findingOf } from "../agents/loading/view.ts";
import { currentFolder, isDetected } from "../agents/registry.ts";
import type { Context } from "../base/context.ts";
import { Disk } from "../base/disk.ts";
import { type KitbagError, orElse } from "../base/errors.ts";
import { commaList } from "../base/lists.ts";
import { byText, RECORDS } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import { Machine } from "../engine/machine.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import type { ExaminedHome } from "./model.ts";

/** A disk on which some files count as missing. */
class DiskWithout extends Disk {
  readonly missing = new Set<string>();

  override bytes(path: string): Uint8Array | undefined {
    return this.missing.has(path) ? undefined : super.bytes(path);
  }
}

/** The agents of this machine, and what each is meant to get here. */
export class AgentList {
  /** What is wrong with kitbag's own records, a kit or a source. */
  readonly findings: Finding[] = [];
  readonly homes: ExaminedHome[] = [];
  readonly resolvedScopes: Map<ScopeKind, ResolvedScope> = new Map();
  /** Those whose profile cannot be read, so that what they should get is unknown. */
  readonly unread: Set<ExaminedHome> = new Set();
  readonly machine: Machine;
  readonly context: ScopeContext;

  /** `fitFailure` words a failure's remedies for the verb that shows them. */
  constructor(context: Context, readonly fitFailure: (failure: KitbagError) => KitbagError) {
    this.machine = this.#openMachine(context);
    const { disk } = this.machine;
    const root = this.#attempt(() => this.machine.projectRoot());
    this.context = this.machine.contextAt(root === undefined || root === disk.real(context.home) ? USER : root);
    this.#addInstalled("user", USER);
    if (this.context.root && this.machine.state.scopes[this.context.root]) {
      this.#addInstalled("project", this.context.root);
    }
    for (const agent of this.machine.agents) {
      const isThere = this.#find(agent, hasProfiles(agent.id) ? DEFAULT_PROFILE : undefined);
      if (!isThere && this.#attempt(() => isDetected(agent, disk, context))) this.#add(agent);
    }
    this.#addHandMadeProfiles();
  }

  #attempt<T>(read: () => T): T | undefined {
    return orElse(read, (error) => void this.#report(error));
  }

  #report(error: KitbagError): void {
    const finding = { ...findingOf(this.fitFailure(error)), code: "records" };
    if (!this.findings.some(({ path, reason }) => path === finding.path && reason === finding.reason)) {
      this.findings.push(finding);
    }
  }

  /** What agents load does not depend on our records, so a broken one is reported and passed over. */
  #openMachine(context: Context): Machine {
    const disk = new DiskWithout();
    const records = [RECORDS.state, RECORDS.config, "agents.json"].map((name) => `${context.kitbagHome}/${name}`);
    const open = (): Machine =>
      orElse(() => new Machine(disk, context), (error) => {
        const unread = records.filter((path) => !disk.missing.has(path));
        if (unread.length === 0) throw error;
        this.#report(error);
        const named = unread.filter((path) => path === error.details.path);
        for (const path of named.length > 0 ? named : unread) disk.missing.add(path);
        return open();
      });
    return open();
  }

  #find(agent: Agent, profile?: string): ExaminedHome | undefined {
    return this.homes.find((each) => each.agent === agent && (profile === undefined || each.profile === profile));
  }

  #add(agent: Agent, profileName?: string, folder?: string): ExaminedHome {
    const usual = hasProfiles(agent.id) ? DEFAULT_PROFILE : undefined;
    const profile = profileName ?? usual;
    const known = this.homes.find((each) => each.agent === agent && each.profile === profile);
    if (known) return known;
    const { context } = this.machine;
    const isExtra = profile !== undefined && profile !== usual;
    const examined = {
      agent,
      profile,
      folder: folder ?? (isExtra ? claudeFolder({ name: profile }, undefined, context) : currentFolder(agent, context)),
      label: isExtra ? `${agent.id}:${profile}` : agent.id,
      installed: false,
      installs: {},
    };
    this.homes.push(examined);
    return examined;
  }

  #addInstalled(scope: ScopeKind, key: string): void {
    const resolved = this.#attempt(() => new ResolvedScope(this.machine, key));
    if (!resolved) return;
    this.resolvedScopes.set(scope, resolved);
    for (const error of resolved.frozen.values()) this.#report(error);
    for (const slot of new Set([...resolved.agentSources.keys(), ...resolved.records.keys()])) {
      const [sources, record] = [resolved.agentSources.get(slot), resolved.records.get(slot)];
      const agent = this.machine.agent(sources?.agent.id ?? record?.installer ?? "");
      if (!agent) continue;
      // A project's install says nothing of where the agent's own folder is, and serves whichever profile is open.
      const examined = scope === "user"
        ? this.#add(agent, slot.split(":")[1], sources?.folder ?? record?.folder)
        : this.#find(agent, slot.split(":")[1]) ?? this.#add(agent);
      examined.installed = true;
      examined.installs[scope] ??= resolved.agentInstalls.find(({ owner }) => owner === slot);
      if (!examined.installs[scope]) this.unread.add(examined);
    }
  }

  #addHandMadeProfiles(): void {
    const { disk, home } = this.context;
    const claude = this.machine.agents.find(({ id }) => hasProfiles(id));
    for (const { name, folder, use } of this.#attempt(() => profileFolders(disk, home)) ?? []) {
      if (claude && use !== "foreign" && !this.homes.some((each) => each.folder === folder)) {
        this.#add(claude, name, folder);
      }
    }
  }

  /** Those that `-a` names, present or not, or else all. `claude:NAME` names one profile. */
  chosen(typed: readonly string[] = []): ExaminedHome[] {
    const named = (commaList(typed) ?? []).filter((word) => word !== "*").flatMap(
      (word) => {
        const agent = this.machine.agent(word);
        const [id = "", profile] = word.split(/:(.*)/);
        if (agent && !this.#find(agent)) return [this.#add(agent)];
        const found = this.homes.filter((each) =>
          each.agent === agent ||
          each.profile !== undefined && each.agent === this.machine.agent(id) && each.profile === profile
        );
        if (found.length > 0) return found;
        if (profile !== undefined && hasProfiles(this.machine.agent(id)?.id ?? id)) {
          throw unknownName("Claude profile", profile, this.homes.flatMap((each) => each.profile ?? []));
        }
        throw unknownName("agent", word, [
          ...new Set([...this.machine.agents.map(({ id }) => id), ...this.homes.map(({ label }) => label)]),
        ]);
      },
    );
    const rank = ({ agent }: ExaminedHome): number => this.machine.agents.indexOf(agent);
    return [...new Set(named.length > 0 ? named : this.homes)].sort((a, b) =>
      rank(a) - rank(b) || byText(a.label, b.label)
    );
  }
}
