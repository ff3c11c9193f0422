import { slotOf } from "../../../installers/mod.ts";
import type { Agent } from "../../agents/agent.ts";
import { hasProfiles, isUsedByClaude, profileFolders } from "../../agents/claude/profiles.ts";
import { type AgentHome, placePath, skillFolders } from "../../agents/loading/places.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { BUILT_IN_AGENTS } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import type { Notice } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { dirname, relative } from "../../base/path.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { counted } from "../../base/words.ts";
import { receiptsIn } from "../../core/receipts.ts";
import { folderFor } from "../../engine/installs.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { doubtNotices } from "../../gate/doubt.ts";
import type { Gate } from "../../gate/mod.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { slug } from "../../sources/item.ts";
import { USER } from "../../state/state.ts";
import { LocalChanges } from "./local_changes.ts";

/** An agent in one folder, as the user has it before an import. */
export interface ImportedHome extends AgentHome {
  profile: string;
  slot: string;
}

/** A replaced declaration says where kitbag writes. The user's own content is still in the client's usual places. */
function withUsualPlaces(declared: Agent): Agent {
  const usual = BUILT_IN_AGENTS.find(({ id }) => id === declared.id)?.user ?? declared.user;
  return {
    ...declared,
    user: { ...usual, mcp: declared.user.mcp, settings: declared.user.settings ?? usual.settings },
  };
}

/** Every path at which an agent's declaration expects configuration. */
export function declaredPaths({ user }: Agent): string[] {
  return [
    ...user.rules.map(({ file, folder }) => file ?? folder),
    ...user.skills,
    ...[user.subagents, user.commands, user.outputStyles].map((place) => place?.folder),
    ...[user.settings, user.mcp, user.hook].map((place) => place?.file),
  ].flatMap((path) => path ?? []);
}

/** The remedy for an original and a copy that differ. */
export const CHOOSE = "Delete the one that you do not want, and import again.";

function canNameProfile(name: string): boolean {
  return name === slug(name) && name !== DEFAULT_PROFILE;
}

/** Whether `CLAUDE_CONFIG_DIR` merely selects one `~/.claude-NAME` beside `~/.claude`, and does not move Claude. */
export function selectsProfile(disk: Disk, { env, home, cwd }: Context): boolean {
  const selected = env.CLAUDE_CONFIG_DIR && absolutePath(env.CLAUDE_CONFIG_DIR, home, cwd);
  if (!selected || !isUsedByClaude(disk, `${home}/.claude`)) return false;
  return profileFolders(disk, home).some(({ name, folder }) => folder === selected && canNameProfile(name));
}

/** The agents' folders that an import reads, what kitbag already wrote there, and the import's notices. */
export class ImportScan {
  readonly notices: Notice[] = [];
  readonly agentHomes: ImportedHome[];
  /** By variable, the token that it stands in for. It is empty for one that is in use for an unknown token. */
  readonly tokens = new Map<string, string>();
  /** The files and folders that were taken as items, or named as left out, and so are no business of `ID.files`. */
  readonly claimed = new Set<string>();
  /** By git work tree, the originals there that this import is the first to leave in place. */
  readonly #left = new Map<string, Set<string>>();
  readonly #written: Set<string>;
  /** By real path, git's answer. */
  readonly #tracked = new Map<string, boolean>();

  constructor(
    readonly machine: MachineDraft,
    readonly gate: Gate,
    readonly force = false,
    readonly changes = new LocalChanges(),
  ) {
    const receipts = receiptsIn(machine.draft, USER);
    this.#written = new Set(receipts.flatMap(({ path, part }) => part ? [] : path));
    this.agentHomes = this.#findHomes();
  }

