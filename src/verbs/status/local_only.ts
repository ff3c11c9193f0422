import { leavesOf, mergedSettings, settingsLayers } from "../../../installers/native/settings.ts";
import type { Setting } from "../../agents/agent.ts";
import { hasProfiles } from "../../agents/claude/profiles.ts";
import { serversAt } from "../../agents/loading/servers.ts";
import { findSkills, isOurSkill } from "../../agents/loading/skill_search.ts";
import { AgentView } from "../../agents/loading/view.ts";
import { OWN_SERVER } from "../../agents/mcp_shapes.ts";
import { orElse } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { basename } from "../../base/path.ts";
import { replaceTokens } from "../../base/secret_scan.ts";
import type { Machine } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { USER } from "../../state/state.ts";
import type { Listing } from "../shared/listing.ts";

/** Something that a new machine would not get from the kit. */
export interface LocalThing {
  kind:
    | "source"
    | "installer"
    | "skill"
    | "disabled"
    | "skipped"
    | "renamed"
    | "vault"
    | "variable"
    | "original"
    | "server"
    | "permission"
    | "ignored";
  name: string;
}

function things(kind: LocalThing["kind"], names: Iterable<string>): LocalThing[] {
  return [...new Set(names)].map((name) => ({ kind, name }));
}

/** Skills in the installed agents' folders that no source gave them. */
function handMadeSkills({ machine, agentSources }: ScopeInstalls, { items }: Listing): string[] {
  const isListed = (folder: string): boolean =>
    items.some(({ kind, name }) => kind === "skill" && name === basename(folder));
  return [...agentSources.values()].flatMap((agentHome) => {
    const view = new AgentView(agentHome, machine.contextAt(USER));
    return findSkills(view).filter(({ folder, depth }) =>
      depth <= (view.quirks.skillDepth ?? 1) && !isListed(folder) && !isOurSkill(view, folder)
    );
  }).map(({ folder }) => folder);
}

/** MCP servers in the installed agents' files that nothing declares. */
function ownServers(scopeInstalls: ScopeInstalls): string[] {
  const { machine, agentSources } = scopeInstalls;
  return [...agentSources].filter(([, { agent }]) => agent.user.mcp).flatMap(([slot, sources]) => {
    const view = new AgentView(sources, machine.contextAt(USER), "strict");
    const present = scopeInstalls.orFreeze(slot, () => serversAt(view, "user").entries) ?? [];
    const declared = [
      OWN_SERVER,
      ...Object.entries(sources.profile?.mcp ?? {}).map(([key, { name }]) => name ?? key),
      ...sources.refs.flatMap(({ entry }) => entry.mcp ?? []),
    ];
    return present.map(([name]) => name).filter((name) => !declared.includes(name));
  });
}

/** Claude's permission rules that its profile does not have. */
function ownPermissions(scopeInstalls: ScopeInstalls): string[] {
  const { machine, agentSources } = scopeInstalls;
  const place: Setting = { file: "{home}/settings.json", format: "json", key: ["permissions"] };
  return [...agentSources].filter(([, { agent }]) => hasProfiles(agent.id)).flatMap(([slot, sources]) => {
    const view = new AgentView(sources, machine.contextAt(USER), "strict");
    const present = scopeInstalls.orFreeze(slot, () => view.setting(place, "user").value);
    const { profile, folder } = sources;
    const kept = profile &&
      orElse(() => mergedSettings(settingsLayers({ profile, folder }, sources.agent.id, view.context)));
    const declared = leavesOf(kept?.permissions ?? {}, "json");
    return leavesOf(present ?? {}, "json").filter((leaf) => !declared.some((each) => sameJson(each, leaf)))
      .map(({ key, value }) => `${key.join(".")} ${replaceTokens(String(value), "", () => "***")}`);
  });
}

function ofScope(machine: Machine, scope: string, listed: Listing): LocalThing[] {
  const scopeInstalls = new ScopeInstalls(machine, scope);
  const { intent, installs } = scopeInstalls;
  const choices = Object.values(intent.choices);
  // A profile's `files` come with any of its installers, listed or not.
  const unlisted = installs.filter(({ installer, profile }) =>
    installer !== "files" && profile.installers &&
    !profile.installers.some((id) => (machine.agent(id)?.id ?? id) === installer)
  );
  const added = listed.sources.filter((source) => source.scope === scope && source.recordedIn === "machine");
  return [
    ...things("source", added.map(({ source }) => source)),
    ...things("installer", unlisted.map(({ slot }) => slot)),
    ...things("skill", scope === USER ? handMadeSkills(scopeInstalls, listed) : []),
    ...things("server", scope === USER ? ownServers(scopeInstalls) : []),
    ...things("permission", scope === USER ? ownPermissions(scopeInstalls) : []),
    ...things("disabled", Object.keys(intent.disabled)),
    ...things("skipped", choices.flatMap(({ skip = [] }) => skip)),
    ...things("renamed", choices.flatMap(({ rename = {} }) => Object.entries(rename).map((pair) => pair.join("=")))),
    ...things("vault", choices.flatMap(({ vault }) => vault ?? [])),
    // Only the name: a variable is where a secret for a template goes.
    ...things("variable", scope === USER ? Object.keys(machine.config.vars ?? {}) : []),
    ...things("original", Object.values(intent.leftInPlace).flat()),
  ];
}

export function localOnly(machine: Machine, scopes: readonly string[], listed: Listing): LocalThing[] {
  return scopes.flatMap((scope) => ofScope(machine, scope, listed));
}
