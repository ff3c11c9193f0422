/** Every flag, once: a verb names the ones it takes. A flag with a `value` takes one; a `list` may be repeated. */
export const FLAGS = {
  dryRun: { short: "n", brief: "Show the plan and write nothing (also --dryrun)" },
  json: { brief: "Print one JSON document" },
  verbose: { brief: "List every file" },
  global: { short: "g", brief: "The user scope" },
  project: { short: "p", brief: "The project scope: the git root, else the working folder" },
  allProjects: { brief: "Every recorded project too" },
  gone: { brief: "Forget the recorded projects whose folders are gone" },
  force: { brief: "Back up and take over what is not ours, or was edited by hand" },
  yes: { short: "y", brief: "Go ahead without asking" },
  all: { brief: "Everything, without asking" },
  profile: { value: "NAME", brief: "The profile (default: default)" },
  kit: { value: "DIR", brief: "The kit's folder, or builtin for the starter kit" },
  vault: { value: "DIR", brief: 'Remember the folder for the "Brain vault:" line' },
  skillBudget: { value: "BYTES|off", brief: "Remember the room in Codex's skill list" },
  rename: { value: "OLD=NEW", list: true, brief: "Install something under another name, and remember it" },
  skip: { value: "NAME", list: true, brief: "Leave something out, and remember it" },
  frozen: { brief: "Install the project's lock, and fail if anything differs from it" },
  noFetch: { brief: "Use the store as it is" },
  pin: { value: "REF", brief: "Stay on this branch, tag or commit" },
  unpin: { brief: "Follow its default branch again" },
  from: { value: "SUBDIR", brief: "Take the content from this folder of the source" },
  plugin: { value: "NAME", list: true, brief: "Take only this plugin of a marketplace" },
  only: { short: "s", value: "NAME", list: true, brief: "Take only these items (also --skill)" },
  agent: { short: "a", value: "ID", list: true, brief: "The agents, separated by commas" },
  mcp: { value: "NAME", list: true, brief: "Install this server of its .mcp.json" },
  rule: { brief: "Publish its rules, memories and prompts in the always-loaded layer" },
  paths: { value: "GLOB", list: true, brief: "Limit its rules and memories to these files" },
  out: { short: "o", value: "DIR", brief: "Write its rules to a file in this folder, for no agent" },
  list: { short: "l", brief: "Show what it has, and install nothing" },
  link: { brief: "Read a folder live, not from a copy" },
  copy: { brief: "Copy memories, where they would be linked" },
  auth: { brief: "Let a token be read for it, and remember that" },
  fullDepth: { brief: "Look for skills in every subfolder" },
  allowHidden: { brief: "Accept hidden characters, and remember that" },
  cap: { value: "N", brief: "Remember how many rules and memories one source may publish" },
  cooldown: { value: "DURATION", brief: "Remember how long a sync waits before it fetches again" },
  addHook: { brief: "Also register the session-start hook" },
  share: { brief: "Record it in the project's lock, for teammates" },
  save: { brief: "Edit the profile's manifest, so that the change travels with the kit" },
  apply: { brief: "Install every profile of the kit" },
  strict: { brief: "Count warnings as problems" },
  expect: { value: "NAME", list: true, brief: "Exit 1 unless this rule or skill would load" },
  live: { brief: "Also ask the clients that can answer without a model" },
  forever: { brief: "For good, not for a week" },
  off: { brief: "End the snooze" },
  check: { brief: "Write nothing, and exit 1 if the disk has drifted" },
  quiet: { short: "q", brief: "For hooks: change only text for the model, print only notices, always exit 0" },
} as const satisfies Record<string, FlagSpec>;

export interface FlagSpec {
  brief: string;
  short?: string;
  value?: string;
  list?: boolean;
}

export type FlagName = keyof typeof FLAGS;

export type Flags = {
  -readonly [Name in FlagName]?: typeof FLAGS[Name] extends { list: true } ? string[]
    : typeof FLAGS[Name] extends { value: string } ? string
    : boolean;
};

export function longName(name: FlagName): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
