import { settingsFile } from "../../agents/loading/places.ts";
import { serversAt } from "../../agents/loading/servers.ts";
import { type Declaration, declarationOf, membersOf, OWN_SERVER } from "../../agents/mcp_shapes.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { replaceTokens } from "../../base/secret_scan.ts";
import { flagBefore } from "../../base/secrets.ts";
import { mcpServerSchema } from "../../kit/mcp.ts";
import type { ImportedHome, ImportScan } from "./scan.ts";

export interface FoundServer extends Declaration {
  name: string;
  agentHome: ImportedHome;
  path: string;
  /** The entry as the agent's file has it. */
  entry: Json;
  /** The variables that stand in for its tokens. */
  variables: string[];
  /** The variables that the user's own entry refers to. */
  references: string[];
}

export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(/\$\{(\w+)/g)].map(([, name = ""]) => name))];
}

/** Puts a `${VAR}` in place of every token, and gives the variables. No variable stands for two tokens. */
function withoutTokens(
  server: string,
  declared: JsonObject,
  { tokens, gate: { notSecret } }: ImportScan,
): Pick<FoundServer, "declared" | "variables"> {
  const variables = new Set<string>();
  const spelled = (words: string): string => words.toUpperCase().replace(/\W+/g, "_").replace(/^(?=\d)/, "_");
  const refer = (token: string, wanted: string): string => {
    let name = spelled(wanted);
    while ((tokens.get(name) ?? token) !== token) {
      name = name.startsWith(spelled(server) + "_") ? `${name}_2` : spelled(`${server}_${name}`);
    }
    tokens.set(name, token);
    variables.add(name);
    return `\${${name}}`;
  };
  const clean = (value: Json, name: string, variable: string): Json =>
    typeof value === "string" && !notSecret(value)
      ? replaceTokens(value, name, (token) => refer(token, variable))
      : value;
  // Whoever sets a variable of an entry's own name expects to give all of its value.
  const cleanWhole = (value: Json, name: string): Json =>
    replaceTokens(String(value), name, () => "") === String(value) || notSecret(String(value))
      ? value
      : refer(String(value), name);
  const cleanMap = (map: Json | undefined, cleaner: (value: Json, name: string) => Json): Json | undefined =>
    membersOf(map).length > 0
      ? Object.fromEntries(membersOf(map).map(([name, value]) => [name, cleaner(value, name)]))
      : undefined;
  const { args, env, headers, url } = declared;
  const usual = `${server}_TOKEN`;
  const cleaned = {
    ...declared,
    args: Array.isArray(args) && args.length > 0
      ? args.map((arg, index) => clean(arg, flagBefore(args, index), usual))
      : undefined,
    env: cleanMap(env, cleanWhole),
    url: url && clean(url, "", usual),
    headers: cleanMap(
      headers,
      (value, name) => clean(value, name, /^authorization$/i.test(name) ? usual : `${server}_${name}`),
    ),
  };
  return { declared: JSON.parse(JSON.stringify(cleaned)), variables: [...variables] };
}

/** Of the servers that are not as kitbag wrote them, those that a kit can declare; and the names of all servers. */
export function findServers(
  scan: ImportScan,
  agentHome: ImportedHome,
  isAsWritten: (name: string, entry: Json) => boolean,
): { found: FoundServer[]; names: string[] } {
  const [view, place] = [scan.viewOf(agentHome), agentHome.agent.user.mcp];
  if (!place || scan.isOurs(settingsFile(place, agentHome, view.context))) return { found: [], names: [] };
  const { path, entries } = serversAt(view, "user");
  const data = view.settings(path, place.format);
  const ofProjects = membersOf(data?.projects).flatMap(([, project]) =>
    membersOf(valueAt(project, place.key)).map(([name]) => name)
  );
  if (ofProjects.length > 0) {
    scan.skip(
      path,
      `the MCP servers of single projects (${[...new Set(ofProjects)].join(", ")}), which stay as they are`,
    );
  }
  const own = entries.filter(([name, entry]) => name !== OWN_SERVER && !isAsWritten(name, entry));
  const found = own.flatMap(([name, entry]): FoundServer[] => {
    const { declared, extra } = declarationOf(isObject(entry) ? entry : {}, place);
    const references = variablesIn(JSON.stringify(declared));
    const found = { name, agentHome, path, entry, extra, references, ...withoutTokens(name, declared, scan) };
    if (!mcpServerSchema.safeParse(found.declared).success) {
      return scan.skip(path, `the MCP server ${name}, which is neither stdio nor HTTP`);
    }
    // What is left once each token has become a variable. An argument is judged with the flag before it.
    const value = { ...found.declared, ...extra };
    return scan.gate.admits(scan.gate.doubtsAboutSetting(path, { key: [...place.key, name], value })) ? [found] : [];
  });
  return { found, names: entries.map(([name]) => name) };
}

/** The manifest's `mcp` with the found servers added. One that several agents have is declared once. */
export function withServers(present: Json | undefined, found: readonly FoundServer[], agentCount: number): JsonObject {
  const mcp: JsonObject = isObject(present) ? { ...present } : {};
  for (const group of Map.groupBy(found, ({ name, declared }) => JSON.stringify([name, declared])).values()) {
    const [first] = group;
    if (!first) continue;
    const agents = group.map(({ agentHome }) => agentHome.agent.id);
    const extras = group.filter(({ extra }) => membersOf(extra).length > 0).map((
      { agentHome, extra },
    ) => [agentHome.agent.id, extra]);
    const key = first.name in mcp ? `${first.name}-${agents.join("-")}` : first.name;
    mcp[key] = {
      ...key !== first.name && { name: first.name },
      ...first.declared,
      ...agents.length < Math.max(agentCount, 2) && { agents },
      ...extras.length > 0 && { extra: Object.fromEntries(extras) },
    };
  }
  return mcp;
}
