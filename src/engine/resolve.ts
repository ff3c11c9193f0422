import { claudeArtifacts } from "../../installers/claude.ts";
import type { WantedServer } from "../../installers/content/mcp.ts";
import { agentArtifacts } from "../../installers/content/mod.ts";
import { checkPromptBudget } from "../../installers/content/prompts.ts";
import { RuleLayout } from "../../installers/content/rules/mod.ts";
import { type AgentInstall, type InstallContext, sourceOwner } from "../../installers/installer.ts";
import { isStatuslineOption, statuslineArtifacts } from "../../installers/statusline.ts";
import { weztermArtifacts } from "../../installers/wezterm/mod.ts";
import { loadingOf } from "../agents/loading/places.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { byText } from "../base/paths.ts";
import type { Artifact } from "../core/artifact.ts";
import { vaultPath } from "../kit/vault.ts";
import type { Item } from "../sources/item.ts";
import { Store } from "../sources/store.ts";
import { USER } from "../state/state.ts";
import { filesOwner, profileOwner } from "./installs.ts";
import { type LoadedSource, SourceLoader } from "./load_sources.ts";
import type { Machine } from "./machine.ts";
import { refuseClashes, refuseUnmetLinks } from "./name_checks.ts";
import { type AgentSources, type Install, ScopeInstalls } from "./scope_installs.ts";

/** What one scope's intent comes to. It is worked out anew by every run. */
export class ResolvedScope<W extends Machine = Machine> extends ScopeInstalls<W> {
  readonly context: InstallContext;
  readonly sources: SourceLoader;
  readonly agentInstalls: AgentInstall[];

  constructor(machine: W, scope: string, store = new Store(machine.context.kitbagHome)) {
    super(machine, scope);
    this.context = { ...machine.contextAt(scope), notices: [], sourceNotices: [] };
    this.sources = new SourceLoader(machine, this.intent, store, this.context);
    this.agentInstalls = [...this.agentSources].sort(([a], [b]) => byText(a, b)).flatMap(([slot, given]) =>
      this.orFreeze(slot, () => this.#install(slot, given)) ?? []
    );
  }

  #layout: RuleLayout | undefined;

  layout(): RuleLayout {
    return this.#layout ??= new RuleLayout(this.agentInstalls, this.context);
  }

  /** It may freeze more owners. */
  async artifacts(): Promise<Artifact[]> {
    const artifacts = [
      ...agentArtifacts(this.agentInstalls, this.layout(), this.context),
      ...this.active.flatMap((active) => this.#ownArtifacts(active)),
      ...this.scope === USER ? await this.#dotfiles() : [],
    ];
    // An unreadable profile lists no installers, so what it followed must be known by the profile's own name.
    const followed = (owner: string): string[] => {
      const install = this.installs.get(owner);
      return install && !this.intent.installs[owner] ? [profileOwner(install.profile)] : [];
    };
    return artifacts.map((artifact) => ({
      ...artifact,
      owners: [...new Set(artifact.owners?.flatMap((owner) => [owner, ...followed(owner)]))].sort(byText),
    }));
  }

  async #dotfiles(): Promise<Artifact[]> {
    const profiles = [...this.profiles.values()].filter(({ files }) => files);
    if (profiles.length === 0) return [];
    const { fileArtifacts } = await import("../../installers/files/mod.ts");
    const artifacts: Artifact[] = [];
    for (const profile of profiles) {
      const owner = filesOwner(profile.name);
      artifacts.push(
        ...await fileArtifacts(profile, owner, [...this.profiles.keys()], this.context).catch((error) =>
          this.freeze(owner, error) ?? []
        ),
      );
    }
    return artifacts;
  }

  #ownArtifacts({ installer, profile, folder, slot }: Install): Artifact[] {
    if (installer === "claude") {
      const hasStatusline = this.scope === USER &&
        this.active.some((each) => each.installer === "statusline" && each.folder === folder);
      return claudeArtifacts(profile, folder, slot, this.context)
        .filter((each) => !(hasStatusline && isStatuslineOption(each)))
        .map((each) => ({ ...each, yields: this.intent.leftInPlace[slot]?.includes(each.label ?? "") }));
    }
    if (this.scope !== USER) return [];
    if (installer === "statusline") return statuslineArtifacts(profile, folder, slot, this.context);
    if (installer !== "wezterm") return [];
    // One WezTerm shows every profile, so each adds its schemes, and the installing profile has the last word.
    const profiles = [...this.profiles.values(), profile];
    return weztermArtifacts(
      this.context,
      Object.assign({}, ...profiles.map(({ wezterm }) => wezterm?.schemes)),
      slot,
      folder,
    );
  }

