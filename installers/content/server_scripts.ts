// Writes the script that gives a server its secrets. It is plain sh, so that no process of kitbag stays behind.
import type { McpPlace } from "../../src/agents/agent.ts";
import { HEADERS_LINE, marked, SESSION_VARIABLES } from "../../src/agents/server_secrets.ts";
import { findOnPath, isExecutable } from "../../src/base/context.ts";
import { orElse } from "../../src/base/errors.ts";
import type { JsonObject } from "../../src/base/json.ts";
import { dirname } from "../../src/base/path.ts";
import { expandHome, shellQuote } from "../../src/base/paths.ts";
import type { McpServer } from "../../src/kit/mcp.ts";
import type { Profile } from "../../src/kit/profile.ts";
import type { InstallContext } from "../installer.ts";

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
/** The script knows only the kit's text. One that was edited in the agent's file must not run as the old one. */
const EDITED =
  `*'{kitbag:'*) echo 'kitbag: this server was edited where it uses a secret. Run kitbag import.' >&2; exit 1 ;;`;
const PLACES_LINE = "# Programs: ";

/** A server as its agent gets it, with the script that it then needs. */
export interface Scripted {
  server: McpServer;
  /** Further keys of the agent's entry. */
  keys: JsonObject;
  script: string;
}

export function namesIn(texts: readonly string[]): string[] {
  return [...new Set(texts.flatMap((text) => [...text.matchAll(VARIABLE)].map(([, name = ""]) => name)))];
}

class ServerScript {
  readonly #secrets: Record<string, string[]>;

  constructor(
    readonly name: string,
    readonly path: string,
    readonly profile: Profile,
    readonly context: InstallContext,
  ) {
    this.#secrets = profile.secrets ?? {};
  }

