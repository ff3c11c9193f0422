/** Every flag, once: a verb names the ones it takes. A flag with a `value` takes one; a `list` may be repeated. */
export const FLAGS = {
  dryRun: { short: "n", brief: "Show the plan and write nothing (also --dryrun)" },
  json: { brief: "Print one JSON document" },
  verbose: { brief: "List every file" },
  global: { short: "g", brief: "The user scope" },
  project: { short: "p", brief: "The project scope: the git root, else the working folder" },
  allProjects: { brief: "Every recorded project too" },
  force: { brief: "Back up and take over what is not ours, or was edited by hand" },
  yes: { short: "y", brief: "Go ahead without asking" },
  all: { brief: "Everything, without asking" },
  profile: { value: "NAME", brief: "The profile (default: default)" },
  kit: { value: "DIR", brief: "The kit's folder, or builtin for the starter kit" },
  vault: { value: "DIR", brief: 'Remember the folder for the "Brain vault:" line' },
  skillBudget: { value: "BYTES|off", brief: "Remember the room in Codex's skill list" },
  rename: { value: "OLD=NEW", list: true, brief: "Install something under another name, and remember it" },
  skip: { value: "NAME", list: true, brief: "Leave something out, and remember it" },
  check: { brief: "Write nothing, and exit 1 if the disk has drifted" },
  quiet: { short: "q", brief: "For hooks: change only text for the model, print only notices, always exit 0" },
} as const satisfies Record<string, FlagSpec>;

export interface FlagSpec {
  brief: string;
  short?: string;
  value?: string;
  list?: boolean;
  /** The flag as it is typed, where that is not its key in kebab case. */
  long?: string;
}

export type FlagName = keyof typeof FLAGS;

export type Flags = {
  -readonly [Name in FlagName]?: typeof FLAGS[Name] extends { list: true } ? string[]
    : typeof FLAGS[Name] extends { value: string } ? string
    : boolean;
};

export function longName(name: FlagName): string {
  const spec: FlagSpec = FLAGS[name];
  return spec.long ?? name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
