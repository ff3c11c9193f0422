/**
 * An agent, as data. A path starts with `~/`, with `{home}/` for the agent's own folder, or else at the project's root.
 */
export interface Agent {
  id: string;
  name: string;
  /** When its facts were last checked, and against which release if it was run. */
  checked: { date: string; version?: string };
  home: {
    default: string;
    /** The first of these that is set moves it. */
    variables?: { name: string; append?: string }[];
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
}

export interface RulePlace {
  /** A file that the user shares, where we keep a block. */
  file: string;
  /** While one of these exists, the agent does not read this place. */
  hiddenBy?: string[];
  /** Even an empty one hides it. */
  hiddenByEmpty?: boolean;
  /** The agent stops reading after this many bytes. */
  limit?: number;
}