  #vault({ profile }: AgentSources): AgentInstall["vault"] {
    if (!profile || this.scope !== USER) return undefined;
    const choices = this.intent.choices[profile.name];
    const chosen = choices?.vault ??
      (profile.vault && vaultPath(profile.vault, this.machine.context.home, profile.kit));
    const path = chosen ?? choices?.foundVault;
    return path ? { path, chosen: chosen !== undefined } : undefined;
  }

  #servers(slot: string, { agent, profile }: AgentSources, sources: readonly LoadedSource[]): WantedServer[] {
    const kept = this.intent.leftInPlace[slot];
    const servers = [
      ...Object.entries(profile?.mcp ?? {}).filter(([, { agents }]) => this.includes(agents, agent, profile?.path)).map(
        ([key, server]) => (
          {
            name: server.name ?? key,
            server,
            origin: profile?.path,
            owners: [slot],
            yields: kept?.includes(`server ${server.name ?? key}`) || undefined,
          }
        ),
      ),
      ...sources.flatMap(({ servers, id }) =>
        [...servers].map(([name, server]) => ({ name, server, origin: id, owners: [slot, sourceOwner(slot, id)] }))
      ),
    ];
    const twice = servers.find(({ name }, index) => servers.findIndex((each) => each.name === name) !== index);
    if (!twice) return servers;
    const origins = servers.filter(({ name }) => name === twice.name).map(({ origin }) => origin);
    throw new KitbagError(Exit.conflict, `the MCP server "${twice.name}" comes from both ${origins.join(" and ")}`, {
      remedy: "Keep one of them.",
    });
  }

  #install(slot: string, given: AgentSources): AgentInstall {
    const { agent, folder, profile, refs } = given;
    const kept = this.intent.leftInPlace[slot];
    const isOn = (name: string): boolean => !this.intent.disabled[name] && !profile?.disabled?.includes(name);
    const sources = refs.flatMap((ref) => this.orFreeze(sourceOwner(slot, ref.id), () => this.sources.load(ref)) ?? [])
      .map((loaded) => ({
        ...loaded,
        items: loaded.items.filter(({ kind, name, agents }) =>
          isOn(name) && !(loaded.ref.kit && kept?.includes(`${kind} ${name}`)) &&
          (agents?.some((id) => this.machine.agent(id) === agent) ?? true)
        ),
      }));
    const { subagents, commands } = loadingOf(given, this.context);
    const isSkipped = ({ kind }: Item): boolean =>
      (kind === "subagent" && !subagents) || (kind === "command" && !commands);
    refuseClashes(sources.map((source) => ({ ...source, items: source.items.filter((item) => !isSkipped(item)) })));
    // A link may well lead into the source that is out of reach.
    if (sources.length === refs.length) refuseUnmetLinks(sources);
    const hooks = [...new Set([...profile?.hooks ?? [], ...this.intent.hook ? ["session-start" as const] : []])];
    const stale = refs.filter(({ key }) => key && this.sources.store.record(this.machine.disk, key).error).map((
      { id },
    ) => id);
    const install = {
      agent,
      folder,
      owner: slot,
      sources,
      vault: this.#vault(given),
      servers: this.#servers(slot, given, sources),
      hooks,
      stale,
    };
    checkPromptBudget(install, this.context);
    return install;
  }
}
