import { buildApplication, buildCommand, buildRouteMap, type Command, type CommandContext, run } from "@stricli/core";
import { Exit, KitbagError } from "../base/errors.ts";
import { nearest, unknownName } from "../base/nearest.ts";
import { type FlagName, FLAGS, type Flags, type FlagSpec, longName } from "../verbs/shared/flags.ts";
import { COMMON_FLAGS, type Verb, VERBS } from "../verbs/table.ts";
import { GROUPS, overview } from "./overview.ts";

export type Parsed = { verb: Verb; flags: Flags; args: string[] } | { help: string };

const SYNONYMS: Record<string, string> = { "--dryrun": "--dry-run", "--skill": "--only", "--agents": "--agent" };

function flagsOf(verb: Verb): FlagName[] {
  return [...verb.flags, ...COMMON_FLAGS];
}

function usageOf({ args }: Verb): string {
  const words = args && args.name + (args.max === undefined ? "..." : "");
  return `${words ? args.min ? `${words} ` : `[${words}] ` : ""}[FLAGS]`;
}

function parameterOf({ brief, value, list }: FlagSpec): object {
  return value === undefined ? { kind: "boolean", brief, optional: true, withNegated: false } : {
    kind: "parsed",
    parse: String,
    brief: `${value}: ${brief}`,
    placeholder: value,
    optional: true,
    ...list && { variadic: true },
  };
}

function commandOf(verb: Verb, onParsed: (parsed: Parsed) => void): Command<CommandContext> {
  const specs = flagsOf(verb).map((name): [FlagName, FlagSpec] => [name, FLAGS[name]]);
  const { name: placeholder, brief = "", min: minimum, max: maximum } = verb.args ?? {};
  const parameters = {
    flags: Object.fromEntries(specs.map(([name, spec]) => [longName(name), parameterOf(spec)])),
    aliases: Object.fromEntries(specs.flatMap(([name, { short }]) => short ? [[short, longName(name)]] : [])),
    ...verb.args &&
      { positional: { kind: "array", parameter: { placeholder, brief, parse: String }, minimum, maximum } },
  };
  return buildCommand({
    docs: {
      brief: verb.brief,
      customUsage: [usageOf(verb)],
      fullDescription: `${verb.brief}.\n\nEXAMPLE\n  kitbag ${verb.example}`,
    },
    // Stricli types one command's flags at compile time, and ours come from a table.
    parameters: parameters as never,
    func(given: Record<string, unknown>, ...args: string[]) {
      const present = specs.map(([name]) => [name, given[longName(name)]]).filter(([, value]) => value !== undefined);
      onParsed({ verb, flags: Object.fromEntries(present), args });
    },
  });
}

function usageError(name: string, verb: Verb, argv: readonly string[], complaint: string): KitbagError {
  const flags = flagsOf(verb).map((flag) => `--${longName(flag)}`);
  const unknown = argv.map((word) => word.split("=")[0] ?? "").find((word) =>
    word.startsWith("--") && word !== "--" && !flags.includes(word)
  );
  const match = unknown && nearest(unknown, flags);
  return new KitbagError(Exit.usage, unknown ? `unknown flag ${unknown}` : complaint.trim(), {
    remedy: `${match ? `Did you mean ${match}? ` : ""}See \`kitbag ${name} --help\`.`,
  });
}

export async function parse(typed: readonly string[]): Promise<Parsed> {
  const words = typed.map((word) => word.replace(/^--[\w-]+/, (flag) => SYNONYMS[flag] ?? flag));
  // Flags may stand before the verb.
  const verbAt = words.findIndex((word) => !/^(?:-n|--dry-run|--json)$/.test(word));
  const argv = verbAt < 0 ? ["--help"] : [...words.slice(verbAt), ...words.slice(0, verbAt)];
  const [name = ""] = argv;
  const verb = Object.hasOwn(VERBS, name) ? VERBS[name] : undefined;
  if (name === "--help" || name === "-h") return { help: overview() };
  if (!verb) {
    throw name.startsWith("-")
      ? unknownName("flag", name, ["--help", "--version"])
      : unknownName("verb", name, Object.values(GROUPS).flat());
  }
  let parsed: Parsed | undefined;
  const routes = { [name]: commandOf(verb, (result) => parsed = result) };
  const application = buildApplication(buildRouteMap({ routes, docs: { brief: "" } }), {
    name: "kitbag",
    scanner: { allowArgumentEscapeSequence: true },
    documentation: { disableAnsiColor: true, onlyRequiredInUsageLine: true },
  });
  let [help, complaint] = ["", ""];
  await run(application, argv, {
    process: { stdout: { write: (text) => help += text }, stderr: { write: (text) => complaint += text } },
  });
  if (complaint) throw usageError(name, verb, argv, complaint);
  return parsed ?? { help: help.trimEnd() };
}
