import { ALL_KINDS, traitsOf } from "../sources/kinds.ts";
import type { Call, Result } from "./shared/call.ts";
import type { FlagName } from "./shared/flags.ts";

export interface Verb {
  brief: string;
  /** What its arguments are called, and how many it takes. */
  args?: { name: string; brief: string; min?: number; max?: number };
  /** Besides `COMMON_FLAGS`. */
  flags: FlagName[];
  example: string;
  hidden?: boolean;
  /** When it fails, it leaves no kit in use, so the flags of `install` and `add` cannot help. */
  startsKit?: boolean;
  load(): Promise<{ run(call: Call): Result | Promise<Result> }>;
}

export const COMMON_FLAGS: FlagName[] = ["dryRun", "json"];
/** What `kitbag new` can make. */
export const SCAFFOLDED: string[] = [...ALL_KINDS.filter((kind) => traitsOf(kind).scaffold), "mode", "profile"];

const SCOPES: FlagName[] = ["global", "project"];
const PLANNING: FlagName[] = [...SCOPES, "force", "yes", "verbose"];

const SOURCES = { name: "SOURCE", brief: "As it was added, or as `kitbag list` shows it", min: 1 };
const ITEMS = { name: "NAME", brief: "A skill, rule or other item", min: 1 };

function sourceVerb(name: keyof typeof import("./sources/mod.ts").verbs): Verb["load"] {
  return async () => ({ run: (await import("./sources/mod.ts")).verbs[name] });
}

