// Fits a handler in Claude's form to an agent that lacks some of its keys. An agent ignores a key that it does not know,
// and then runs something else than was written. So such a key is translated, or the handler is left out.
import type { Agent } from "../../src/agents/agent.ts";

export type HookSupport = NonNullable<Agent["kitHooks"]>;

export interface Handler {
  type: string;
  command?: string;
  [key: string]: unknown;
}

export const PROJECT_DIR = "CLAUDE_PROJECT_DIR";
/** A shell word for the project's root, whose path differs from clone to clone. */
export const PROJECT_ROOT = '"$(git rev-parse --show-toplevel 2>/dev/null || pwd)"';

/** Keys that only describe a handler. Claude ignores them too. */
const REMARK = /^(?:[_$]?comment|description|name|id)$/;

/** Quotes text so that fish reads it as sh does, since the agent may run a hook in the user's own shell. */
function literal(text: string): string {
  if (/^[\w@+:,./-]+$/.test(text)) return text;
  return `'${text.replace(/['\\]/g, (character) => `'\\${character}'`)}'`;
}

/** Quotes a word of `args`. Claude fills in the project's folder there, and expands nothing else. */
function argumentWord(word: string): string {
  if (word === "") return "''";
  return word.split(`\${${PROJECT_DIR}}`).map((part) => part && literal(part)).join(`"$${PROJECT_DIR}"`);
}

function isTextList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((each) => typeof each === "string");
}

/** For each key that can be translated: the shell command that means the same without it, if there is one. */
const TRANSLATIONS = new Map<string, (handler: Handler) => string | undefined>([
  ["args", ({ command = "", args }) => {
    if (!isTextList(args)) return undefined;
    return `exec ${[command, ...args].map(argumentWord).join(" ")}`;
  }],
  ["shell", ({ command = "", args, shell }) => {
    // A handler with `args` is started without a shell.
    if (args) return command;
    return shell === "bash" ? `exec bash -c ${literal(command)}` : undefined;
  }],
]);

/** Whether a list of an agent's declaration has the name. A list that is left out has all of Claude's. */
export function has(list: readonly string[] | undefined, name: string): boolean {
  return list?.includes(name) ?? true;
}

/** Returns the keys that the agent lacks, and that change what the handler does. */
function unknownKeys(handler: Handler, { keys }: HookSupport): string[] {
  const isOff = (key: string): boolean => handler[key] === false || handler[key] === null;
  return Object.keys(handler).filter((key) => !has(keys, key) && !REMARK.test(key) && !isOff(key));
}

/** Returns the keys for which the agent does not get this handler. */
export function untranslatableKeys(handler: Handler, support: HookSupport): string[] {
  return unknownKeys(handler, support).filter((key) => TRANSLATIONS.get(key)?.(handler) === undefined);
}

/** Returns the handler with only the keys that the agent knows. It must have no untranslatable key. */
export function translated(handler: Handler, support: HookSupport, scriptsReadProjectDir: boolean): Handler {
  const known = Object.fromEntries(Object.entries(handler).filter(([key]) => has(support.keys, key)));
  let { command } = handler;
  for (const key of unknownKeys(handler, support)) command = TRANSLATIONS.get(key)?.({ ...handler, command });
  if (command === undefined) return { ...known, type: handler.type };

  // Other commands stay as they are, because a changed one must be approved again.
  const readsProjectDir = scriptsReadProjectDir || command.includes(PROJECT_DIR);
  const isShellCommand = known.args === undefined;
  if (readsProjectDir && isShellCommand && !has(support.variables, PROJECT_DIR)) {
    command = `export ${PROJECT_DIR}=${PROJECT_ROOT}; ${command}`;
  }
  return { ...known, type: handler.type, command };
}
