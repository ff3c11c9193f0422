import { columns } from "../base/terminal.ts";
import { type FlagSpec, longName } from "../runtime/entry.ts";
import { flagsOf, GROUPS, listed, type Verb, VERBS } from "../verbs/table.ts";

const PURPOSE = "kitbag keeps the rules, skills and settings of every coding agent in one folder of dotfiles.";
const DAILY = ["init", "status", "sync", "push", "add", "doctor", "undo"];

/** What bare `kitbag` shows. */
export function dailyOverview(): string {
  const groups = Object.entries(GROUPS).map(([title, verbs]) => [
    title,
    listed(verbs).map(([name]) => name).filter((name) => !DAILY.includes(name)).join(" "),
  ]);
  return [
    PURPOSE,
    "",
    "EVERY DAY",
    ...columns(DAILY.map((name) => [name, VERBS[name]?.brief ?? ""])).map((line) => `  ${line}`),
    "",
    "MORE",
    ...columns(groups).map((line) => `  ${line}`),
    "",
    "To begin: kitbag init. `kitbag --help` explains every verb, and `kitbag VERB --help` one.",
  ].join("\n");
}

export function overview(): string {
  const width = Math.max(...listed().map(([name]) => name.length));
  return [
    PURPOSE,
    "",
    "USAGE",
    "  kitbag VERB [ARGUMENTS] [FLAGS]",
    "  kitbag --version",
    ...Object.entries(GROUPS).flatMap(([title, verbs]) => [
      "",
      title.toUpperCase(),
      ...listed(verbs).map(([name, { brief }]) => `  ${name.padEnd(width)}  ${brief}`),
    ]),
    "",
    "Every verb takes --dry-run (-n), --json and --help. To begin: kitbag init",
  ].join("\n");
}

function section(title: string, lines: readonly string[]): string {
  return [title, ...lines.map((line) => `  ${line}`)].join("\n");
}

function flagRow([name, { short, value, list, brief = "" }]: [string, FlagSpec]): string[] {
  const spelled = `${short ? `-${short}` : "  "} [--${longName(name)}]${list ? "..." : ""}`;
  return [spelled, value ? `${value}: ${brief}` : brief];
}

/** What `kitbag VERB --help` shows. */
export function helpOf(name: string, verb: Verb): string {
  const { args } = verb;
  const words = args ? args.name + (args.max === undefined ? "..." : "") : "";
  const usage = args ? `${args.min ? words : `[${words}]`} [FLAGS]` : "[FLAGS]";
  const flags = [
    ...Object.entries(flagsOf(verb)).map(flagRow),
    ["-h  --help", "Print this help"],
    ["    --", "Take all further words as arguments"],
  ];
  return [
    section("USAGE", [`kitbag ${name} ${usage}`, `kitbag ${name} --help`]),
    `${verb.brief}.`,
    verb.details,
    section("EXAMPLE", [`kitbag ${verb.example}`]),
    section("FLAGS", columns(flags)),
    args && section("ARGUMENTS", [`${words}  ${args.brief}`]),
  ].filter(Boolean).join("\n\n");
}
