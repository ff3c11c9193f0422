/**
 * An agent, as data. A path starts with `~/`, with `{home}/` for the agent's own folder, or else at the project's root.
 */
export interface Agent {
  id: string;
  aliases?: string[];
  name: string;
  /** When its facts were last checked, and against which release if it was run. */
  checked: { date: string; version?: string };
  /** Its command. With that on PATH, or its folder on the disk, it counts as present. */
  command?: string;
  home: {
    default: string;
    /** The first of these that is set moves it. */
    variables?: { name: string; append?: string; unless?: string }[];
  };
  user: Loading;
  project: Loading;
  /** The room for the list of skills that the model is sent. */
  skillList?: { bytes: number; builtIn?: { described: number; named: number } };
}

/** What an agent loads at one scope. Places stand in our order of preference. */
export interface Loading {
  rules: RulePlace[];
  skills: string[];
  subagents?: { folder: string; format: "claude" };
  commands?: { folder: string; format: "claude" };
  mcp?: McpPlace;
}

export interface McpPlace {
  /** Of several, the first that exists. */
  file: string | string[];
  /** The file while the agent's folder is the default one, where that differs. */
  defaultFile?: string;
  format: "json" | "jsonc" | "toml";
  key: string[];
  /** `command`, `args` and `env`, unless given. */
  shape?: "codex" | "opencode";
  /** How it refers to the variable NAME, if it can. */
  variable?: string;
  /** It also understands `${NAME:-default}`. */
  defaults?: boolean;
  /** The key for an HTTP server's address, and the `type` that it needs. */
  http?: { url?: string; type?: string; sse?: { url?: string; type?: string } };
}

export interface RulePlace {
  /** A file that the user shares, where we keep a block, or a folder of rule files, where we keep our own. */
  file?: string;
  folder?: string;
  /** Whether we may write there for this agent. A place that we never write still counts when another agent's is. */
  write?: "never" | "if-present";
  /** While one of these exists, the agent does not read this place. */
  hiddenBy?: string[];
  /** Even an empty one hides it. */
  hiddenByEmpty?: boolean;
  /** So does one in a folder above the project. */
  hiddenFromAbove?: boolean;
  /** The agent loads what an `@path` in this file names. */
  imports?: boolean;
  /** The agent stops reading after this many bytes. */
  limit?: number;
  /** The frontmatter that limits a rule file to some paths. */
  scoping?: "paths";
}
