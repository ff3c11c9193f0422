import type { Agent } from "../agents/agent.ts";
import { loadAgents } from "../agents/registry.ts";
import type { Disk } from "../core/disk.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { projectRootOf } from "../core/git_folder.ts";
import { type Config, loadConfig } from "../kit/config.ts";
import type { Context } from "../kit/context.ts";
import { loadProfile } from "../kit/kit.ts";
import type { Profile } from "../kit/profile.ts";
import { emptyIntent, loadState, type ScopeIntent, type State, USER } from "../kit/state.ts";

export interface ScopeFlags {
  global?: boolean;
  project?: boolean;
  allProjects?: boolean;
}

/** The intent, the defaults and the kits of one run, read through one view of the disk. */
export class World {
  readonly state: State;
  readonly config: Config;
  readonly agents: readonly Agent[];
  readonly #profiles = new Map<string, Profile>();

  constructor(public disk: Disk, readonly context: Context) {
    this.state = loadState(disk, context);
    this.config = loadConfig(disk, context);
    this.agents = loadAgents(disk, context);
  }

  agent(id: string): Agent | undefined {
    return this.agents.find((agent) => agent.id === id || agent.aliases?.includes(id));
  }

  intent(scope: string): ScopeIntent {
    return this.state.scopes[scope] ??= emptyIntent();
  }

  profile(kit: string, name: string): Profile {
    const key = `${kit}\0${name}`;
    const profile = this.#profiles.get(key) ?? loadProfile(this.disk, this.context, kit, name);
    this.#profiles.set(key, profile);
    return profile;
  }

  protected look(disk: Disk): void {
    this.disk = disk;
    this.#profiles.clear();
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
    throw new KitbagError(Exit.usage, "your home folder cannot be a project: its files are the user scope", {
      remedy: "Run this inside a project, or without -p.",
    });
  }

  /** The scopes that a plan covers: the one that was named, else the user's and the current project's. */
  coveredScopes(flags: ScopeFlags): string[] {
    const projects = Object.keys(this.state.scopes).filter((scope) => scope !== USER);
    if (flags.allProjects) return flags.project ? projects : [USER, ...projects];
    if (flags.global || flags.project) return [this.editedScope(flags)];
    return [USER, ...projects.length > 0 && projects.includes(this.projectRoot()) ? [this.projectRoot()] : []];
  }
}