export const VERBS: Record<string, Verb> = {
  install: {
    brief: "Install a profile of a kit for some agents, and keep it in sync from then on",
    args: {
      name: "INSTALLER",
      brief: "An agent's id, or another installer, such as statusline or hook; with none, the profile's own list",
    },
    flags: [
      "kit",
      "profile",
      "vault",
      "rename",
      "skip",
      "skillBudget",
      "cap",
      "allowHidden",
      "frozen",
      "noFetch",
      ...PLANNING,
    ],
    example: "install codex --kit ~/dotfiles/agents",
    load: () => import("./install/mod.ts"),
  },
  uninstall: {
    brief: "Remove what an installer wrote, and put back what it replaced",
    args: { name: "INSTALLER", brief: "What to uninstall" },
    flags: ["all", "profile", "gone", "allProjects", ...PLANNING],
    example: "uninstall codex -y",
    load: () => import("./uninstall.ts"),
  },
  sync: {
    brief: "Make the disk match what is installed",
    flags: ["check", "quiet", "noFetch", "allProjects", ...PLANNING],
    example: "sync --check",
    load: () => import("./sync/mod.ts"),
  },
  update: {
    brief: "Fetch every source now, and install what changed",
    args: { ...SOURCES, min: 0 },
    flags: ["quiet", "noFetch", "allProjects", ...PLANNING],
    example: "update --dry-run",
    load: () => import("./update.ts"),
  },
  add: {
    brief: "Install skills and rules from a repository or folder, and keep them in sync",
    args: { name: "SOURCE", brief: "owner/repo, a git URL, or a folder", min: 1, max: 1 },
    flags: [
      "rule",
      "agent",
      "only",
      "skip",
      "plugin",
      "mcp",
      "list",
      "all",
      "rename",
      "pin",
      "unpin",
      "from",
      "paths",
      "out",
      "link",
      "copy",
      "auth",
      "fullDepth",
      "allowHidden",
      "cap",
      "cooldown",
      "addHook",
      "share",
      "save",
      "profile",
      "noFetch",
      ...PLANNING,
    ],
    example: "add acme/team-rules --rule -a claude,codex",
    load: () => import("./add/mod.ts"),
  },
  remove: {
    brief: "Remove a source, or one item of it",
    args: { name: "NAME", brief: "A source or an item" },
    flags: ["all", "save", "profile", ...PLANNING],
    example: "remove acme/team-rules -y",
    load: sourceVerb("remove"),
  },
  enable: {
    brief: "Switch a disabled item on again",
    args: ITEMS,
    flags: ["save", "profile", ...PLANNING],
    example: "enable code-review",
    load: sourceVerb("enable"),
  },
  disable: {
    brief: "Switch an item off, and keep it selected",
    args: ITEMS,
    flags: ["save", "profile", ...PLANNING],
    example: "disable code-review",
    load: sourceVerb("disable"),
  },
  link: {
    brief: "Give a source to more agents, without fetching",
    args: SOURCES,
    flags: ["agent", "save", "profile", ...PLANNING],
    example: "link acme/team-rules -a codex",
    load: sourceVerb("link"),
  },
  unlink: {
    brief: "Take a source from some agents",
    args: SOURCES,
    flags: ["agent", "save", "profile", ...PLANNING],
    example: "unlink acme/team-rules -a codex",
    load: sourceVerb("unlink"),
  },
  share: {
    brief: "Record a project's sources in its lock, for teammates",
    args: { ...SOURCES, min: 0 },
    flags: ["project", "yes", "verbose"],
    example: "share acme/team-rules",
    load: sourceVerb("share"),
  },
  unshare: {
    brief: "Take sources out of the project's lock, and keep them here",
    args: { ...SOURCES, min: 0 },
    flags: ["project", "yes", "verbose"],
    example: "unshare acme/team-rules",
    load: sourceVerb("unshare"),
  },
  init: {
    brief: "Start a kit from the starter, or clone yours, and make it the default",
    args: { name: "GIT-URL", brief: "A kit to clone", max: 1 },
    flags: ["kit", "apply", "profile", "force", "yes", "verbose"],
    example: "init git@example.com:me/kit.git --apply",
    startsKit: true,
    load: () => import("./init/mod.ts"),
  },
  import: {
    brief: "Turn your existing set-up into a kit, or add one dotfile or hand edit to it",
    args: { name: "PATH", brief: "A dotfile, or an installed file that you edited; with none, everything" },
    flags: ["kit", "profile", "force", "yes", "verbose"],
    example: "import --dry-run",
    startsKit: true,
    load: () => import("./import/mod.ts"),
  },
  new: {
    brief: "Scaffold a file in the kit",
    args: { name: "KIND NAME", brief: `The kinds are ${SCAFFOLDED.join(", ")}`, min: 2, max: 2 },
    flags: ["kit", "profile", "yes", "verbose"],
    example: "new skill release-notes",
    load: () => import("./new.ts"),
  },
  lint: {
    brief: "Check a kit or a source",
    args: { name: "DIR", brief: "With none, your kit", max: 1 },
    flags: ["strict", "kit"],
    example: "lint --strict",
    load: () => import("./lint/mod.ts"),
  },
  status: {
    brief: "Show what is installed, what has drifted, and what is not yet pushed",
    flags: [...SCOPES, "allProjects", "verbose"],
    example: "status",
    load: () => import("./status/mod.ts"),
  },
  completions: {
    brief: "Print shell completions for kitbag and claude-profile",
    args: { name: "SHELL", brief: "bash, zsh or fish", min: 1, max: 1 },
    flags: [],
    example: "completions bash",
    load: () => import("./completions/mod.ts"),
  },
  __complete: {
    brief: "Answer a shell's completion script",
    args: { name: "WORD", brief: "The shell, then the command and each word behind a colon", min: 2 },
    flags: [],
    example: "__complete fish :kitbag :install :co",
    hidden: true,
    load: () => import("./completions/answer.ts"),
  },
  doctor: {
    brief: "Say what each agent would load, what it would not, and how to mend that",
    flags: ["agent", "expect", "live", "verbose"],
    example: "doctor --expect code-review --json",
    load: () => import("./doctor/mod.ts"),
  },
  budget: {
    brief: "Show what each agent carries into every conversation",
    flags: ["agent", "verbose"],
    example: "budget -a codex",
    load: () => import("./budget/mod.ts"),
  },
  snooze: {
    brief: "Silence one start-up check's warning in this project",
    args: { name: "CHECK", brief: "As the banner names it", min: 1, max: 1 },
    flags: ["forever", "off"],
    example: "snooze vault-hub --forever",
    load: () => import("./snooze.ts"),
  },
  hook: {
    brief: "What an agent runs on an event",
    args: { name: "EVENT", brief: "session-start, guard or nudge", max: 1 },
    flags: ["agent"],
    example: "hook session-start --agent claude --dry-run",
    load: () => import("./hook.ts"),
  },
  config: {
    brief: "Show or change this machine's defaults",
    args: {
      name: "get|set|unset KEY VALUE",
      brief: "The keys are kit, agents, cooldown, cap, skillBudget and vars.NAME",
      max: 3,
    },
    flags: ["yes", "verbose"],
    example: "config set cooldown 30m",
    load: () => import("./config.ts"),
  },
  undo: {
    brief: "Take back a transaction",
    args: { name: "ID", brief: "From the history; with none, the newest that you ran", max: 1 },
    flags: ["force", "yes", "verbose"],
    example: "undo",
    load: () => import("./undo.ts"),
  },
  history: {
    brief: "List the transactions that can be undone",
    flags: ["verbose"],
    example: "history",
    load: () => import("./history.ts"),
  },
  list: {
    brief: "List what is installed",
    flags: [...SCOPES, "allProjects"],
    example: "list --json",
    load: () => import("./list.ts"),
  },
};
