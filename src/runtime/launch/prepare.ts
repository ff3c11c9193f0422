import { type Context, findOnPath } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import type { Mode } from "../../kit/mode.ts";
import type { Choice } from "./choose.ts";
import { applied, type Environment, environmentFor } from "./environment.ts";
import { guardCredential, settingsNotices } from "./guard.ts";
import { resolveModels } from "./models.ts";
import { loadProvider, type Provider } from "./provider.ts";
import { settingsFile, settingsOf } from "./settings.ts";
import { EFFORT } from "../../kit/claude_variables.ts";

const RESUMES = /^(?:--(?:continue|resume|from-pr|teleport)(?:=|$)|-p?[cr])/;

/** The words that Claude reads as flags: it has a `--` of its own. */
function flagWords(args: readonly string[]): readonly string[] {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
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

/**
 * The user's arguments with the mode's added. Ours go first, since a subcommand refuses them. A flag that the user
 * gave is changed in place, since it may be what ends a list such as that of `--add-dir`.
 */
export function claudeArguments(
  given: readonly string[],
  mode: Mode | undefined,
  model: string | undefined,
  notices: Notice[],
): string[] {
  const [ours, theirs]: [string[], string[]] = [[], [...given]];
  const set = (flag: string, value: string | undefined): void => {
    if (!value) return;
    const index = lastIndexOfFlag(theirs, flag);
    if (index < 0) ours.push(flag, value);
    else theirs.splice(index, theirs[index] === flag ? 2 : 1, flag, value);
  };
  set("--model", model);
  if (!mode) return [...ours, ...theirs];

  const overridable = [
    ["--model", "driver"],
    ["--effort", "effort"],
    ["--permission-mode", "permission_mode"],
  ] as const;
  for (const [flag, key] of overridable) {
    const typed = flagValue(given, flag);
    if (typed === undefined && key !== "driver") set(flag, mode[key]);
    if (typed !== undefined && mode[key] !== undefined && typed !== mode[key]) {
      notices.push({ level: "info", message: `your ${flag} replaces ${mode.name}'s ${key}, ${mode[key]}.` });
    }
  }
  const appended = flagValue(given, "--append-system-prompt");
  set("--append-system-prompt", [mode.body, appended].filter(Boolean).join("\n\n"));
  // A resumed conversation would replay the prompt that it began with.
  if (flagWords(given).some((word) => RESUMES.test(word))) {
    if (flagValue(given, "--system-prompt-snapshot") !== "on") set("--system-prompt-snapshot", "off");
    else notices.push({ level: "warning", message: `--system-prompt-snapshot on keeps ${mode.name}'s text out.` });
  }
  return [...ours, ...theirs];
}

/** All of a launch, checked. Preparing it runs and writes nothing. */
export interface Launch extends Choice {
  /** Claude's executable, if there is one. */
  program: string | undefined;
  args: string[];
  cwd: string;
  environment: Environment;
  provider: Provider | undefined;
}

/** Claude's installers use these folders, which a person may reach only through a shell alias. */
function findClaude(context: Context): string | undefined {
  const { env, home } = context;
  return findOnPath({ ...context, env: { PATH: `${env.PATH}:${home}/.local/bin:${home}/.claude/local` } }, "claude");
}

export function prepare(
  disk: Disk,
  context: Context,
  choice: Choice,
  given: readonly string[],
  notices: Notice[],
): Launch {
  const { profile, mode, project: cwd = context.cwd } = choice;
  const provider = loadProvider(disk, context.kitbagHome, profile, notices);
  const models = resolveModels(choice, provider, flagValue(given, "--model"), notices);
  const args = claudeArguments(given, mode, models.driver, notices);
  const environment = environmentFor(context, choice, provider, models, notices);

  const settings = settingsOf(disk, context, profile.folder, cwd, flagValue(given, "--settings"));
  const state = settingsFile(disk, `${environment.set.CLAUDE_CONFIG_DIR ?? context.home}/.claude.json`);
  guardCredential(disk, provider, profile.folder, state, settings, applied(environment, context.env));
  const effort = mode?.effort && flagValue(args, "--effort");
  notices.push(...settingsNotices(settings, provider, { ...models.pins, ...effort && { [EFFORT]: effort } }));
  if (effort && (environment.set[EFFORT] ?? effort) !== effort) {
    notices.push({ level: "info", path: provider?.path, message: `${EFFORT} replaces the effort ${effort}.` });
  }
  return { ...choice, program: findClaude(context), args, cwd, environment, provider };
}
