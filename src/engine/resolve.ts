import {
  type AgentInstall,
  declaredAt,
  factsOf,
  type InstallContext,
  placeholdersOf,
  type WantedServer,
} from "../../installers/installer.ts";
import { profileOwner, sourceOwner } from "../../installers/owners.ts";
import type { Agent } from "../agents/agent.ts";
import { loadingOf, skillFolders } from "../agents/loading/places.ts";
import { serverName } from "../agents/mcp_shapes.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { byText } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import type { Artifact } from "../core/artifact.ts";
import { pathsOf } from "../core/origin.ts";
import { usersPart } from "../formats/block.ts";
import type { McpServer } from "../kit/mcp.ts";
import { USER } from "../kit/names.ts";
import { filledJson } from "../kit/placeholders.ts";
import type { Profile } from "../kit/profile.ts";
import { vaultPath } from "../kit/vault.ts";
import type { Item } from "../sources/item.ts";
import { isDefinition, KINDS } from "../sources/kinds.ts";
import { Store } from "../sources/store.ts";
import { holds } from "../sources/when.ts";
import { isDisabled } from "../state/state.ts";
import { type LoadedSource, SourceLoader } from "./load_sources.ts";
import type { Machine } from "./machine.ts";
import { withNamesChecked } from "./name_checks.ts";
import { filledItem } from "./placeholders.ts";
import { type AgentSources, ScopeInstalls } from "./scope_installs.ts";
import defer * as generated from "./team/generated.ts";

/** A scope with its sources read, ready for the installers. It is worked out anew by every run. */
export class ResolvedScope<W extends Machine = Machine> extends ScopeInstalls<W> {
  readonly context: InstallContext;
  readonly sources: SourceLoader;
  readonly agentInstalls: AgentInstall[] = [];

  constructor(machine: W, scope: string, store = new Store(machine.context.kitbagHome)) {
    super(machine, scope);
    const { intent, installs, profiles, agentInstalls } = this;
    this.context = {
      ...machine.contextAt(scope),
      ...{ scope, intent, installs, profiles, agentInstalls, installers: machine.installers },
      notices: [...this.skipped].map((name) => ({
        level: "info",
        message: `skipped the profile "${name}": its \`when\` does not hold here`,
      })),
      sourceNotices: [],
      powers: [],
      freeze: (owner, error) => this.freeze(owner, error),
    };
    this.sources = new SourceLoader(machine, intent, store, this.context);
    for (const [slot, given] of [...this.agentSources].sort(([a], [b]) => byText(a, b))) {
      this.orFreeze(slot, () => agentInstalls.push(this.#agentInstall(slot, given)));
    }
  }

  /** Asks every installer. That may freeze more owners. */
  async artifacts(): Promise<Artifact[]> {
    const made: Artifact[][] = [];
    for (const installer of this.machine.installers) {
      made.push(await installer.artifacts?.(this.installsOf(installer), this.context) ?? []);
    }
    // A profile that cannot be read has no list of installers, so what came through that list is owned by the profile too.
    const followed = (owner: string): string[] => {
      const install = this.records.get(owner);
      return install && !this.intent.installs[owner] ? [profileOwner(install.profile)] : [];
    };
    const all = made.flat().map((artifact) => ({
      ...artifact,
      owners: [...new Set(artifact.owners?.flatMap((owner) => [owner, ...followed(owner)]))].sort(byText),
    }));
    return this.context.isTeams ? generated.withMarksOfOutput(all, this.refs, this.context) : all;
  }

  #vault({ profile }: AgentSources): AgentInstall["vault"] {
    if (!profile || this.scope !== USER) return undefined;
    const choices = this.intent.choices[profile.name];
    const chosen = choices?.vault ??
      (profile.vault && vaultPath(profile.vault, this.machine.context.home, profile.kit));
    const path = chosen ?? choices?.foundVault;
    return path ? { path, chosen: chosen !== undefined } : undefined;
  }

  #withOwnProgram(name: string, server: McpServer): McpServer {
    const command = this.intent.programs?.[name];
    return command !== undefined && basename(command) === basename(server.command ?? "")
      ? { ...server, command }
      : server;
  }

