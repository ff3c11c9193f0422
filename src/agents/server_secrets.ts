// A server that uses one of a profile's `secrets` is started through a small script, which runs the secret's command.
// No value is stored, and the agent's own environment never has it.
import type { Disk } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, mapText } from "../base/json.ts";
import { isWithin, scriptsFolder } from "../base/paths.ts";
import type { McpPlace } from "./agent.ts";
import { type Declaration, membersOf } from "./mcp_shapes.ts";

/** What password managers need of the session. Codex passes a server only the variables that its entry names. */
export const SESSION_VARIABLES = [
  ...["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "SSH_AUTH_SOCK"],
  ...["GNUPGHOME", "GPG_TTY", "PASSWORD_STORE_DIR", "OP_ACCOUNT", "OP_SERVICE_ACCOUNT_TOKEN", "BW_SESSION"],
];

/** Starts the line of a script that has its headers as they were declared. */
export const HEADERS_LINE = "# Headers: ";

/** Respells `${NAME}`, so that the agent leaves it for the script to fill in. */
export function marked(text: string): string {
  return text.replace(/\$\{(\w+(?::-[^}]*)?)\}/g, "{kitbag:$1}");
}

function unmarked<T extends Json>(value: T): T {
  return mapText(value, (text) => text.replace(/\{kitbag:(\w+(?::-[^}]*)?)\}/g, "$${$1}"));
}

/** Returns an entry as it was declared, before a script was put in front of it. */
export function withoutScript(
  entry: Declaration,
  { headersCommand }: McpPlace,
  disk: Disk,
  kitbagHome: string,
): Declaration {
  const isScript = (path: Json | undefined): boolean => isWithin(scriptsFolder(kitbagHome), String(path));
  const { command, args, env, ...rest } = entry.declared;
  if (isScript(command)) {
    const [program = "", ...others] = unmarked([args ?? []].flat());
    const own = membersOf(env).filter(([name, value]) => !SESSION_VARIABLES.includes(name) || value !== `\${${name}}`);
    const declared = {
      command: program,
      ...others.length > 0 && { args: others },
      ...own.length > 0 && { env: unmarked(Object.fromEntries(own)) },
    };
    return { ...entry, declared: { ...declared, ...rest } };
  }
  const { [headersCommand ?? ""]: helper, [`${headersCommand}_env_vars`]: _passed, ...extra } = entry.extra;
  const script = String(helper).replace(/^'(.*)'$/, "$1").replaceAll(`'\\''`, "'");
  if (!isScript(script)) return entry;
  const line = orElse(() => disk.text(script))?.split("\n").find((each) => each.startsWith(HEADERS_LINE));
  const headers: JsonObject = line ? JSON.parse(line.slice(HEADERS_LINE.length)) : {};
  return { declared: { ...entry.declared, headers: { ...headers, ...isObject(rest.headers) && rest.headers } }, extra };
}
