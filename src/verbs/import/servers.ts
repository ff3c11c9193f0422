import { settingsFile } from "../../agents/loading/places.ts";
import { inFile } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson } from "../../base/json.ts";
import { holdsToken, replaceTokens } from "../../base/secret_scan.ts";
import { flagBefore, maskJson } from "../../base/secrets.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { parseTomlText } from "../../formats/toml/mod.ts";
import { mcpServerSchema } from "../../kit/mcp.ts";
import { USER } from "../../state/state.ts";
import type { ImportScan, Setup } from "./scan.ts";

export interface FoundServer {
  name: string;
  /** As a manifest declares it. */
  declared: JsonObject;
  /** The agent's own further keys. */
  extra: JsonObject;
  setup: Setup;
  path: string;
  /** The variables that stand in for its tokens. */
  variables: string[];
  /** The variables that the user's own entry refers to. */
  references: string[];
}

function members(value: Json | undefined): [string, Json][] {
  return Object.entries(isObject(value) ? value : {});
}

export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(/\$\{(\w+)/g)].map(([, name = ""]) => name))];
}

function declaredOf(entry: JsonObject, isCodex: boolean): Pick<FoundServer, "declared" | "extra"> {
  if (!isCodex) {
    const { type, command, args, env, url, headers, ...extra } = entry;
    return {
      declared: JSON.parse(
        JSON.stringify({ type: type === "sse" ? type : undefined, command, args, env, url, headers }),
      ),
      extra,
    };
  }
  const {
    command,
    args,
    env,
    env_vars: passed,
    url,
    bearer_token_env_var: bearer,
    http_headers: fixed,
    env_http_headers: filled,
    ...extra
  } = entry;
  const declared = {
    command,
    args,
    env: Object.fromEntries([
      ...members(env),
      ...(Array.isArray(passed) ? passed : []).map((name) => [name, `\${${name}}`]),
    ]),
    url,
    headers: Object.fromEntries([
      ...members(fixed),
      ...members(filled).map(([name, variable]) => [name, `\${${variable}}`]),
      ...bearer ? [["Authorization", `Bearer \${${bearer}}`]] : [],
    ]),
  };
  return { declared: JSON.parse(JSON.stringify(declared)), extra };
}

/** Puts a `${VAR}` in place of every token, and gives the variables. No variable stands for two tokens. */
function withoutTokens(
  server: string,
  declared: JsonObject,
  tokens: ImportScan["tokens"],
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
    typeof value === "string" ? replaceTokens(value, name, (token) => refer(token, variable)) : value;
  // Whoever sets a variable of an entry's own name expects to give all of its value.
  const cleanWhole = (value: Json, name: string): Json =>
    replaceTokens(String(value), name, () => "") === String(value) ? value : refer(String(value), name);
  const { args, env, headers, url } = declared;
  const cleaned = {
    ...declared,
    args: Array.isArray(args) && args.length > 0
      ? args.map((arg, index) => clean(arg, flagBefore(args, index), `${server}_TOKEN`))
      : undefined,
    env: members(env).length > 0
      ? Object.fromEntries(members(env).map(([name, value]) => [name, cleanWhole(value, name)]))
      : undefined,
    url: url && clean(url, "", `${server}_TOKEN`),
    headers: members(headers).length > 0
      ? Object.fromEntries(
        members(headers).map((
          [name, value],
        ) => [name, clean(value, name, `${server}_${/^authorization$/i.test(name) ? "TOKEN" : name}`)]),
      )
      : undefined,
  };
  return { declared: JSON.parse(JSON.stringify(cleaned)), variables: [...variables] };
}

/** The user's own servers that a kit can declare, and the names of all their own. */
export function findServers(scan: ImportScan, setup: Setup): { found: FoundServer[]; names: string[] } {
  const { disk } = scan.machine;
  const agent = scan.machine.agent(setup.installer);
  const place = agent?.user.mcp;
  if (!agent || !place) return { found: [], names: [] };
  const path = settingsFile(place, { agent, folder: setup.folder }, scan.machine.contextAt(USER));
  const text = scan.isOurs(path) ? "" : disk.text(path) ?? "";
  const data = inFile(path, () => place.format === "toml" ? parseTomlText(text) : parseJsonText(text, "json"));
  if (place.format === "toml" && members(data).some(([key]) => key !== place.key[0])) {
    scan.skip(path, "all but its MCP servers, which stays as it is");
  }
  const ofProjects = members(isObject(data) ? data.projects : undefined).flatMap(([, project]) =>
    members(isObject(project) ? project.mcpServers : undefined).map(([name]) => name)
  );
  if (ofProjects.length > 0) {
    scan.skip(
      path,
      `the MCP servers of single projects (${[...new Set(ofProjects)].join(", ")}), which stay as they are`,
    );
  }
  const own = members(isObject(data) ? data[place.key[0] ?? ""] : undefined)
    .filter(([name]) => !scan.isOurEntry(path, [...place.key, name]));
  const found = own.flatMap(([name, entry]): FoundServer[] => {
    const { declared, extra } = declaredOf(isObject(entry) ? entry : {}, place.shape === "codex");
    const references = variablesIn(JSON.stringify(declared));
    const found = { name, setup, path, extra, references, ...withoutTokens(name, declared, scan.tokens) };
    if (!mcpServerSchema.safeParse(found.declared).success) {
      return scan.skip(path, `the MCP server ${name}, which is neither stdio nor HTTP`);
    }
    const isClean = !holdsToken(extra) && !holdsToken(found.declared.command ?? "") &&
      sameJson(maskJson(found.declared), found.declared);
    return isClean ? [found] : scan.skip(path, `the MCP server ${name}, whose credential no variable can stand in for`);
  });
  return { found, names: own.map(([name]) => name) };
}

/** The manifest's `mcp` with the found servers added. One that both agents have is declared once. */
export function withServers(present: Json | undefined, found: readonly FoundServer[]): JsonObject {
  const mcp: JsonObject = isObject(present) ? { ...present } : {};
  for (const group of Map.groupBy(found, ({ name, declared }) => JSON.stringify([name, declared])).values()) {
    const [first] = group;
    if (!first) continue;
    const agents = group.map(({ setup }) => setup.installer);
    const extras = group.filter(({ extra }) => members(extra).length > 0).map((
      { setup, extra },
    ) => [setup.installer, extra]);
    const key = first.name in mcp ? `${first.name}-${agents.join("-")}` : first.name;
    mcp[key] = {
      ...key !== first.name && { name: first.name },
      ...first.declared,
      ...agents.length === 1 && { agents },
      ...extras.length > 0 && { extra: Object.fromEntries(extras) },
    };
  }
  return mcp;
}
