import { HELP } from "../../runtime/launch/options.ts";
import { type FlagName, FLAGS, type FlagSpec, longName } from "../shared/flags.ts";
import { COMMON_FLAGS, type Verb, VERBS } from "../table.ts";

export interface Option extends FlagSpec {
  long: string;
}

/** What may follow a verb. */
export interface Grammar extends Pick<Verb, "brief"> {
  args?: { name: string; max?: number };
  options: Option[];
}

const HELP_OPTION: Option = { long: "help", short: "h", brief: "Print the help" };

function optionOf(name: FlagName): Option {
  return { long: longName(name), ...FLAGS[name] };
}

/** The launcher parses its own flags, and its help is the one place that describes them. */
function launchOptions(): Option[] {
  return [...HELP.matchAll(/^ {2}--([\w-]+)(?:, -(\w)| ([A-Z]+))? +(.+)$/gm)]
    .map(([, long = "", short, value, brief = ""]) => ({ long, short, value, brief }));
}

/** Every verb that a person types. */
export function grammars(): Map<string, Grammar> {
  const verbs = Object.entries(VERBS).filter(([, { hidden }]) => !hidden)
    .map(([name, { brief, args, flags }]): [string, Grammar] => [
      name,
      { brief, args, options: [...[...flags, ...COMMON_FLAGS].map(optionOf), HELP_OPTION] },
    ]);
  return new Map(verbs).set("launch", {
    brief: "Start Claude Code in a profile and a mode",
    args: { name: "PROFILE", max: 1 },
    options: launchOptions(),
  }).set("statusline", {
    brief: "Print Claude Code's statusline",
    options: [
      { long: "segments", value: "NAME,...", brief: "What to show, in order" },
      { long: "ascii", brief: "Draw with ASCII alone" },
      ...COMMON_FLAGS.map(optionOf),
      HELP_OPTION,
    ],
  });
}
