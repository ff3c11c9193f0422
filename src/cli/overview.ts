import { columns } from "../base/terminal.ts";
import { VERBS } from "../verbs/table.ts";

/** These have entry files and parsers of their own, so the table of verbs does not list them. */
const BESIDE_AN_AGENT: Record<string, string> = {
  launch: "Start Claude Code in a profile and a mode (also: claude-profile)",
  statusline: "Draw Claude Code's status line",
};

export const GROUPS: Record<string, string[]> = {
  "Install and sync": ["install", "uninstall", "sync", "update", "undo", "history"],
  "Sources": ["add", "remove", "enable", "disable", "link", "unlink", "share", "unshare", "config"],
  "Your kit": ["init", "import", "new", "lint"],
  "Look": ["list", "status", "doctor", "budget"],
  "Beside an agent or a shell": ["launch", "statusline", "hook", "snooze", "completions"],
};

export function overview(): string {
  const names = Object.values(GROUPS).flat();
  const rows = columns(names.map((name) => [name, VERBS[name]?.brief ?? BESIDE_AN_AGENT[name] ?? ""]));
  return [
    "kitbag keeps the rules, skills and settings of every coding agent in one folder of dotfiles.",
    "",
    "USAGE",
    "  kitbag VERB [ARGUMENTS] [FLAGS]",
    "  kitbag --version",
    ...Object.entries(GROUPS).flatMap((
      [title, verbs],
    ) => ["", title.toUpperCase(), ...verbs.map((name) => `  ${rows[names.indexOf(name)]}`)]),
    "",
    "Every verb takes --dry-run (-n), --json and --help. To begin: kitbag install codex --dry-run",
  ].join("\n");
}
