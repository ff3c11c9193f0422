// A shell expands an alias before it looks for a function, so an alias to a client's path never reaches ours. Such an
// alias gets the launcher put in front of its program, and keeps all its other text.
import { type Context, findOnPath } from "../../base/context.ts";
import { basename } from "../../base/path.ts";
import { CLIENT_IDS } from "../../kit/names.ts";
import { END_OF_PROGRAM } from "../../runtime/launch/options.ts";
import { commandsIn, unquoted, type Word } from "./words.ts";

export interface Alias {
  name: string;
  text: string;
}

/** The script's function that runs kitbag. An agent's snapshot of the shell may drop a name with a leading underscore. */
export const KITBAG_FUNCTION = "run_kitbag";

const CALLS_LAUNCHER = new RegExp(`(?:${CLIENT_IDS.join("|")})-profile\\b|kitbag['"]? +launch\\b`);
/** Assignments and keywords, which may stand before a function too. */
const MODIFIER = /^[A-Za-z_]\w*=|^(?:time|noglob|nocorrect)$/;
/** Words after which a shell takes a program, and passes over any function of its name. */
const PREFIX = /^(?:command|exec|(?:\S*\/)?env)$/;

/** A command, parted where the launcher goes. */
interface Command {
  /** Modifiers and prefixes. */
  before: Word[];
  /** The program and its arguments. */
  words: Word[];
}

function parted(all: Word[]): Command {
  const isBefore = ({ text }: Word, index: number): boolean => {
    const prefixHasFlags = all[index + 1]?.text.startsWith("-") ?? false;
    return MODIFIER.test(text) || (PREFIX.test(text) && !prefixHasFlags);
  };
  const count = all.findIndex((word, index) => !isBefore(word, index));
  return count < 0 ? { before: all, words: [] } : { before: all.slice(0, count), words: all.slice(count) };
}

function isClient(word: Word | undefined, id: string): boolean {
  return word !== undefined && basename(unquoted(word.text)) === id;
}

/** Whether the word names the client to a runner, as in `npx @anthropic-ai/claude-code@latest`. */
function isPackage({ text }: Word, id: string): boolean {
  return new RegExp(`^${id}(?:-code)?(?:@.*)?$`).test(basename(unquoted(text)));
}

/** Whether the shell would look for a function of this command's name, and so find ours. */
function callsFunction({ before, words: [program] }: Command, id: string): boolean {
  return unquoted(program?.text ?? "") === id && before.every(({ text }) => MODIFIER.test(text));
}

/** Whether the launcher can start the word. A function or another alias ends in a command of its own. */
function isProgram({ text }: Word, context: Context): boolean {
  const isExpanded = /^"?\$|^[`~]|^\(\w+ \w+\)$/.test(text);
  const isPath = text.includes("/") && !text.startsWith("(");
  return isExpanded || isPath || findOnPath(context, unquoted(text)) !== undefined;
}

/** Returns the command of an alias that starts this client. */
function clientCommand({ name, text }: Alias, id: string): Command | undefined {
  const commands = commandsIn(text).map(parted);
  const direct = commands.findLast(({ words: [program] }) => isClient(program, id));
  // Under another name, `command claude` is the user's own way around the launcher.
  if (name !== id) return direct?.words[0]?.text.includes("/") ? direct : undefined;
  return direct ?? commands.findLast(({ words }) => words.some((word) => isPackage(word, id))) ?? commands.at(-1);
}

function withLauncher({ text }: Alias, id: string, { before, words }: Command): string {
  const program = words.slice(0, words.findIndex((word) => isPackage(word, id)) + 1 || undefined);
  // `env` and `command` cannot call a function, so their assignments become the shell's.
  const modifiers = before.filter((word) => MODIFIER.test(word.text));
  const start = (before[0] ?? words[0])?.start;
  return text.slice(0, start) + [
    ...modifiers.map((word) => word.text),
    `${KITBAG_FUNCTION} launch --client ${id} --plain --program --`,
    ...program.map((word) => word.text),
    `'${END_OF_PROGRAM}'`,
  ].join(" ") + text.slice(program.at(-1)?.end);
}

/** Returns the alias's text with the launcher in it, or nothing if it does not go around the launcher. */
export function throughLauncher(alias: Alias, context: Context): string | undefined {
  if (CALLS_LAUNCHER.test(alias.text)) return undefined;
  for (const id of CLIENT_IDS) {
    const command = clientCommand(alias, id);
    const program = command?.words[0];
    if (!command || !program || callsFunction(command, id)) continue;
    if (isClient(program, id) || isProgram(program, context)) return withLauncher(alias, id, command);
  }
}
