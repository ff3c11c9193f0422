// The one judge of powers: what installed content can do beyond advising a model. A new power is shown to a person,
// and an unattended run leaves it waiting.
import { hash } from "../base/hash.ts";
import { canonicalJson, isObject, type Json, type JsonObject } from "../base/json.ts";
import { distinct } from "../base/lists.ts";
import { maskJson, maskText } from "../base/secrets.ts";
import { decodeLossily, lineAt, tryDecode } from "../base/text.ts";
import type { EntryArtifact, FolderFile } from "../core/artifact.ts";
import { textOf } from "./document.ts";
import { DEFINITION_SHELL, SKILL_SHELL } from "./inline_shell.ts";
import type { Item } from "./item.ts";
import { isDefinition } from "./kinds.ts";
import { PLUGIN_MANIFEST } from "./plugin_parts.ts";
import type { POWER_KINDS } from "./power_kinds.ts";
import { SKILL_FILE } from "./skill.ts";

export interface Power {
  kind: typeof POWER_KINDS[number];
  detail: string;
  path: string;
  line: number;
}

/** `id` is the same for the same power in another revision, though its line has moved. */
export type FoundPower = Power & { id: string };

const SCRIPT = /\.(?:sh|bash|zsh|fish|py|[cm]?js|[cm]?ts|rb|pl|php|ps1|bat|cmd|lua|wasm|exe)$/i;
const PIPED =
  /\b(?:curl|wget|iwr|irm|Invoke-\w+)\b[^\n`]*?\|\s*(?:(?:sudo|env)\s+(?:\S+\s+){0,3}?)?(?:\S*\/)?(?:(?:ba|z|da|k)?sh|fish|python3?|node|perl|ruby|iex)\b(?! -m json)|\b(?:(?:ba|z)?sh(?: -\w+)*|eval|source)\s+["']?[<$]\((?:curl|wget)\b[^\n)]*\)/gi;
const HOST = /(?<=\b(?:https?|wss?|ftp):\/\/(?:[^\s/@"'<>]*@)?)(?:[a-z\d][a-z\d-]*\.)+[a-z\d-]*[a-z\d](?![\w.-]*@)/gi;
/** They lead to no one else's machine. */
const NO_HOST = /(?:^|\.)(?:example\.(?:com|org|net)|example|test|invalid|localhost)$|^127\./;
/** A command that reaches the network, with its arguments. An address anywhere else is a link for a reader. */
const NETWORK_COMMAND =
  /(?<![\w/.-])(?:curl|wget|iwr|irm|Invoke-\w+|git (?:clone|push|remote)|(?:pip[3x]?|npm|pnpm|yarn|cargo) (?:install|add|i)|npx|uvx|deno run) [^\n`]*/g;
const ARGUMENT = /\$(?:ARGUMENTS(?:\[\d+\])?|\d+)/g;
const MAX_DETAIL = 100;

function found(kind: Power["kind"], detail: string, path: string, line: number, id = `${path} ${detail}`): FoundPower {
  const words = maskText(detail).replace(/\s+/g, " ").trim();
  return {
    kind,
    detail: words.length > MAX_DETAIL ? `${words.slice(0, MAX_DETAIL - 1)}…` : words,
    path,
    line,
    id: `${kind} ${id}`,
  };
}

function matchesOf(kind: Power["kind"], pattern: RegExp, path: string, text: string): FoundPower[] {
  return [...joinedLines(text).matchAll(pattern)].map((match) =>
    found(kind, match[0], path, lineAt(text, match.index))
  );
}

/** Joins the lines of a command that ends them with a backslash. Every character keeps its index. */
function joinedLines(text: string): string {
  return text.replace(/\\\n/g, "\\ ");
}

function hostsIn(path: string, text: string): FoundPower[] {
  if (!text.includes("://")) return [];
  const hosts = [...joinedLines(text).matchAll(NETWORK_COMMAND)].flatMap((command) =>
    [...command[0].toLowerCase().matchAll(HOST)].filter(([host]) => !NO_HOST.test(host))
      .map(([host]) => found("host", host, path, lineAt(text, command.index), host))
  );
  return distinct(hosts, ({ id }) => id);
}

/** Arguments are filled in before the commands run, and an empty one joins what stands around it. */
function inlineShellIn(path: string, text: string, shell: RegExp): FoundPower[] {
  const commands = matchesOf("inline shell", shell, path, text);
  const written = new Set(commands.map(({ id }) => id.replace(ARGUMENT, "")));
  const joined = matchesOf("inline shell", shell, path, text.replace(ARGUMENT, ""));
  return [...commands, ...joined.filter(({ id }) => !written.has(id))];
}

/** The powers in a text for the model. `shell` matches the commands that an agent runs when it loads that text. */
export function inText(path: string, text: string, shell?: RegExp): FoundPower[] {
  return [
    ...matchesOf("piped download", PIPED, path, text),
    ...shell ? inlineShellIn(path, text, shell) : [],
    ...hostsIn(path, text),
  ];
}

