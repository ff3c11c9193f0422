// The one table of verbs. Dispatch, help, completion and the docs read it, and a test holds bin/run.sh to it.
import { STATUSLINE_SEGMENTS } from "../kit/statusline_segments.ts";
import { COMMON_FLAGS, flagNamed, type FlagSpecs, HOOK_FLAGS, STATUSLINE_FLAGS } from "../runtime/entry.ts";
import { LAUNCH_FLAGS } from "../runtime/launch/options.ts";
import { ALL_KINDS, traitsOf } from "../sources/kinds.ts";
import { type FlagName, FLAGS } from "./shared/flags.ts";

export interface Verb {
  brief: string;
  /** Follows the brief in its help. */
  details?: string;
  /** What its arguments are called, and how many it takes. */
  args?: { name: string; brief: string; min?: number; max?: number };
  /** Besides `COMMON_FLAGS`: shared ones by name, or an entry's own. */
  flags?: FlagName[];
  ownFlags?: FlagSpecs;
  example: string;
  /** Left out of the overview and of completion. */
  hidden?: boolean;
  /** When it fails, it leaves no kit in use, so the flags of `install` and `add` cannot help. */
  startsKit?: boolean;
}

/** What `kitbag new` can make. */
export const SCAFFOLDED: string[] = [
  ...ALL_KINDS.filter((kind) => traitsOf(kind).scaffold),
  "mode",
  "profile",
  "install-script",
];
export const CONFIG_KEYS = ["kit", "profile", "agents", "cooldown", "cap", "skillBudget"] as const;

const SCOPES: FlagName[] = ["global", "project"];
const PLANNING: FlagName[] = [...SCOPES, "force", "yes", "verbose"];

/** Of a source: what is taken, who gets it, how it is fetched and read, and where it is recorded. */
const CHOOSING: FlagName[] = [
  "rule",
  "only",
  "skip",
  "plugin",
  "whole",
  "mcp",
  "hooks",
  "unlisted",
  "list",
  "all",
  "rename",
  "skipRefused",
];
const PLACING: FlagName[] = ["agent", "paths", "out", "copy", "addHook"];
const READING: FlagName[] = [
  "pin",
  "unpin",
  "from",
  "link",
  "auth",
  "fullDepth",
  "allowHidden",
  "review",
  "cap",
  "cooldown",
];
const RECORDING: FlagName[] = ["share", "save", "profile"];
/** What an install remembers for later syncs. */
const CHOICES: FlagName[] = ["vault", "rename", "skip", "skillBudget", "cap", "allowHidden"];

const SOURCES = { name: "SOURCE", brief: "As it was added, or as `kitbag list` shows it", min: 1 };
const ITEMS = { name: "NAME", brief: "A skill, rule or other item", min: 1 };

function hookVerb(event: string, brief: string): Verb {
  const details = `An agent runs it with JSON on stdin. \`hooks: [${event}]\` in a profile sets it up.`;
  return { brief, details, ownFlags: HOOK_FLAGS, example: `hook ${event} --agent claude`, hidden: true };
}