  #findHomes(): ImportedHome[] {
    const { machine } = this;
    const { disk, context: { home } } = machine;
    const { installs } = new ScopeInstalls(machine, USER);
    const homeOf = (agent: Agent, profile: string, folder: string): ImportedHome => {
      const slot = slotOf(agent.id, { name: profile });
      const installed = installs.find((each) => each.slot === slot);
      return { agent, slot, profile: installed?.profile.name ?? profile, folder: installed?.folder ?? folder };
    };
    const defaults = machine.agents.map(withUsualPlaces)
      .map((agent) => homeOf(agent, DEFAULT_PROFILE, folderFor(machine, agent.id) ?? ""));
    for (const { agent, folder } of defaults) {
      const usual = folderFor(machine, agent.id, {});
      if (!usual || disk.list(usual).length === 0 || disk.real(usual) === disk.real(folder)) continue;
      this.skip(usual, `the default profile's folder is ${folder}`);
    }
    const named = defaults.filter(({ agent }) => hasProfiles(agent.id)).flatMap((claude) =>
      profileFolders(disk, home).flatMap(({ name, folder, use }) => {
        if (disk.real(folder) === disk.real(claude.folder)) return [];
        if (use === "used" && canNameProfile(name)) return [homeOf(claude.agent, name, folder)];
        return this.skip(folder, use === "empty" ? "it is empty" : "it does not look like a Claude profile");
      })
    );
    const present = defaults.filter((agentHome) => this.#isPresent(agentHome));
    // Skills in a folder that many agents share need one agent to stand for them all.
    const shared = `${home}/.agents/skills`;
    const readsShared = (agentHome: ImportedHome): boolean =>
      skillFolders(agentHome, machine.contextAt(USER)).includes(shared);
    const standIn = disk.typeOf(shared) && !present.some(readsShared) ? defaults.find(readsShared) : undefined;
    return [...defaults.filter((each) => present.includes(each) || each === standIn), ...named];
  }

  /** An editor's folder may hold nothing but its own state, so most agents need more than a folder. */
  #isPresent(agentHome: ImportedHome): boolean {
    const { agent, folder } = agentHome;
    const own = declaredPaths(agent).map((path) => this.pathOf(path, agentHome))
      .filter((path) => isWithin(folder, path));
    const apart = [agent.user.mcp?.defaultFile ?? []].flat().map((path) => this.pathOf(path, agentHome));
    return [...agent.quirks?.imported ? [folder] : [], ...own, ...apart].some((path) => this.machine.disk.typeOf(path));
  }

  viewOf(agentHome: AgentHome): AgentView {
    return new AgentView(agentHome, this.machine.contextAt(USER), "strict");
  }

  /** A path of the agent's declaration, made absolute. */
  pathOf(declared: string, agentHome: AgentHome): string {
    return placePath(declared, agentHome, this.machine.contextAt(USER));
  }

  skip(path: string, reason: string): [] {
    this.claimed.add(path);
    this.warn(path, `skipped: ${reason}`);
    return [];
  }

  leaveIn(repository: string, original: string): void {
    this.#left.getOrInsert(repository, new Set()).add(original);
  }

  /** The notices, with one for all that stays in each git work tree. */
  allNotices(): Notice[] {
    const left = [...this.#left].map(([path, { size }]): Notice => ({
      level: "warning",
      path,
      message: `${counted(size, "original")} from here: copied, and left in place until \`kitbag import --force\`.`,
    }));
    return [...doubtNotices(this.gate.withheld), ...this.notices, ...left];
  }

  warn(path: string, message: string): void {
    // Several agents may read one file.
    if (this.notices.some((each) => each.path === path && each.message === message)) return;
    this.notices.push({ level: "warning", path, message });
  }

  /** Whether nobody but its owner may read it. */
  isPrivate(path: string): boolean {
    const { disk } = this.machine;
    return ((disk.status(disk.real(path))?.mode ?? 0) & 0o044) === 0;
  }

  /** Without a receipt, a name tells only outside the folders in which people name their own items. */
  isOurs(path: string): boolean {
    return this.#written.has(this.machine.disk.ownPath(path)) ||
      /(?<!\/(?:skills?|commands?|agents?|prompts|output-styles))\/kitbag-[^/]+$/.test(path);
  }

  /** Whether the user keeps a real path in git. Its folder is asked about first, which saves a call for each file. */
  isInGit(real: string): boolean {
    const { disk, context: { env } } = this.machine;
    const root = workTreeOf(disk, real)?.root;
    if (root === undefined || root === real) return root !== undefined;
    const args = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", relative(root, real)];
    const isTracked = this.#tracked.get(real) ??
      (this.isInGit(dirname(real)) && askGit(disk, args, { env, cwd: root }) === true);
    this.#tracked.set(real, isTracked);
    return isTracked;
  }

  /** The git work tree that `path` lives in. A home folder that is one counts only for the files that it tracks. */
  repositoryOf(path: string): string | undefined {
    const { disk, context: { home, env } } = this.machine;
    const real = disk.real(path);
    const root = workTreeOf(disk, real)?.root;
    if (root === undefined || !`${disk.real(home)}/`.startsWith(root === "/" ? root : `${root}/`)) return root;
    const args = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", relative(root, real)];
    // Without git there is no telling, and leaving a file in place loses nothing.
    return askGit(disk, args, { env, cwd: root }) === false ? undefined : root;
  }
}
