import { hash } from "../base/hash.ts";
import { isObject, type Json, type JsonObject, mapText } from "../base/json.ts";
import type { McpServer } from "../kit/mcp.ts";
import type { Agent, McpPlace } from "./agent.ts";

const VARIABLE = /\$\{(\w+)(:-[^}]*)?\}/g;
const WHOLE_VARIABLE = /^\$\{(\w+)\}$/;

/** A server in one agent's words, and what of it could not be said. */
export interface Translation {
  entry: JsonObject;
  unsaid: string[];
}

/** An agent's entry as a manifest would declare it, and the agent's own further keys. */
export interface Declaration {
  declared: JsonObject;
  extra: JsonObject;
}

export function membersOf(value: Json | undefined): [string, Json][] {
  return Object.entries(isObject(value) ? value : {});
}

function compact(entry: Record<string, Json | undefined>): JsonObject {
  const isEmpty = (value: Json): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return Object.fromEntries(
    Object.entries(entry).flatMap(([key, value]) => value === undefined || isEmpty(value) ? [] : [[key, value]]),
  );
}

function hasVariable(text: string): boolean {
  return text.search(VARIABLE) >= 0;
}

/** Codex expands nothing. It passes variables on by name, and can fill a header from one. */
function forCodex({ command, args = [], env = {}, url, headers = {}, type }: McpServer): Translation {
  const unsaid = [command ?? "", url ?? "", ...args].flatMap((text) => text.match(VARIABLE) ?? []);
  const literal = (map: Record<string, string>): JsonObject =>
    Object.fromEntries(Object.entries(map).filter(([, value]) => !hasVariable(value)));
  const passed = new Set<string>();
  for (const [name, value] of Object.entries(env)) {
    for (const [, variable = ""] of value.matchAll(VARIABLE)) passed.add(variable);
    if (!hasVariable(value) || value === `\${${name}}`) continue;
    passed.add(name);
    unsaid.push(`${name}=${value} (set ${name} itself in your environment)`);
  }
  const filled: Record<string, string> = {};
  let bearer: string | undefined;
  for (const [name, value] of Object.entries(headers).filter(([, each]) => hasVariable(each))) {
    const [token, whole] = [/^Bearer \$\{(\w+)\}$/.exec(value)?.[1], WHOLE_VARIABLE.exec(value)?.[1]];
    if (token && name.toLowerCase() === "authorization") bearer = token;
    else if (whole) filled[name] = whole;
    else unsaid.push(`the header ${name}: ${value}`);
  }
  if (type === "sse") unsaid.push("type: sse");
  const entry = {
    command,
    args,
    env: literal(env),
    env_vars: [...passed],
    url,
    bearer_token_env_var: bearer,
    http_headers: literal(headers),
    env_http_headers: filled,
  };
  return { entry: compact(entry), unsaid };
}

function fromCodex(entry: JsonObject): Declaration {
  const { command, args, env, env_vars, url, bearer_token_env_var: bearer, http_headers, env_http_headers, ...extra } =
    entry;
  const passed = (Array.isArray(env_vars) ? env_vars : []).map((name) => [name, `\${${name}}`]);
  const headers = Object.fromEntries([
    ...membersOf(http_headers),
    ...membersOf(env_http_headers).map(([name, variable]) => [name, `\${${variable}}`]),
    ...bearer ? [["Authorization", `Bearer \${${bearer}}`]] : [],
  ]);
  return {
    declared: compact({ command, args, env: Object.fromEntries([...membersOf(env), ...passed]), url, headers }),
    extra,
  };
}

/** `${NAME}` becomes the agent's own reference to that variable, and never its value. */
export function translate(server: McpServer, { shape, variable, defaults, http }: McpPlace): Translation {
  if (shape === "codex") return forCodex(server);
  const unsaid: string[] = [];
  const say = (text: string): string =>
    text.replace(VARIABLE, (whole, name: string, fallback: string | undefined) => {
      if (variable === undefined || (fallback && !defaults)) unsaid.push(whole);
      return variable === undefined || defaults ? whole : variable.replace("NAME", name);
    });
  const sayAll = (map: Record<string, string> = {}): JsonObject =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [key, say(value)]));
  if (server.url !== undefined) {
    const sse = server.type === "sse" ? http?.sse : undefined;
    if (sse === false) unsaid.push("type: sse");
    const { url = "url", type } = sse || http || {};
    return { entry: compact({ type, [url]: say(server.url), headers: sayAll(server.headers) }), unsaid };
  }
  const [command, args, env] = [say(server.command ?? ""), (server.args ?? []).map(say), sayAll(server.env)];
  return {
    entry: compact(
      shape === "opencode" ? { type: "local", command: [command, ...args], environment: env } : { command, args, env },
    ),
    unsaid,
  };
}

function fromOpenCode({ command, environment, ...rest }: JsonObject): JsonObject {
  const [program, ...args] = [command ?? []].flat();
  return { ...compact({ command: program, args, env: environment }), ...rest };
}

/** The reverse of `translate`. */
export function declarationOf(entry: JsonObject, { shape, variable, http }: McpPlace): Declaration {
  if (shape === "codex") return fromCodex(entry);
  const { type, command, args, env, url, [http?.url ?? "url"]: httpUrl, headers, ...extra } = shape === "opencode"
    ? fromOpenCode(entry)
    : entry;
  const isSse = type === "sse" || (type === undefined && url !== undefined && httpUrl === undefined);
  const declared = compact({ type: isSse ? "sse" : undefined, command, args, env, url: httpUrl ?? url, headers });
  const reference = new RegExp((variable ?? "${NAME}").split("NAME").map(RegExp.escape).join("(\\w+)"), "g");
  return { declared: mapText(declared, (text) => text.replace(reference, (_whole, name) => `\${${name}}`)), extra };
}

/** The name, with hyphens for the characters that the agent does not take. One that is cut ends in a digest of it. */
export function serverName(name: string, { quirks }: Agent): string {
  if (!quirks?.serverNames) return name;
  const { characters, length = Infinity } = quirks.serverNames;
  const taken = name.replace(new RegExp(`-*(?:[^${characters}]-*)+`, "g"), "-");
  return taken.length > length ? `${taken.slice(0, length - 5)}-${hash(name).slice(0, 4)}` : taken;
}

/** The keys that a manifest gives one agent alone, under its id or an alias. */
export function extraFor({ extra }: McpServer, { id, aliases = [] }: Agent): JsonObject | undefined {
  return [id, ...aliases].map((each) => extra?.[each]).find(Boolean);
}

/** The server by which kitbag stands in for a hook. */
export const OWN_SERVER = "kitbag";

/** All that stands between `${` and `}` in an entry. */
export function variablesIn(entry: Json): string[] {
  return [...new Set([...JSON.stringify(entry).matchAll(/\$\{([^}]+)\}/g)].map(([, name = ""]) => name))];
}

/** JavaScript for a text with variables, in which all else stays text. Nothing for a text without. */
export function asExpression(text: string): string | undefined {
  if (!hasVariable(text)) return undefined;
  // A split gives the text, then each variable's name, its default, and the text after it.
  const parts = text.split(VARIABLE);
  return parts.flatMap((part, index) =>
    index % 3 === 1
      ? `(process.env[${JSON.stringify(part)}] || ${JSON.stringify(parts[index + 1]?.slice(2) ?? "")})`
      : index % 3 === 0 && part !== ""
      ? JSON.stringify(part)
      : []
  ).join(" + ");
}