  secretsIn(texts: readonly string[]): string[] {
    return namesIn(texts).filter((name) => Object.hasOwn(this.#secrets, name));
  }

  /** Returns a shell word that gives the text with its variables filled in. */
  word(text: string): string {
    // A split gives the text, then each variable's name, its default, and the text after it.
    const parts = text.split(VARIABLE);
    return parts.map((part, index) => {
      if (index % 3 !== 1) return index % 3 === 0 && part ? shellQuote(part) : "";
      if (Object.hasOwn(this.#secrets, part)) return `"$secret_${part}"`;
      return `"\${${part}:-$(printf %s ${shellQuote(parts[index + 1] ?? "")})}"`;
    }).join("");
  }

  /** An editor or an app starts with a short PATH. A folder stays while its program does, whoever's PATH the sync has. */
  #placesOf(programs: readonly string[]): string[] {
    const { context, context: { disk } } = this;
    const line = disk.text(this.path)?.split("\n").find((each) => each.startsWith(PLACES_LINE));
    const known = line?.slice(PLACES_LINE.length).split(":") ?? [];
    const places = programs.filter((program) => !program.includes("/")).flatMap((program) => {
      const found = known.map((folder) =>
        `${folder}/${program}`
      ).find((path) => orElse(() => isExecutable(disk, path))) ??
        findOnPath(context, program);
      return found && !/\p{Cc}/u.test(found) ? dirname(found) : [];
    });
    return [...new Set(places)];
  }

  /** `more` are further programs that `ending` runs. */
  text(secrets: readonly string[], more: readonly string[], ending: readonly string[]): string {
    const commands = secrets.map((name) =>
      (this.#secrets[name] ?? []).map((word) => expandHome(word, this.context.home))
    );
    const places = this.#placesOf([...commands.map(([program = ""]) => program), ...more]).join(":");
    const fetches = secrets.flatMap((name, index) => {
      const command = commands[index] ?? [];
      const failure = (what: string): string => `fail ${shellQuote(`secrets.${name}: "${command[0]}"`)} "${what}"`;
      return [
        // The working folder may be someone else's checkout, whose files must not decide what runs.
        `secret_${name}=$(cd ${shellQuote(this.profile.kit)} && ${command.map(shellQuote).join(" ")} </dev/null) ||`,
        `  ${failure("exited with $?")}`,
        `secret_${name}=$(printf '%s\\n' "$secret_${name}" | sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e 1q)`,
        `[ -n "$secret_${name}" ] || ${failure("printed no token on its first line")}`,
      ];
    });
    return [
      "#!/bin/sh",
      "# Written by kitbag. It fetches the secrets of one MCP server each time that the server starts.",
      PLACES_LINE + places,
      `PATH=\${PATH:-/usr/bin:/bin}${places && `:${shellQuote(places)}`}`,
      "fail() {",
      `  printf 'kitbag: MCP server %s: %s %s. Run it by hand: it must print the token.\\n' ${
        shellQuote(this.name)
      } "$1" "$2" >&2`,
      "  exit 1",
      "}",
      ...fetches,
      ...ending,
      "",
    ].join("\n");
  }
}

function forProgram(script: ServerScript, server: McpServer, { shape }: McpPlace): Scripted | undefined {
  const { command = "", args = [], env = {} } = server;
  const hasSecret = (text: string): boolean => script.secretsIn([text]).length > 0;
  const words = [command, ...args];
  const texts = [...words, ...Object.values(env)].filter(hasSecret);
  if (texts.length === 0) return undefined;
  const secrets = script.secretsIn(texts);
  const needed = shape === "codex" ? [...SESSION_VARIABLES, ...namesIn(texts)] : [];
  const passed = needed.filter((name) => !secrets.includes(name) && !Object.hasOwn(env, name));
  const cases = [...new Set(words.filter(hasSecret))].map((word) =>
    `    ${shellQuote(marked(word))}) word=${script.word(word)} ;;`
  );
  const ending = [
    ...cases.length > 0
      ? [
        "for word do",
        "  shift",
        "  case $word in",
        ...cases,
        `    ${EDITED}`,
        "  esac",
        '  set -- "$@" "$word"',
        "done",
      ]
      : [],
    ...Object.entries(env).filter(([, value]) => hasSecret(value)).map(([name, value]) =>
      `case $(printenv ${shellQuote(name)}) in "" | ${shellQuote(marked(value))}) export ${shellQuote(name)}=${
        script.word(value)
      } ;; ${EDITED} esac`
    ),
    ...passed.length > 0 ? [`unset ${passed.join(" ")}`] : [],
    'exec "$@"',
  ];
  const hidden = (text: string): string => hasSecret(text) ? marked(text) : text;
  const variables = [
    ...Object.entries(env).map(([name, value]) => [name, hidden(value)]),
    ...passed.map((name) => [name, `\${${name}}`]),
  ];
  return {
    server: { ...server, command: script.path, args: words.map(hidden), env: Object.fromEntries(variables) },
    keys: {},
    script: script.text(secrets, [command], ending),
  };
}

function forHeaders(
  script: ServerScript,
  server: McpServer,
  { shape, headersCommand }: McpPlace,
): Scripted | undefined {
  const { true: secret = [], false: plain = [] } = Object.groupBy(
    Object.entries(server.headers ?? {}),
    ([, value]) => `${script.secretsIn([value]).length > 0}`,
  );
  if (secret.length === 0 || !headersCommand) return undefined;
  const members = secret.map(([name, value]) =>
    `${shellQuote(`${JSON.stringify(name)}:"`)}"$(escaped ${script.word(value)})"'"'`
  );
  const ending = [
    HEADERS_LINE + JSON.stringify(Object.fromEntries(secret)),
    `escaped() { printf '%s\\n' "$1" | sed 's/[\\\\"]/\\\\&/g'; }`,
    `printf '{%s}\\n' ${members.join(",")}`,
  ];
  const command = shellQuote(script.path);
  const secrets = script.secretsIn(secret.map(([, value]) => value));
  const passed = [...SESSION_VARIABLES, ...namesIn(secret.map(([, value]) => value))].filter((name) =>
    !secrets.includes(name)
  );
  // With a list of variables, Codex takes only a bare path.
  const variables = shape === "codex" && command === script.path && { [`${headersCommand}_env_vars`]: passed };
  return {
    server: { ...server, headers: Object.fromEntries(plain) },
    keys: { [headersCommand]: command, ...variables },
    script: script.text(secrets, [], ending),
  };
}

/** Returns nothing for a server that uses no secret in a place that a script can fill. */
export function scripted(
  name: string,
  server: McpServer,
  path: string,
  place: McpPlace,
  profile: Profile,
  context: InstallContext,
): Scripted | undefined {
  return (server.url === undefined ? forProgram : forHeaders)(
    new ServerScript(name, path, profile, context),
    server,
    place,
  );
}
