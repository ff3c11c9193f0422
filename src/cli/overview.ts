import { GROUPS, listed } from "../verbs/table.ts";

export function overview(): string {
  const width = Math.max(...listed().map(([name]) => name.length));
  return [
    "kitbag keeps the rules, skills and settings of every coding agent in one folder of dotfiles.",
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
    "Every verb takes --dry-run (-n), --json and --help. To begin: kitbag install codex --dry-run",
  ].join("\n");
}