  #declaredServers(slot: string, agent: Agent, folder: string, profile: Profile): WantedServer[] {
    const facts = factsOf(profile, this.context);
    const values = placeholdersOf(profile, folder, this.context);
    return Object.entries(profile.mcp ?? {})
      .filter(([, { agents, when }]) => this.includes(agents, agent, profile.path) && holds(when, facts))
      .map(([key, server]) => ({
        name: server.name ?? key,
        server: this.#withOwnProgram(server.name ?? key, filledJson(server, values, profile.path)),
        origin: { via: "server", path: profile.path ?? "", declared: declaredAt(profile, "mcp", key), agent: agent.id },
        owners: [slot],
      }));
  }

  /** Whether the original of an item is still where an earlier import left it. The agent then has that already. */
  #hasOriginal(slot: string, { kind, name }: Item): boolean {
    const { disk } = this.machine;
    const isThere = (path: string): boolean =>
      disk.typeOf(path) === "file"
        ? usersPart(decodeLossily(disk.bytes(path))).trim() !== ""
        : disk.typeOf(path) !== undefined;
    return this.intent.originals?.[slot]?.[`${kind} ${name}`]?.paths?.some(isThere) ?? false;
  }

  #servers(slot: string, { agent, folder, profile }: AgentSources, sources: readonly LoadedSource[]): WantedServer[] {
    const servers = [
      ...profile ? this.#declaredServers(slot, agent, folder, profile) : [],
      ...sources.flatMap(({ servers, id }) =>
        [...servers].filter(([, { server }]) => server.agents?.includes(agent.id) ?? true).map((
          [name, { path = id, ...chosen }],
        ): WantedServer => ({
          name,
          ...chosen,
          origin: { via: "derived", path },
          owners: [slot, sourceOwner(slot, id)],
        }))
      ),
    ].map((wanted) => {
      const name = serverName(wanted.name, agent);
      return name === wanted.name ? wanted : { ...wanted, name, declaredAs: wanted.name };
    });
    const twice = servers.find(({ name }, index) => servers.findIndex((each) => each.name === name) !== index);
    if (!twice) return servers;
    const origins = servers.filter(({ name }) => name === twice.name).flatMap(({ origin }) => pathsOf(origin));
    throw new KitbagError(Exit.conflict, `the MCP server "${twice.name}" comes from both ${origins.join(" and ")}`, {
      remedy: "Keep one of them.",
    });
  }

  #agentInstall(slot: string, given: AgentSources): AgentInstall {
    const { agent, folder, profile, refs } = given;
    // Content is placed for all agents together, so a folder that cannot be followed must fail here, for this one.
    for (const place of [folder, ...skillFolders(given, this.context)]) this.machine.disk.real(place);
    const values = placeholdersOf(profile, folder, this.context);
    const facts = factsOf(profile, this.context);
    const isOn = (name: string): boolean => !isDisabled(this.intent, name, profile?.disabled);
    const read = refs.flatMap((ref) => this.orFreeze(sourceOwner(slot, ref.id), () => this.sources.load(ref)) ?? [])
      .map((loaded) => ({
        ...loaded,
        hooks: loaded.plugins ? [] : loaded.hooks,
        plugins: loaded.plugins?.filter(({ name }) => isOn(name)),
        items: loaded.items.filter((item) =>
          !loaded.plugins && isOn(item.name) && holds(item.when, facts) &&
          !(loaded.ref.kit && this.#hasOriginal(slot, item)) &&
          (item.agents?.some((id) => this.machine.agent(id) === agent) ?? true)
        ).map((item) => loaded.ref.kit ? filledItem(item, values) : item),
      }));
    const sources = withNamesChecked(read, {
      isPlaced: ({ kind }) => !isDefinition(kind) || loadingOf(given, this.context)[KINDS[kind].place] !== undefined,
      hasAll: read.length === refs.length,
      onSkipped: (source, notice) => this.context.sourceNotices.push({ source, notice }),
    });
    const stale = refs.filter(({ key }) => key && this.sources.store.record(this.machine.disk, key).error)
      .map(({ id }) => id);
    const install: AgentInstall = {
      agent,
      folder,
      profile,
      owner: slot,
      sources,
      vault: this.#vault(given),
      servers: this.#servers(slot, given, sources),
      hooks: [],
      stale,
    };
    for (const installer of this.machine.installers) installer.prepare?.(install, this.context);
    return install;
  }
}
