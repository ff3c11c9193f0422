import { Exit, KitbagError } from "../../base/errors.ts";
import { nearest } from "../../base/words.ts";
import { longFlags, type Mistake, type Words } from "../entry.ts";

export const LAUNCH_FLAGS = {
  profile: { value: "NAME", brief: "The profile to start" },
  mode: { value: "NAME", brief: "The model, effort and instructions of modes/NAME.md" },
  preset: { value: "NAME", brief: "A profile, mode and project from presets.yaml; other flags override it" },
  project: { value: "DIR", brief: "Start Claude in this folder" },
  list: { brief: "List the profiles, modes and presets" },
  noKit: { brief: "Launch a profile's folder without reading its kit, as when that is broken" },
  version: { short: "V", brief: "Print kitbag's version" },
} as const;

export type Options = Words<typeof LAUNCH_FLAGS>["flags"] & { claudeArgs: readonly string[] };

const GIVE_ONE = "Give one. A mode goes after --mode, and a prompt for Claude after --.";

function usage(message: string, remedy: string): KitbagError {
  return new KitbagError(Exit.usage, message, { remedy });
}

function remedyFor({ cause, word }: Mistake): string {
  if (cause !== "unknown") return cause === "two-values" ? GIVE_ONE : "See `claude-profile --help`.";
  const [flag = ""] = word.split("=");
  const match = flag.startsWith("--") && nearest(flag, [...longFlags(LAUNCH_FLAGS), "--help"]);
  const hint = match ? `Did you mean ${match}? ` : "";
  return `${hint}Claude's own flags go after --, as in \`claude-profile -- ${flag}\`.`;
}

export function optionsOf({ flags, operands, passedOn, mistakes: [mistake] }: Words<typeof LAUNCH_FLAGS>): Options {
  if (mistake) throw usage(mistake.message, remedyFor(mistake));
  const [profile, other] = new Set([...operands, ...flags.profile ? [flags.profile] : []]);
  if (profile === "") throw usage("--profile needs a value", "See `claude-profile --help`.");
  if (other !== undefined) throw usage(`two profiles were given: "${profile}" and "${other}"`, GIVE_ONE);
  if (flags.json && !(flags.list || flags.dryRun || flags.version)) {
    throw usage(
      "--json needs --list or --dryrun",
      "For Claude's answer as JSON: `claude-profile -- -p --output-format json`",
    );
  }
  return { ...flags, ...profile && { profile }, claudeArgs: passedOn };
}
