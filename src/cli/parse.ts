import {
  AliasNotFoundError,
  ArgumentParseError,
  buildApplication,
  buildCommand,
  buildRouteMap,
  type Command,
  type CommandContext,
  FlagNotFoundError,
  run,
  text_en,
  UnexpectedFlagError,
  UnexpectedPositionalError,
  UnsatisfiedFlagError,
  UnsatisfiedPositionalError,
} from "@stricli/core";
import { Exit, KitbagError, messageOf } from "../base/errors.ts";
import { nearest } from "../base/words.ts";
import { flagNamed, type FlagSpec, longFlags, longName } from "../runtime/entry.ts";
import type { Call } from "../verbs/shared/call.ts";
import { flagsOf, type Load, type Verb } from "../verbs/table.ts";

type Parsed = Pick<Call, "flags" | "args"> & { load: Load };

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
  const specs = Object.entries(flagsOf(verb));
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
      fullDescription: [`${verb.brief}.`, verb.details ?? [], `EXAMPLE\n  kitbag ${verb.example}`].flat().join("\n\n"),
    },
    // Stricli types one command's flags at compile time, and ours come from a table.
    parameters: parameters as never,
    func(given: Record<string, unknown>, ...args: string[]) {
      const present = specs.map(([name]) => [name, given[longName(name)]]).filter(([, value]) => value !== undefined);
      if ("load" in verb) onParsed({ load: verb.load, flags: Object.fromEntries(present), args });
    },
  });
}

/** Stricli's own formatter goes by the names of these classes, which the bundle shortens. */
function faultOf(error: unknown, name: string, { args }: Verb): string {
  if (error instanceof AliasNotFoundError) return `unknown flag -${error.input}`;
  if (error instanceof FlagNotFoundError) return `unknown flag --${error.input}`;
  if (error instanceof UnsatisfiedFlagError) return `--${error.externalFlagName} needs a value`;
  if (error instanceof UnexpectedFlagError) return `--${error.externalFlagName} is given twice`;
  if (error instanceof ArgumentParseError) return `--${error.externalFlagNameOrPlaceholder} takes no value`;
  if (error instanceof UnsatisfiedPositionalError) return `${name} needs ${error.placeholder}`;
  if (!(error instanceof UnexpectedPositionalError)) return messageOf(error);
  return `"${error.input}" is a word too many: ${name} takes ${args ? args.name : "only flags"}`;
}

export async function parse(name: string, verb: Verb, typed: readonly string[]): Promise<Parsed | { help: string }> {
  const specs = flagsOf(verb);
  // Stricli knows one long name for each flag.
  const words = typed.map((word) =>
    word.replace(/^--[\w-]+/, (flag) => {
      const known = flagNamed(specs, flag);
      return known ? `--${longName(known)}` : flag;
    })
  );
  let parsed: Parsed | undefined;
  const exceptionWhileParsingArguments = (error: unknown): string => `${faultOf(error, name, verb)}\n`;
  const routes = { [name]: commandOf(verb, (result) => parsed = result) };
  const application = buildApplication(buildRouteMap({ routes, docs: { brief: "" } }), {
    name: "kitbag",
    scanner: { allowArgumentEscapeSequence: true },
    localization: { loadText: () => ({ ...text_en, exceptionWhileParsingArguments }) },
    documentation: { disableAnsiColor: true, onlyRequiredInUsageLine: true },
  });
  let [help, complaint] = ["", ""];
  await run(application, [name, ...words], {
    process: { stdout: { write: (text) => help += text }, stderr: { write: (text) => complaint += text } },
  });
  if (!complaint) return parsed ?? { help: help.trimEnd() };
  const unknown = words.map((word) => /^--[^=]+/.exec(word)?.[0]).find((flag) => flag && !flagNamed(specs, flag));
  const match = unknown && nearest(unknown, longFlags(specs));
  const remedy = `${match ? `Did you mean ${match}? ` : ""}See \`kitbag ${name} --help\`.`;
  throw new KitbagError(Exit.usage, unknown ? `unknown flag ${unknown}` : complaint.trim().replace(/\n.*/s, ""), {
    remedy,
  });
}
