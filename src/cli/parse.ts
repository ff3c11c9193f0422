import { buildApplication, buildCommand, buildRouteMap, type Command, type CommandContext, run } from "@stricli/core";
import { Exit, KitbagError } from "../base/errors.ts";
import { nearest } from "../base/nearest.ts";
import { flagNamed, type FlagSpec, longFlags, longName } from "../runtime/entry.ts";
import type { Call } from "../verbs/shared/call.ts";
import { flagsOf, type Verb } from "../verbs/table.ts";

type Parsed = Pick<Call, "flags" | "args">;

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
      onParsed({ flags: Object.fromEntries(present), args });
    },
  });
}

/** Runs Stricli on one verb, and gives what it parsed or would have printed. */
async function runStricli(
  name: string,
  verb: Verb,
  words: readonly string[],
): Promise<{ parsed?: Parsed; printed: string }> {
  let parsed: Parsed | undefined;
  let printed = "";
  const routes = { [name]: commandOf(verb, (result) => parsed = result) };
  const application = buildApplication(buildRouteMap({ routes, docs: { brief: "" } }), {
    name: "kitbag",
    scanner: { allowArgumentEscapeSequence: true },
    documentation: { disableAnsiColor: true, onlyRequiredInUsageLine: true },
  });
  const stream = { write: (text: string) => printed += text };
  await run(application, [name, ...words], { process: { stdout: stream, stderr: stream } });
  return { parsed, printed: printed.trim() };
}

export async function helpOf(name: string, verb: Verb): Promise<string> {
  return (await runStricli(name, verb, ["--help"])).printed;
}

export async function parse(name: string, verb: Verb, typed: readonly string[]): Promise<Parsed> {
  const specs = flagsOf(verb);
  // Stricli knows one long name for each flag.
  const words = typed.map((word) =>
    word.replace(/^--[\w-]+/, (flag) => {
      const known = flagNamed(specs, flag);
      return known ? `--${longName(known)}` : flag;
    })
  );
  const { parsed, printed } = await runStricli(name, verb, words);
  if (parsed) return parsed;
  const unknown = words.map((word) => /^--[^=]+/.exec(word)?.[0]).find((flag) => flag && !flagNamed(specs, flag));
  const match = unknown && nearest(unknown, longFlags(specs));
  throw new KitbagError(Exit.usage, unknown ? `unknown flag ${unknown}` : printed, {
    remedy: `${match ? `Did you mean ${match}? ` : ""}See \`kitbag ${name} --help\`.`,
  });
}
