import { Exit, KitbagError } from "../../base/errors.ts";
import { nearest } from "../../base/nearest.ts";

const VALUE_FLAGS = { "--profile": "profile", "--mode": "mode", "--preset": "preset", "--project": "project" } as const;
const SWITCHES = {
  "--list": "list",
  "--dryrun": "dryRun",
  "--dry-run": "dryRun",
  "-n": "dryRun",
  "--no-kit": "noKit",
  "--json": "json",
  "--help": "help",
  "-h": "help",
  "--version": "version",
  "-V": "version",
} as const;

export type Options =
  & { [Name in typeof VALUE_FLAGS[keyof typeof VALUE_FLAGS]]?: string }
  & { [Name in typeof SWITCHES[keyof typeof SWITCHES]]?: boolean }
  & { claudeArgs: readonly string[] };

export const HELP = `Starts Claude Code in a profile and a mode. \`kitbag launch\` is the same command.

USAGE
  claude-profile [PROFILE] [FLAGS] [-- CLAUDE-ARGS]

FLAGS
  --profile NAME  The same as PROFILE
  --mode NAME     The model, effort and instructions of modes/NAME.md
  --preset NAME   A profile, mode and project from presets.yaml; other flags override it
  --project DIR   Start Claude in this folder
  --list          List the profiles, modes and presets
  --dryrun, -n    Print the command and its environment, masked, and run nothing (also --dry-run)
  --no-kit        Launch a profile's folder without reading its kit, as when that is broken
  --json          With --list or --dryrun, print one JSON document
  --help, -h      Print this help
  --version, -V   Print kitbag's version

On a terminal it asks for the profile and mode that you leave open. Elsewhere it takes default and its claude.mode.

EXAMPLE
  claude-profile work --mode deep-work -- --continue`;

function usage(message: string, remedy: string): KitbagError {
  return new KitbagError(Exit.usage, message, { remedy });
}

function isKeyOf<Table extends object>(table: Table, key: string): key is keyof Table & string {
  return Object.hasOwn(table, key);
}

function unknownFlag(flag: string): KitbagError {
  const longFlags = Object.keys({ ...VALUE_FLAGS, ...SWITCHES }).filter((known) => known.startsWith("--"));
  const match = flag.startsWith("--") ? nearest(flag, longFlags) : undefined;
  return usage(
    `unknown flag ${flag}`,
    `${match ? `Did you mean ${match}? ` : ""}Claude's own flags go after --, as in \`claude-profile -- ${flag}\`.`,
  );
}

/** The words before `--`, which are the launcher's own. */
export function ownWords(args: readonly string[]): string[] {
  return args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
}

export function parseOptions(args: readonly string[]): Options {
  const words = ownWords(args);
  const options: Options = { claudeArgs: args.slice(words.length + 1) };
  for (let word; (word = words.shift()) !== undefined;) {
    const [flag = "", attached] = word.startsWith("-") ? word.split(/=(.*)/s) : ["--profile", word];
    if (isKeyOf(SWITCHES, flag)) {
      if (attached !== undefined) throw usage(`${flag} takes no value`, `Give ${flag} alone.`);
      options[SWITCHES[flag]] = true;
    } else if (isKeyOf(VALUE_FLAGS, flag)) {
      const name = VALUE_FLAGS[flag];
      const value = attached ?? (words[0]?.startsWith("-") ? undefined : words.shift());
      if (!value) throw usage(`${flag} needs a value`, "See `claude-profile --help`.");
      if ((options[name] ??= value) !== value) {
        throw usage(
          `two ${name}s were given: "${options[name]}" and "${value}"`,
          "Give one. A mode goes after --mode, and a prompt for Claude after --.",
        );
      }
    } else throw unknownFlag(flag);
  }
  if (options.json && !(options.list || options.dryRun || options.help || options.version)) {
    throw usage("--json needs --list or --dryrun", "For Claude's answer as JSON: -- -p --output-format json");
  }
  return options;
}
