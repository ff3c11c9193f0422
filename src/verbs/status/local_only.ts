import { leavesOf } from "../../../installers/claude.ts";
import type { Setting } from "../../agents/agent.ts";
import { placePath, readSetting } from "../../agents/loading/places.ts";
import { isObject, sameJson } from "../../base/json.ts";
import { FOLDER_MARKER } from "../../base/paths.ts";
import { replaceTokens } from "../../base/secret_scan.ts";
import type { Machine } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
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
  const { disk } = machine;
  const folders = [...agentSources.values()].flatMap((given) =>
    given.agent.user.skills.map((folder) => placePath(folder, given, machine.contextAt(USER)))
  );
  const paths = folders.flatMap((folder) =>
    disk.list(folder).filter((name) => !items.some((item) => item.kind === "skill" && item.name === name))
      .map((name) => `${folder}/${name}`)
  );
  return paths.filter((path) => disk.typeOf(`${path}/${SKILL_FILE}`) && !disk.typeOf(`${path}/${FOLDER_MARKER}`));
}

/** MCP servers in the installed agents' files that nothing declares. */
function ownServers(scopeInstalls: ScopeInstalls): string[] {
  const { machine, agentSources } = scopeInstalls;
  return [...agentSources].flatMap(([slot, given]) => {
    const place = given.agent.user.mcp;
    const present = place &&
      scopeInstalls.orFreeze(slot, () => readSetting(place, given, machine.contextAt(USER)));
    const declared = [
      ...Object.entries(given.profile?.mcp ?? {}).map(([key, { name }]) => name ?? key),
      ...given.refs.flatMap(({ entry }) => entry.mcp ?? []),
    ];
    return Object.keys(isObject(present) ? present : {}).filter((name) => !declared.includes(name));
  });
}

/** Claude's permission rules that its profile does not have. */
function ownPermissions(scopeInstalls: ScopeInstalls): string[] {
  const { machine, agentSources } = scopeInstalls;
  const place: Setting = { file: "{home}/settings.json", format: "json", key: ["permissions"] };
  return [...agentSources].filter(([, { agent }]) => agent.id === "claude").flatMap(([slot, given]) => {
    const present = scopeInstalls.orFreeze(slot, () => readSetting(place, given, machine.contextAt(USER)));
    const declared = leavesOf(given.profile?.claude?.settings?.permissions ?? {});
    return leavesOf(present ?? {}).filter((leaf) => !declared.some((each) => sameJson(each, leaf)))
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