/** Every verb, in the groups and the order of the overview. */
export const GROUPS: Record<string, Record<string, Verb>> = {
  "Install and sync": {
    install: {
      brief: "Install a profile of a kit for some agents, and keep it in sync from then on",
      args: {
        name: "INSTALLER",
        brief: "An agent's id, or another installer, such as statusline or hook; with none, the profile's own list",
      },
      flags: ["kit", "profile", ...CHOICES, "frozen", "noFetch", ...PLANNING],
      example: "install codex --kit ~/dotfiles/agents",
    },
    uninstall: {
      brief: "Remove what an installer wrote, and put back what it replaced",
      args: { name: "INSTALLER", brief: "What to uninstall" },
      flags: ["all", "keep", "profile", "gone", "allProjects", ...PLANNING],
      example: "uninstall codex -y",
    },
    sync: {
      brief: "Make the disk match what is installed",
      details: "What you changed on this machine is kept. --force gives it up, and with --only just the named changes.",
      flags: ["check", "quiet", "only", "noFetch", "allProjects", ...PLANNING],
      example: "sync --check",
    },
    update: {
      brief: "Fetch every source now, and install what changed",
      details:
        "It leads with new powers, and on a terminal asks before they land. --verbose adds each item's text diff.",
      args: { ...SOURCES, min: 0 },
      flags: ["quiet", "noFetch", "allProjects", ...PLANNING],
      example: "update --dry-run",
    },
    outdated: {
      brief: "List the sources that have newer commits or tags",
      flags: ["allProjects", ...SCOPES],
      example: "outdated",
    },
    undo: {
      brief: "Take back a transaction",
      args: { name: "ID", brief: "From the history; with none, the newest that you ran", max: 1 },
      flags: ["force", "yes", "verbose"],
      example: "undo",
    },
    history: {
      brief: "List the transactions that can be undone",
      flags: ["verbose"],
      example: "history",
    },
  },
  "Sources": {
    add: {
      brief: "Install skills and rules from a repository or folder, and keep them in sync",
      args: {
        name: "SOURCE",
        brief: "owner/repo, a git URL, a forge's page, PLUGIN@MARKETPLACE, or a folder",
        min: 1,
        max: 1,
      },
      flags: [...CHOOSING, ...PLACING, ...READING, ...RECORDING, "noFetch", ...PLANNING],
      example: "add acme/team-rules --rule -a claude,codex",
    },
    remove: {
      brief: "Remove a source, or one item of it",
      args: { name: "NAME", brief: "A source or an item" },
      flags: ["all", "save", "profile", ...PLANNING],
      example: "remove acme/team-rules -y",
    },
    enable: {
      brief: "Switch a disabled item on again",
      args: ITEMS,
      flags: ["save", "profile", ...PLANNING],
      example: "enable code-review",
    },
    disable: {
      brief: "Switch an item off, and keep it selected",
      args: ITEMS,
      flags: ["save", "profile", ...PLANNING],
      example: "disable code-review",
    },
    link: {
      brief: "Give a source, or an item of your own, to more agents",
      args: { name: "NAME", brief: "A source, or an item of your kit", min: 1 },
      flags: ["agent", "save", "profile", ...PLANNING],
      example: "link acme/team-rules -a codex",
    },
    unlink: {
      brief: "Take a source, or an item of your own, from some agents",
      args: { name: "NAME", brief: "A source, or an item of your kit", min: 1 },
      flags: ["agent", "save", "profile", ...PLANNING],
      example: "unlink acme/team-rules -a codex",
    },
    share: {
      brief: "Record a project's sources in its lock, for teammates",
      args: { ...SOURCES, min: 0 },
      flags: ["project", "yes", "verbose"],
      example: "share acme/team-rules",
    },
    unshare: {
      brief: "Take sources out of the project's lock, and keep them here",
      args: { ...SOURCES, min: 0 },
      flags: ["project", "yes", "verbose"],
      example: "unshare acme/team-rules",
    },
    config: {
      brief: "Show or change this machine's defaults",
      args: { name: "get|set|unset KEY VALUE", brief: `The keys are ${CONFIG_KEYS.join(", ")} and vars.NAME`, max: 3 },
      flags: ["yes", "verbose"],
      example: "config set cooldown 30m",
    },
  },
  "Your kit": {
    init: {
      brief: "Start a kit from your set-up or the starter, or clone yours",
      args: { name: "GIT-URL", brief: "A kit to clone", max: 1 },
      details:
        "On a terminal, with no kit yet, it asks what to set up. With -p it starts an empty kit in the project, for the agents of -a or else those that are in use.",
      flags: ["kit", "from", "apply", "profile", "project", "agent", "force", "yes", "verbose"],
      example: "init git@example.com:me/kit.git --apply",
      startsKit: true,
    },
    import: {
      brief: "Take this machine's set-up and its changes into the kit, or one dotfile or hand edit",
      args: {
        name: "PATH",
        brief: "A dotfile, an installed file that you edited, or a note of Claude's; with none, everything",
      },
      details:
        "With -p it lists the repository's own files in the project's kit, where they lie, and takes in teammates' edits. -a gives those agents all that they lack.",
      flags: ["only", "kit", "profile", "project", "agent", "force", "yes", "verbose"],
      example: "import --dry-run",
      startsKit: true,
    },
    push: {
      brief: "Pull, take this machine's changes into the kit, check for credentials, commit and push",
      flags: ["only", "mine", "theirs", "message", "kit", "yes", "verbose"],
      example: 'push -m "Allow npm test"',
    },
    keep: {
      brief: "Leave something as it is on this machine: it is neither pushed nor overwritten",
      args: { name: "NAME", brief: "As `kitbag status` names it, or a live file's path; with none, a list" },
      flags: ["stop", "verbose"],
      example: "keep model",
    },
    track: {
      brief: "Have this repository's learned memory, and your personal things, follow it to every clone",
      details: "Run it once in each clone. Git does not see your personal files. --stop leaves all files as they are.",
      args: {
        name: "NAME",
        brief: "For a repository without a remote; or, in a fork, the tracked repository's key",
        max: 1,
      },
      flags: ["stop", "kit", "yes", "verbose"],
      example: "track",
    },
    edit: {
      brief: "Open a file of the kit, or the kit, in your editor; then sync",
      args: {
        name: "NAME",
        brief: "An item, profile, mode, file of the kit, or live file; with none, the kit",
        max: 1,
      },
      flags: ["kit", "project", "verbose"],
      example: "edit release-notes",
    },
    new: {
      brief: "Scaffold a file in the kit",
      args: {
        name: "KIND NAME",
        brief: `The kinds are ${SCAFFOLDED.join(", ")}. The last takes no name`,
        min: 1,
        max: 2,
      },
      details:
        "A new profile is installed at once. With --provider, it asks for the token and the model on a terminal. With -a codex, it is a Codex account.",
      flags: ["kit", "project", "profile", "provider", "agent", "force", "yes", "verbose"],
      example: "new skill release-notes",
    },
    lint: {
      brief: "Check a kit or a source",
      args: { name: "DIR", brief: "With none, your kit", max: 1 },
      flags: ["strict", "notSecret", "kit"],
      example: "lint --strict",
    },
  },
  "Look": {
    list: {
      brief: "List what is installed",
      flags: [...SCOPES, "allProjects"],
      example: "list --json",
    },
    status: {
      brief: "Show what is installed, what differs from the kit, and what is not yet pushed",
      flags: [...SCOPES, "allProjects", "verbose"],
      example: "status",
    },
    diff: {
      brief: "Show what a sync would change on this machine, and what an import would change in the kit",
      flags: [...SCOPES, "allProjects"],
      example: "diff",
    },
    doctor: {
      brief: "Say what each agent would load, what it would not, and how to mend that",
      flags: ["agent", "expect", "live", "strict", "verbose"],
      example: "doctor --expect code-review --json",
    },
    budget: {
      brief: "Show what each agent carries into every conversation",
      flags: ["agent", "mode", "verbose"],
      example: "budget -a codex",
    },
  },
  "Beside an agent or a shell": {
    launch: {
      brief: "Start a client in a profile and a mode (also: claude-profile, codex-profile)",
      details:
        `Every other word goes to the client, as does all after --. A dry run prints the command and its masked environment.
On a terminal it asks for the profile and mode that are still open. --json needs --list or a dry run.`,
      args: { name: "PROFILE", brief: "A profile or a preset", max: 1 },
      ownFlags: LAUNCH_FLAGS,
      example: "launch work --mode deep-work --continue",
    },
    statusline: {
      brief: "Draw Claude Code's status line",
      details:
        `It reads the JSON on stdin. Run by hand, it shows the mode of the last launch. \`kitbag install statusline\` sets it up.
The segments are ${STATUSLINE_SEGMENTS.join(",")}.`,
      ownFlags: STATUSLINE_FLAGS,
      example: "statusline --ascii",
    },
    hook: {
      brief: "What an agent runs on an event",
      args: { name: "EVENT", brief: "session-start, guard or nudge", max: 1 },
      flags: ["agent"],
      example: "hook session-start --agent claude --dry-run",
    },
    "hook session-start": hookVerb(
      "session-start",
      "Sync, and print the session prompts and any warnings in the agent's form",
    ),
    "hook guard": hookVerb(
      "guard",
      "Ask before a tool call installs dependencies, destroys work or writes to a secret file",
    ),
    "hook nudge": hookVerb(
      "nudge",
      "Ask once in a long conversation for session-retro",
    ),
    "mcp-serve": {
      brief: "Be an MCP server on stdio with no tools, which syncs once when it starts",
      example: "mcp-serve",
      hidden: true,
    },
    snooze: {
      brief: "Silence one start-up check's warning in this project",
      args: { name: "CHECK", brief: "As the banner names it", min: 1, max: 1 },
      flags: ["forever", "off"],
      example: "snooze vault-hub --forever",
    },
    "shell-init": {
      brief: "Print shell functions that send plain claude and codex through the launcher",
      details: "Its first line says what to add to your shell's start-up file. kitbag edits none.",
      args: { name: "SHELL", brief: "bash, zsh or fish", min: 1, max: 1 },
      flags: ["aliases"],
      example: "shell-init bash",
    },
    completions: {
      brief: "Print shell completions for kitbag and the launchers",
      args: { name: "SHELL", brief: "bash, zsh or fish", min: 1, max: 1 },
      example: "completions bash",
    },
    __complete: {
      brief: "Answer a shell's completion script",
      args: { name: "WORD", brief: "The shell, then the command and each word behind a colon", min: 2 },
      example: "__complete fish :kitbag :install :co",
      hidden: true,
    },
  },
};

export const VERBS: Record<string, Verb> = Object.assign(Object.create(null), ...Object.values(GROUPS));

/** The verbs that a person types. */
export function listed(verbs = VERBS): [string, Verb][] {
  return Object.entries(verbs).filter(([, { hidden }]) => !hidden);
}

export function flagsOf({ flags = [], ownFlags }: Verb): FlagSpecs {
  return { ...Object.fromEntries(flags.map((name) => [name, FLAGS[name]])), ...ownFlags, ...COMMON_FLAGS };
}

/** The verb that a command line names, and its other words. `help`, or the common flags, may stand before the verb. */
export function findVerb(typed: readonly string[]): { name: string; verb?: Verb; words: string[] } {
  const argv = typed[0] === "help" ? [...typed.slice(1), "--help"] : typed;
  const at = [...argv, ""].findIndex((word) => !flagNamed(COMMON_FLAGS, word));
  const length = VERBS[`${argv[at]} ${argv[at + 1]}`] ? 2 : 1;
  const name = at < argv.length ? argv.slice(at, at + length).join(" ") : "--help";
  return { name, verb: VERBS[name], words: argv.toSpliced(at, length) };
}
