import { Exit, KitbagError, type Notice } from "../../../base/errors.ts";
import type { Mode } from "../../../kit/mode.ts";
import { flagWords } from "../options.ts";

const RESUMES = /^(?:--(?:continue|resume|from-pr|teleport)(?:=|$)|-p?[cr])/;

export function resumes(args: readonly string[]): boolean {
  return flagWords(args).some((word) => RESUMES.test(word));
}

function lastIndexOfFlag(args: readonly string[], flag: string): number {
  return flagWords(args).findLastIndex((word) => word === flag || word.startsWith(`${flag}=`));
}

/** Of a repeated flag, Claude keeps only the last. */
export function flagValue(args: readonly string[], flag: string): string | undefined {
  const index = lastIndexOfFlag(args, flag);
  const word = args[index];
  if (word === undefined) return undefined;
  const value = word === flag ? args[index + 1] : word.slice(flag.length + 1);
  if (value !== undefined) return value;
  throw new KitbagError(Exit.usage, `Claude's ${flag} needs a value`, { remedy: "See `claude --help`." });
}

/** Every value of a flag that takes all words up to the next flag, and that may be repeated. */
export function listValues(args: readonly string[], flag: string): string[] {
  const values: string[] = [];
  let isInList = false;
  for (const word of flagWords(args)) {
    if (word.startsWith(`${flag}=`)) values.push(word.slice(flag.length + 1));
    if (word.startsWith("-")) isInList = word === flag;
    else if (isInList) values.push(word);
  }
  return values;
}

/**
 * The user's arguments with the mode's added. Ours go first, since a subcommand refuses them. A flag that the user
 * gave is changed in place, since it may be what ends a list such as that of `--add-dir`.
 */
export function claudeArguments(
  given: readonly string[],
  mode: Mode | undefined,
  { model, settings }: { model?: string; settings?: string },
  notices: Notice[],
  isModeNamed = false,
): string[] {
  const [ours, theirs]: [string[], string[]] = [[], [...given]];
  const set = (flag: string, value: string | undefined): void => {
    if (!value) return;
    const index = lastIndexOfFlag(theirs, flag);
    if (index < 0) ours.push(flag, value);
    else theirs.splice(index, theirs[index] === flag ? 2 : 1, flag, value);
  };
  set("--model", model);
  set("--settings", settings);
  const overridable = [
    ["--model", "driver"],
    ["--effort", "effort"],
    ["--permission-mode", "permission_mode"],
  ] as const;
  for (const [flag, key] of overridable) {
    if (!mode) break;
    const typed = flagValue(given, flag);
    if (typed === undefined && key !== "driver") set(flag, mode[key]);
    if (typed !== undefined && mode[key] !== undefined && typed !== mode[key]) {
      notices.push({ level: "info", message: `your ${flag} replaces ${mode.name}'s ${key}, ${mode[key]}.` });
    }
  }
  const appended = flagValue(given, "--append-system-prompt");
  if (mode) set("--append-system-prompt", [mode.body, appended].filter(Boolean).join("\n\n"));
  // A resumed conversation would replay the prompt that it began with, and so the text of its first mode.
  if (resumes(given) && (mode || isModeNamed)) {
    if (flagValue(given, "--system-prompt-snapshot") !== "on") set("--system-prompt-snapshot", "off");
    else if (mode) {
      notices.push({ level: "warning", message: `--system-prompt-snapshot on keeps ${mode.name}'s text out.` });
    }
  }
  return [...ours, ...theirs];
}
