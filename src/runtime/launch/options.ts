import { isExecutable } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import type { CLIENT_IDS } from "../../kit/names.ts";
import { COMMON_FLAGS, flagNamed, type FlagSpecs, readWords, type Words } from "../entry.ts";

export const LAUNCH_FLAGS = {
  profile: { value: "NAME", brief: "The profile to start" },
  mode: { value: "NAME", brief: "The model, instructions and loadout of modes/NAME.md, or none" },
  preset: { value: "NAME", brief: "A profile, mode and project from presets.yaml; other flags override it" },
  project: { value: "DIR", brief: "Start in this folder" },
  from: { value: "PROFILE", brief: "With --continue or --resume ID: fork that profile's conversation" },
  force: { brief: "Start the profile although the folder is bound to another" },
  client: { value: "ID", brief: "claude (the default) or codex" },
  plain: { brief: "Stand in for the client's own command, as shell-init's functions do" },
  program: { brief: "The words after -- and up to a ; start the client, as an alias has it" },
  list: { brief: "List the profiles, modes and presets" },
  noKit: { brief: "Launch a profile's folder without reading its kit, as when that is broken" },
  version: { short: "V", brief: "Print kitbag's version" },
} as const;

/** Ends the words of `--program`, as it ends those of `find -exec`. */
export const END_OF_PROGRAM = ";";

const OWN_FLAGS = { ...LAUNCH_FLAGS, help: { short: "h" } } as const;
const SPECS: FlagSpecs = { ...OWN_FLAGS, ...COMMON_FLAGS };
/** The clients' subcommands have flags by the other names too. */
const AFTER_SUBCOMMAND = /^--(?:mode|preset|project|no-kit|dryrun)(?:=|$)/;

/** What it takes to tell a client's words from the launcher's. */
export interface ClientSyntax {
  id: typeof CLIENT_IDS[number];
  subcommands: readonly string[];
  /** Whether the word after this flag belongs to it. */
  takesValue(flag: string): boolean;
}

export type Options = Omit<Words<typeof OWN_FLAGS>["flags"], "program"> & {
  /** The first word, where it names a profile or a preset. */
  name?: string;
  /** The words that start the client, as an IDE or an alias passes them. */
  program?: readonly string[];
  /** The client's own words. */
  args: readonly string[];
  subcommand?: string;
  /** A word that goes to the client, but that may be a name in the wrong place. */
  stray?: { word: string; followsFlag: boolean };
};

export function usage(message: string, remedy: string): KitbagError {
  return new KitbagError(Exit.usage, message, { remedy });
}

/** The words that a client reads as flags: it has a `--` of its own. */
export function flagWords(args: readonly string[]): readonly string[] {
  return args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
}

/** Whether the client will only print its version or its help. */
export function onlyPrints({ args }: Options): boolean {
  return flagWords(args).some((word) => /^(?:--version|--help|-[vVh])$/.test(word));
}

/** The words that are neither a flag nor a flag's value. */
export function operandsOf({ takesValue }: Pick<ClientSyntax, "takesValue">, args: readonly string[]): string[] {
  return flagWords(args).filter((word, index) => {
    const before = args[index - 1] ?? "";
    return !word.startsWith("-") && !(/^-[^=]*$/.test(before) && takesValue(before));
  });
}

function subcommandOf(client: ClientSyntax, args: readonly string[]): string | undefined {
  const [first] = operandsOf(client, args);
  return client.subcommands.find((name) => name === first);
}

interface Split {
  own: string[];
  name?: string;
  program?: string[];
  theirs: string[];
  /** Those of `theirs` that stand before any `--`. */
  before: string[];
}

function isProgram(word: string): boolean {
  return word.startsWith("/") && isExecutable(new Disk(), word);
}

/** Parts the launcher's flags and first word from the client's words, which keep their order. */
function split(client: ClientSyntax, args: readonly string[], isName: (word: string) => boolean): Split {
  const [words, own, theirs]: [string[], string[], string[]] = [[...args], [], []];
  let name: string | undefined;
  for (let word; (word = words.shift()) !== undefined;) {
    if (theirs.length === 0 && isProgram(word)) return { own, name, program: [word], before: [], theirs: words };
    if (word === "--" && own.includes("--program")) {
      const end = words.indexOf(END_OF_PROGRAM);
      if (end < 1) throw usage("--program needs a command", `Give its words after --, and then '${END_OF_PROGRAM}'.`);
      return { own, name, program: words.slice(0, end), before: theirs, theirs: [...theirs, ...words.slice(end + 1)] };
    }
    // After a word of the client's, the `--` is the client's too.
    if (word === "--") {
      return { own, name, before: theirs, theirs: theirs.length > 0 ? [...theirs, word, ...words] : words };
    }
    const spec = SPECS[flagNamed(SPECS, word.split("=")[0] ?? "") ?? ""];
    if (spec && (AFTER_SUBCOMMAND.test(word) || !subcommandOf(client, theirs))) {
      own.push(word, ...spec.value && !word.includes("=") && !words[0]?.startsWith("-") ? words.splice(0, 1) : []);
    } else if (name === undefined && theirs.length === 0 && !word.startsWith("-") && isName(word)) name = word;
    else theirs.push(word);
  }
  return { own, name, before: theirs, theirs };
}

/**
 * A first word is a name unless it is a subcommand, a path or has a space in it, so that a mistyped profile never
 * becomes a prompt. `known` are names all the same.
 */
export function optionsOf(client: ClientSyntax, args: readonly string[], known: readonly string[] = []): Options {
  const isName = (word: string): boolean =>
    known.includes(word) || !/^\/|\s/.test(word) && !client.subcommands.includes(word);
  const { own, name, program, before, theirs } = split(client, args, isName);
  const { flags, mistakes: [mistake] } = readWords(OWN_FLAGS, own);
  const help = `See \`${client.id}-profile --help\`.`;
  if (flags.help) return { ...flags, program, args: [] };
  if (mistake) throw usage(mistake.message, mistake.cause === "two-values" ? "Give one." : help);
  if (name === "") throw usage("--profile needs a value", help);
  if (flags.json && !(flags.list || flags.dryRun || flags.version)) {
    throw usage("--json needs --list or --dryrun", `For the client's own --json, put it after -- or a subcommand.`);
  }
  // With --profile, the first word is the client's.
  const extra = name !== undefined && flags.profile !== undefined && name !== flags.profile ? [name] : [];
  const given = [...extra, ...theirs];
  const subcommand = subcommandOf(client, given);
  const [word] = subcommand ? [] : operandsOf(client, [...extra, ...before]);
  return {
    ...flags,
    ...flags.profile === undefined && { name },
    program,
    args: given,
    subcommand,
    stray: word === undefined ? undefined : { word, followsFlag: word !== given[0] },
  };
}
