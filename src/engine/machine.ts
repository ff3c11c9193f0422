import type { Installer } from "../../installers/installer.ts";
import { installersFor, TAKEN_IDS } from "../../installers/mod.ts";
import type { Agent } from "../agents/agent.ts";
import type { ScopeContext } from "../agents/loading/places.ts";
import { loadAgents, OUTPUT_FOLDER } from "../agents/registry.ts";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { projectRootOf } from "../base/git_folder.ts";
import { projectKit } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";
import { encode, sameBytes, tryDecode } from "../base/text.ts";
import { defaultMode } from "../base/write.ts";
import type { Change } from "../core/artifact.ts";
import type { Draft } from "../core/draft.ts";
import { loadProfile } from "../kit/kit.ts";
import { USER } from "../kit/names.ts";
import type { Profile } from "../kit/profile.ts";
import { type Config, loadConfig } from "../state/config.ts";
import { emptyIntent, followsOwnKit, loadState, type ScopeIntent, type State } from "../state/state.ts";

export interface ScopeFlags {
  global?: boolean;
  project?: boolean;
  allProjects?: boolean;
}

/** The intent, the defaults and the kits of one run, read through one view of the disk. */
export class Machine {
  readonly state: State;
  readonly config: Config;
  readonly agents: readonly Agent[];
  readonly installers: readonly Installer[];
  readonly #profiles = new Map<string, Profile>();

  constructor(public disk: Disk, readonly context: Context) {
    this.state = loadState(disk, context);
    this.config = loadConfig(disk, context);
    this.agents = loadAgents(disk, context, [...TAKEN_IDS, OUTPUT_FOLDER.id]);
    this.installers = installersFor(this.agents);
  }

  get agentIds(): string[] {
    return this.agents.map(({ id }) => id);
  }

  agent(id: string): Agent | undefined {
    return this.agents.find((agent) => agent.id === id) ?? this.agents.find(({ aliases }) => aliases?.includes(id));
  }

  /** By its id, or by an alias of its agent. */
  installer(typed: string): Installer | undefined {
    const id = this.agent(typed)?.id ?? typed;
    return this.installers.find((installer) => installer.id === id && !installer.implicit);
  }

  intent(scope: string): ScopeIntent {
    return this.state.scopes[scope] ??= emptyIntent();
  }

  profile(kit: string, name: string): Profile {
    const key = `${kit}\0${name}`;
    const profile = this.#profiles.get(key) ??
      loadProfile(this.disk, this.context, kit, name, { agentIds: this.agentIds });
    this.#profiles.set(key, profile);
    return profile;
  }

  protected look(disk: Disk): void {
    this.disk = disk;
    this.#profiles.clear();
  }

  contextAt(scope: string): ScopeContext {
    const { context, disk, config, agents } = this;
    return {
      ...context,
      disk,
      config,
      agents,
      root: scope === USER ? undefined : scope,
      isTeams: followsOwnKit(this.state, scope),
    };
  }

  projectRoot(): string {
    return projectRootOf(this.disk, this.context.cwd);
  }

  /** The scope that a verb edits. */
  editedScope({ global, project }: ScopeFlags): string {
    if (global && project) {
      throw new KitbagError(Exit.usage, "-g and -p exclude each other", { remedy: "Give one of them." });
    }
    if (!project) return USER;
    if (this.projectRoot() !== this.disk.real(this.context.home)) return this.projectRoot();
    const remedy = "Run this inside a project, or without -p.";
    throw new KitbagError(Exit.usage, "your home folder cannot be a project: its files are the user scope", { remedy });
  }

  /** Whether a project follows its own kit, and the branch that is checked out is from before it had one. */
  isBeforeItsKit(scope: string): boolean {
    return followsOwnKit(this.state, scope) && this.disk.typeOf(scope) === "folder" &&
      !this.disk.typeOf(`${projectKit(scope)}/profiles`);
  }

  /** The scopes that a plan covers: the one that was named, else the user's and the current project's. */
  coveredScopes(flags: ScopeFlags): string[] {
    const projects = Object.keys(this.state.scopes).filter((scope) => scope !== USER && !this.isBeforeItsKit(scope));
    if (flags.allProjects) return flags.project ? projects : [USER, ...projects];
    if (flags.global || flags.project) return [this.editedScope(flags)].filter((scope) => !this.isBeforeItsKit(scope));
    return [USER, ...projects.length > 0 && projects.includes(this.projectRoot()) ? [this.projectRoot()] : []];
  }
}

/** The machine as a verb edits it. Besides the intent it may write the kit's files, which are then part of the plan. */
export class MachineDraft extends Machine {
  readonly changes: Change[] = [];
  /** Shared sources whose entry in the lock is to be written anew, though they have not changed. */
  readonly relocks: Set<string> = new Set();

  constructor(readonly draft: Draft, context: Context) {
    super(draft.disk, context);
  }

  /** Writes a file of the kit, through a link if it is one. Without a label, it gets no line of its own in the plan. */
  write(
    path: string,
    content: string | Uint8Array,
    { label, executable, mode }: { label?: string; executable?: boolean; mode?: number } = {},
  ): void {
    const real = this.disk.real(path);
    const [present, bytes] = [this.draft.read(real), encode(content)];
    if (present?.type === "file" && sameBytes(present.bytes, bytes)) return;
    this.draft.write(real, {
      type: "file",
      bytes,
      mode: present?.type === "file" ? present.mode : mode ?? defaultMode(executable),
    }, { durable: true });
    const shown = (of: Uint8Array): string => maskText(tryDecode(of) ?? "");
    const earlier = this.changes.find((change) => change.path === path);
    if (earlier?.diff) earlier.diff.after = shown(bytes);
    if (earlier || label === undefined) return;
    const diff = present?.type === "file" ? { before: shown(present.bytes), after: shown(bytes) } : undefined;
    this.changes.push({ action: present ? "update" : "create", kind: "file", path, label, ...diff && { diff } });
  }

  /** Gives a function that forgets every write to the kit since this call. */
  checkpoint(): () => void {
    const forget = this.draft.checkpoint();
    const changes = structuredClone(this.changes);
    return () => {
      forget();
      this.changes.splice(0, Infinity, ...changes);
      if (this.disk !== this.draft.disk) this.look(this.draft.disk);
    };
  }

  /** From here on, reads see what was written. */
  settle(): void {
    this.draft.settle();
    this.look(this.draft.disk);
  }
}
