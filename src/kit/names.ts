// Names that the launcher and `status` need before they load anything that reads a kit.

/** How the starter kit is recorded: its path changes with every upgrade. */
export const BUILTIN = "builtin";
export const DEFAULT_PROFILE = "default";
/** In place of a mode's name: launch with none, and do not ask. */
export const NO_MODE = "none";
/** The agents that the launcher starts. */
export const CLIENT_IDS = ["claude", "codex"] as const;
/** Set in a session that was launched with `--force`, so that the hook does not warn of its profile. */
export const FORCED = "KITBAG_LAUNCH_FORCED";
/** The key of the user scope. A project's key is its root. */
export const USER = "user";