export function inFiles(root: string, files: ReadonlyMap<string, FolderFile>): FoundPower[] {
  return [...files].flatMap(([name, { bytes, executable }]) => {
    const [path, text] = [`${root}/${name}`, tryDecode(bytes)];
    const isScript = SCRIPT.test(name) || text?.startsWith("#!") || executable && !/\.md$/i.test(name);
    // A skill that is a plugin loads its hooks and servers by itself.
    const kind = /(?:^|\/)hooks\.json$/.test(name)
      ? "hook"
      : name === ".mcp.json" || PLUGIN_MANIFEST.test(name)
      ? "server"
      : isScript && "script";
    return [
      ...kind ? [found(kind, name.replace(/.*\//, ""), path, 1, `${path} ${hash(bytes)}`)] : [],
      ...inText(path, text ?? "", name === SKILL_FILE ? SKILL_SHELL : undefined),
    ];
  });
}

/** Each hook of a map by event. `text` is the file that holds them. */
export function inHooks(path: string, text: string, events: Json | undefined): FoundPower[] {
  return Object.entries(isObject(events) ? events : {}).flatMap(([event, groups]) =>
    [groups].flat().filter(isObject).flatMap((group) =>
      [group.hooks ?? group].flat().filter(isObject).map((handler) => {
        const detail = `${event}: ${textOf(handler.command ?? handler.url ?? handler.prompt)}`;
        return found(
          "hook",
          detail,
          path,
          lineAt(text, text.indexOf(event)),
          canonicalJson([path, event, group.matcher, handler]),
        );
      })
    )
  );
}

export function inServer(path: string, text: string, name: string, declared: JsonObject): FoundPower {
  const detail = `${name}: ${[declared.url ?? declared.command, declared.args].flat().map(textOf).join(" ")}`;
  return found("server", detail, path, lineAt(text, text.indexOf(name)), canonicalJson([name, declared]));
}

/** An entry that lands in an agent's settings. `origin` is the file that declares it. */
export function inEntry(kind: Power["kind"], { value, key, path }: EntryArtifact, origin: string): FoundPower {
  const detail = `${key.at(-1)}: ${JSON.stringify(maskJson(value))}`.slice(0, 200);
  return { kind, detail, path: origin, line: 1, id: canonicalJson([path, key, value]) };
}

/** `Bash(git add:*)` is one tool, though it holds a space. */
function toolsIn(value: Json | undefined): string[] {
  return textOf(value).match(/[^\s,()]+(?:\([^)]*\)+)?/g) ?? [];
}

function inFrontmatter(
  { kind, document: { data } }: Item,
  path: string,
  text: string,
  before: Item | undefined,
): FoundPower[] {
  const at = (key: string): number => lineAt(text, text.indexOf(`\n${key}`) + 1);
  const old = before?.document.data;
  const gained = (from: Json | undefined, to: Json | undefined): string =>
    toolsIn(to).filter((tool) => !toolsIn(from).includes(tool)).join(", ");
  // A subagent's `tools` narrow what it has, so only a wider list than before is a gain.
  const wider = {
    "allowed-tools": gained(old?.["allowed-tools"], data["allowed-tools"]),
    tools: kind === "subagent" && old?.tools !== undefined &&
      (data.tools === undefined ? "all" : gained(old.tools, data.tools)),
    disallowedTools: old && gained(data.disallowedTools, old.disallowedTools).replace(/^(?=.)/, "no longer "),
    permissionMode: data.permissionMode !== old?.permissionMode &&
      !["plan", "default"].includes(textOf(data.permissionMode)) && textOf(data.permissionMode),
  };
  const servers = [data.mcpServers].flat().filter(isObject).flatMap((map) => Object.entries(map));
  return [
    ...Object.entries(wider).flatMap(([key, tools]) => tools ? found("tools", `${key}: ${tools}`, path, at(key)) : []),
    ...inHooks(path, text, data.hooks),
    ...servers.flatMap(([name, declared]) => isObject(declared) ? inServer(path, text, name, declared) : []),
  ];
}

/** A skill or definition offers itself to the model, which may then use it unasked. A rule came by the user's `--rule`. */
export function asNewItem({ kind, name, origin }: Item, show: (path: string) => string): FoundPower[] {
  if (kind !== "skill" && !isDefinition(kind)) return [];
  const path = kind === "skill" ? `${show(origin)}/${SKILL_FILE}` : show(origin);
  return [found("new item", `${kind} ${name}`, path, 1, `${kind} ${name}`)];
}

/** `before` is the same item as it was installed, and `show` gives a path as a person knows it. */
export function inItem(item: Item, show: (path: string) => string, before?: Item): FoundPower[] {
  const origin = show(item.origin);
  if (item.kind !== "skill") {
    return [
      ...inFrontmatter(item, origin, item.text, before),
      ...inText(origin, item.text, isDefinition(item.kind) ? DEFINITION_SHELL : undefined),
    ];
  }
  return [
    ...inFrontmatter(item, `${origin}/${SKILL_FILE}`, decodeLossily(item.files.get(SKILL_FILE)?.bytes), before),
    ...inFiles(origin, item.files),
    ...inFiles(show(item.plugin.root), item.pluginFiles),
  ];
}
