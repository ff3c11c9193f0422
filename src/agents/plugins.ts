// What an agent's own plugin system has on this machine.
import { isObject, type Json, type JsonObject, valueAt } from "../base/json.ts";
import { absolutePath } from "../base/paths.ts";
import type { Agent } from "./agent.ts";
import type { AgentView } from "./loading/view.ts";
import { membersOf } from "./mcp_shapes.ts";

/** The marketplace that holds the plugins which kitbag installs. */
export const OWN_MARKET = "kitbag";
/** The kind of a setting that switches a plugin off, since kitbag installs the same one. */
export const SUPERSEDED = "superseded plugin";

/** Where a marketplace is: a repository, or a folder of this machine. */
export interface Marketplace {
  from: string;
  pin?: string;
}

export interface EnabledPlugin {
  /** `NAME@MARKETPLACE`. */
  id: string;
  name: string;
  market: string;
  /** The settings that switch it on. */
  path: string;
  /** Its files, if the agent has them. */
  folder?: string;
  commit?: string;
  /** Its entry in the marketplace, if the agent has that. */
  listing?: JsonObject;
}

/** Returns the key of the setting that switches a plugin on. */
export function switchKey({ plugins }: Agent, id: string): string[] | undefined {
  return plugins?.switch?.map((name) => name.replace("ID", () => id));
}

function textIn(value: Json | undefined, ...names: string[]): string | undefined {
  return names.map((name) => valueAt(value, [name])).find((each) => typeof each === "string");
}

function record(view: AgentView, name: string): JsonObject | undefined {
  return view.settings(`${view.folder}/plugins/${name}.json`, "json");
}

/** By name, the marketplaces that the agent's settings and records know. */
export function marketplacesOf(view: AgentView): Map<string, Marketplace> {
  const tables = view.layers().toReversed().flatMap(({ data }) => [data?.extraKnownMarketplaces, data?.marketplaces]);
  return new Map(
    [record(view, "known_marketplaces"), ...tables].flatMap(membersOf).flatMap(([name, known]) => {
      // Claude nests what Codex writes flat.
      const source = isObject(valueAt(known, ["source"])) ? valueAt(known, ["source"]) : known;
      const from = source === known ? textIn(source, "source") : textIn(source, "repo", "url", "path");
      const { home } = view.context;
      return from
        ? [[name, { from: from.startsWith("~") ? absolutePath(from, home, home) : from, pin: textIn(source, "ref") }]]
        : [];
    }),
  );
}

function installed(
  view: AgentView,
  name: string,
  market: string,
): Pick<EnabledPlugin, "folder" | "commit" | "listing"> {
  if (view.agent.plugins?.form === "cache") {
    const cache = `${view.folder}/plugins/cache/${market}/${name}`;
    const version = view.list(cache).at(-1);
    return {
      folder: version && `${cache}/${version}`,
      commit: textIn(view.option(["marketplaces", market]).value, "last_revision"),
    };
  }
  const { from = "" } = marketplacesOf(view).get(market) ?? {};
  const isFolder = from.startsWith("/") && view.typeOf(`${from}/.claude-plugin`) !== undefined;
  const root = isFolder ? from : `${view.folder}/plugins/marketplaces/${market}`;
  const listing = [view.settings(`${root}/.claude-plugin/marketplace.json`, "jsonc")?.plugins].flat().filter(isObject)
    .find((each) => each.name === name);
  const [copy] = [valueAt(record(view, "installed_plugins"), ["plugins", `${name}@${market}`])].flat();
  const inPlace = isFolder && typeof listing?.source === "string"
    ? absolutePath(listing.source, root, root)
    : undefined;
  const folder = [inPlace, textIn(copy, "installPath")].find((path) => path && view.typeOf(path));
  return { folder, commit: textIn(copy, "gitCommitSha"), listing };
}

/** Returns the plugins that the agent's settings switch on, less those that are part of the agent. */
export function enabledPlugins(view: AgentView): EnabledPlugin[] {
  const [table] = view.agent.plugins?.switch ?? [];
  const ids = new Set(table ? view.layers().flatMap(({ data }) => Object.keys(data?.[table] ?? {})) : []);
  return [...ids].flatMap((id) => {
    const [, name, market] = /^(.+)@(.+)$/.exec(id) ?? [];
    const { path, value } = view.option(switchKey(view.agent, id) ?? []);
    const isBuiltIn = /^(?:builtin|skills-dir|inline|openai-(?:bundled|primary-runtime))$/.test(market ?? "");
    return name && market && value && !isBuiltIn ? { id, name, market, path, ...installed(view, name, market) } : [];
  });
}
