import type { FlagName } from "./flags.ts";
import type { Call, Result } from "./result.ts";

export interface Verb {
  brief: string;
  /** What its arguments are called, and how many it takes. */
  args?: { name: string; brief: string; min?: number; max?: number };
  /** Besides `COMMON_FLAGS`. */
  flags: FlagName[];
  example: string;
  hidden?: boolean;
  load(): Promise<{ run(call: Call): Result | Promise<Result> }>;
}

export const COMMON_FLAGS: FlagName[] = ["dryRun", "json"];
const SCOPES: FlagName[] = ["global", "project"];
const PLANNING: FlagName[] = [...SCOPES, "force", "yes", "verbose"];

export const VERBS: Record<string, Verb> = {
  install: {
    brief: "Install a profile of a kit for some agents, and keep it in sync from then on",
    args: { name: "INSTALLER", brief: "An agent's id, statusline or wezterm; with none, the profile's own list" },
    flags: ["kit", "profile", "vault", "rename", "skip", "skillBudget", ...PLANNING],
    example: "install codex --kit ~/dotfiles/agents",
    load: () => import("./verbs/install.ts"),
  },
  uninstall: {
    brief: "Remove what an installer wrote, and put back what it replaced",
    args: { name: "INSTALLER", brief: "What to uninstall" },
    flags: ["all", "profile", "allProjects", ...PLANNING],
    example: "uninstall codex -y",
    load: () => import("./verbs/uninstall.ts"),
  },
  sync: {
    brief: "Make the disk match what is installed",
    flags: ["check", "quiet", "allProjects", ...PLANNING],
    example: "sync --check",
    load: () => import("./verbs/sync.ts"),
  },
  undo: {
    brief: "Take back a transaction",
    args: { name: "ID", brief: "From the history; with none, the newest that you ran", max: 1 },
    flags: ["force", "yes", "verbose"],
    example: "undo",
    load: () => import("./verbs/undo.ts"),
  },
  history: {
    brief: "List the transactions that can be undone",
    flags: ["verbose"],
    example: "history",
    load: () => import("./verbs/history.ts"),
  },
  list: {
    brief: "List what is installed",
    flags: [...SCOPES, "allProjects"],
    example: "list --json",
    load: () => import("./verbs/list.ts"),
  },
};
