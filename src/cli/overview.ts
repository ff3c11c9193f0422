import { columns } from "../base/terminal.ts";
import { GROUPS, listed, VERBS } from "../verbs/table.ts";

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
