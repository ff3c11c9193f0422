import type { Agent } from "../../agents/agent.ts";
import type { ScopeContext } from "../../agents/loading/places.ts";
import { currentFolder, isDetected } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { KitbagError } from "../../base/errors.ts";
import { unknownName } from "../../base/nearest.ts";
import { byText } from "../../base/paths.ts";
import { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { USER } from "../../state/state.ts";
import type { Finding, Scope, Subject } from "./model.ts";
import { findingOf } from "./probe.ts";

const PROFILE_PREFIX = ".claude-";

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
  readonly subjects: Subject[] = [];
  readonly resolvedScopes: Map<Scope, ResolvedScope> = new Map();
  /** Those whose profile cannot be read, so that what they should get is unknown. */
  readonly unread: Set<Subject> = new Set();
  readonly machine: Machine;
  readonly context: ScopeContext;

  constructor(context: Context) {
    this.machine = this.#openMachine(context);
    const { disk } = this.machine;
    const root = this.#attempt(() => this.machine.projectRoot());
    this.context = this.machine.contextAt(root === undefined || root === disk.real(context.home) ? USER : root);
    this.#addInstalled("user", USER);
    if (this.context.root && this.machine.state.scopes[this.context.root]) {
      this.#addInstalled("project", this.context.root);
    }
    for (const agent of this.machine.agents) {
      const isThere = agent.id === "claude" ? this.#find(agent, DEFAULT_PROFILE) : this.#find(agent);
      if (!isThere && this.#attempt(() => isDetected(agent, disk, context))) this.#subject(agent);
    }
    this.#addHandMadeProfiles();
  }

  #attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.#report(error);
    }
  }

  #report(error: unknown): void {
    if (!(error instanceof KitbagError)) throw error;
    const finding = { ...findingOf(error), code: "records" };
    if (!this.findings.some(({ path, reason }) => path === finding.path && reason === finding.reason)) {
      this.findings.push(finding);
    }
  }

  /** What agents load does not depend on our records, so a broken one is reported and passed over. */
  #openMachine(context: Context): Machine {
    const disk = new DiskWithout();
    const records = ["state.json", "config.json", "agents.json"].map((name) => `${context.kitbagHome}/${name}`);
    while (true) {
      try {
        return new Machine(disk, context);
      } catch (error) {
        const unread = records.filter((path) => !disk.missing.has(path));
        if (!(error instanceof KitbagError) || unread.length === 0) throw error;
        this.#report(error);
        const named = unread.filter((path) => path === error.details.path);
        for (const path of named.length > 0 ? named : unread) disk.missing.add(path);
      }
    }
  }

  #find(agent: Agent, profile?: string): Subject | undefined {
    return this.subjects.find((each) => each.agent === agent && (profile === undefined || each.profile === profile));
  }

  #subject(agent: Agent, profileName = DEFAULT_PROFILE, folder?: string): Subject {
    const profile = agent.id === "claude" ? profileName : undefined;
    const known = this.#find(agent, profile);
    if (known) return known;
    const { context } = this.machine;
    const isExtra = profile !== undefined && profile !== DEFAULT_PROFILE;
    const subject = {
      agent,
      profile,
      folder: folder ?? (isExtra ? `${context.home}/${PROFILE_PREFIX}${profile}` : currentFolder(agent, context)),
      label: isExtra ? `${agent.id}:${profile}` : agent.id,
      installed: false,
      installs: {},
    };
    this.subjects.push(subject);
    return subject;
  }

  #addInstalled(scope: Scope, key: string): void {
    const resolved = this.#attempt(() => new ResolvedScope(this.machine, key));
    if (!resolved) return;
    this.resolvedScopes.set(scope, resolved);
    for (const error of resolved.frozen.values()) this.#report(error);
    for (const slot of new Set([...resolved.agentSources.keys(), ...resolved.records.keys()])) {
      const [given, install] = [resolved.agentSources.get(slot), resolved.records.get(slot)];
      const agent = this.machine.agent(given?.agent.id ?? install?.installer ?? "");
      if (!agent) continue;
      // A project's install says nothing of where the agent's own folder is, and serves whichever profile is open.
      const subject = scope === "user"
        ? this.#subject(agent, slot.split(":")[1], given?.folder ?? install?.folder)
        : this.#find(agent, slot.split(":")[1]) ?? this.#subject(agent);
      subject.installed = true;
      subject.installs[scope] ??= resolved.agentInstalls.find(({ owner }) => owner === slot);
      if (!subject.installs[scope]) this.unread.add(subject);
    }
  }

  #addHandMadeProfiles(): void {
    const { disk, home } = this.context;
    const claude = this.machine.agent("claude");
    for (const name of this.#attempt(() => disk.list(home)) ?? []) {
      const folder = `${home}/${name}`;
      const profile = name.startsWith(PROFILE_PREFIX) && name.slice(PROFILE_PREFIX.length);
      if (!claude || !profile || this.subjects.some((each) => each.folder === folder)) continue;
      if (this.#attempt(() => disk.typeOf(folder)) === "folder") this.#subject(claude, profile, folder);
    }
  }

  /** Those that `-a` names, present or not, or else all. `claude:NAME` names one profile. */
  chosen(typed: readonly string[] = []): Subject[] {
    const named = typed.flatMap((each) => each.split(",")).map((each) => each.trim()).filter(Boolean).flatMap(
      (word) => {
        const agent = this.machine.agent(word);
        const [id = "", profile] = word.split(/:(.*)/);
        if (agent && !this.#find(agent)) return [this.#subject(agent)];
        const found = this.subjects.filter((each) =>
          each.agent === agent ||
          each.profile !== undefined && each.agent === this.machine.agent(id) && each.profile === profile
        );
        if (found.length > 0) return found;
        if (profile !== undefined && this.machine.agent(id)?.id === "claude") {
          throw unknownName("Claude profile", profile, this.subjects.flatMap((each) => each.profile ?? []));
        }
        throw unknownName("agent", word, [
          ...new Set([
            ...this.machine.agents.map(({ id }) => id),
            ...this.subjects.map(({ label }) => label),
          ]),
        ]);
      },
    );
    const rank = ({ agent }: Subject): number => this.machine.agents.indexOf(agent);
    return [...new Set(named.length > 0 ? named : this.subjects)].sort((a, b) =>
      rank(a) - rank(b) || byText(a.label, b.label)
    );
  }
}
