import { canRunHook } from "../../agents/loading/hooks.ts";
import type { AgentHome } from "../../agents/loading/places.ts";
import { itemDigest } from "../../engine/load_sources.ts";
import type { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { sourceLabel } from "../../engine/source_refs.ts";
import type { Item } from "../../sources/item.ts";
import { isDisabled } from "../../state/state.ts";

export interface ListedInstall {
  installer: string;
  profile: string;
  kit: string;
  scope: string;
  folder?: string;
}

export interface ListedSource {
  source: string;
  scope: string;
  profile: string;
  /** Where it is written down. */
  recordedIn: "kit" | "machine" | "lock";
  /** Its commit or content hash; none when it is read live. */
  revision?: string;
  pin?: string;
  agents: string[];
  fetchedAt?: string;
  /** Why its last fetch failed. */
  stale?: string;
}

export interface ListedItem {
  kind: Item["kind"];
  name: string;
  source: string;
  scope: string;
  hash: string;
  renamedFrom?: string;
  disabled: boolean;
  agents: string[];
}

/** An agent that gets something in a scope. */
export interface ListedAgent extends AgentHome {
  scope: string;
  profile: string | undefined;
  /** It is to have the session-start hook, and can. */
  wantsHook: boolean;
}

export interface Listing {
  agentInstalls: ListedAgent[];
  installs: ListedInstall[];
  sources: ListedSource[];
  items: ListedItem[];
  /** Why something could not be read, and so is not listed. */
  problems: string[];
}

function sourcesOf(resolved: ResolvedScope): ListedSource[] {
  const { scope, intent, sources, machine } = resolved;
  return resolved.refs.map((ref) => {
    const { key, added, profile, entry: { pin } } = ref;
    const { fetchedAt, error: stale } = key ? sources.store.record(machine.disk, key) : {};
    const recordedIn = added?.shared ? "lock" : added ? "machine" : "kit";
    return {
      source: sourceLabel(ref),
      scope,
      profile,
      recordedIn,
      revision: key && intent.revisions[key],
      pin,
      agents: resolved.agentsOf(ref),
      fetchedAt,
      stale,
    };
  });
}

function itemsOf({ scope, agentInstalls, sources, intent }: ResolvedScope): ListedItem[] {
  const listed = sources.all().flatMap(({ ref, items }) =>
    items.map((item): [string, ListedItem] => {
      const { kind, name, origin, aliases: [original] } = item;
      const holders = agentInstalls.filter((install) =>
        install.sources.some((source) => source.items.some((each) => each.origin === origin && each.name === name))
      );
      const isOff = holders.length === 0 && isDisabled(intent, name, ref.disabled);
      return [origin + name, {
        kind,
        name,
        source: sourceLabel(ref),
        scope,
        hash: itemDigest(item).slice(0, 7),
        renamedFrom: original === name ? undefined : original,
        disabled: isOff,
        agents: [
          ...new Set(
            agentInstalls.filter((each) => holders.includes(each) || item.lies?.readBy.includes(each.agent.id)).map((
              { agent },
            ) => agent.id),
          ),
        ],
      }];
    })
  );
  return [...new Map(listed).values()];
}

function listedAgents({ agentSources, agentInstalls, scope, context }: ResolvedScope): ListedAgent[] {
  return [...agentSources].map(([slot, { agent, folder, profile, refs }]) => ({
    agent,
    folder,
    scope,
    profile: profile?.name ?? refs[0]?.profile,
    wantsHook: agentInstalls.some((install) =>
      install.owner === slot && install.hooks.includes("session-start") && canRunHook(install, context)
    ),
  }));
}

/** The scopes in `known` are not read again. */
export function listing(
  machine: Machine,
  scopes: readonly string[],
  known?: ReadonlyMap<string, ResolvedScope>,
): Listing {
  const resolvedScopes = scopes.map((scope) => known?.get(scope) ?? new ResolvedScope(machine, scope));
  return {
    installs: resolvedScopes.flatMap(({ records, installs, scope }) =>
      [...records].map(([slot, install]) => ({
        ...install,
        scope,
        folder: installs.find((each) => each.slot === slot)?.folder ?? install.folder,
      }))
    ),
    agentInstalls: resolvedScopes.flatMap(listedAgents),
    sources: resolvedScopes.flatMap(sourcesOf),
    items: resolvedScopes.flatMap(itemsOf),
    problems: [...new Set(resolvedScopes.flatMap(({ frozen }) => [...frozen.values()].map((error) => error.located)))],
  };
}
