import { counted } from "../base/words.ts";

interface ContentKind {
  /** Where a kit or a source keeps it. */
  folder: string;
  plural: string;
  /** Its frontmatter's `name` names it. Otherwise its path does. */
  namesItself?: boolean;
  /** It is part of every conversation, so a source publishes it only when told to. */
  alwaysLoaded?: boolean;
  /** It can be limited to some files, and counts towards a source's cap. */
  takesPaths?: boolean;
  /** The key by which a Claude plugin's manifest names more paths that hold it. */
  pluginKey?: string;
  /** For a definition, which is one file in a folder of the agent's: the key of that place in a declaration. */
  place?: string;
  /** The text that `kitbag new` starts one with. */
  scaffold?(name: string): string;
}

/** Every kind of content. */
export const KINDS = {
  skill: {
    folder: "skills",
    plural: "skills",
    namesItself: true,
    pluginKey: "skills",
    scaffold: (name) =>
      `---\nname: "${name}"\ndescription: Say what this skill does, then when to use it, with the phrases that a person would really type.\n---\n\n` +
      `# ${name}\n\n1. List the steps.\n\n## Stop point\n\nSay where the agent stops and reports.\n\n## Never\n\n- Say what it must not do.\n`,
  },
  rule: {
    folder: "rules",
    plural: "rules",
    alwaysLoaded: true,
    takesPaths: true,
    scaffold: (name) => `## ${name}\n\n- Say what the agent should do, and why.\n`,
  },
  memory: {
    folder: "memories",
    plural: "memories",
    namesItself: true,
    alwaysLoaded: true,
    takesPaths: true,
    scaffold: (name) =>
      `---\nname: "${name}"\ndescription: Say in one line what this memory holds and when it matters, since only this line is always loaded.\n---\n\nWrite down the details.\n`,
  },
  subagent: { folder: "agents", plural: "subagents", namesItself: true, pluginKey: "agents", place: "subagents" },
  command: { folder: "commands", plural: "commands", pluginKey: "commands", place: "commands" },
  "output-style": {
    folder: "output-styles",
    plural: "output styles",
    pluginKey: "outputStyles",
    place: "outputStyles",
  },
  prompt: { folder: "prompts/session-start", plural: "prompts", alwaysLoaded: true },
} as const satisfies Record<string, ContentKind>;

export type Kind = keyof typeof KINDS;
export type DefinitionKind = { [K in Kind]: typeof KINDS[K] extends { place: string } ? K : never }[Kind];

export const ALL_KINDS = Object.keys(KINDS) as Kind[];
export const DEFINITION_KINDS: DefinitionKind[] = ALL_KINDS.filter(isDefinition);

/** The top-level folders of a source that hold content. */
export const CONTENT_FOLDERS: string[] = ALL_KINDS.map((kind) => KINDS[kind].folder.replace(/\/.*/, ""));

export function traitsOf(kind: Kind): ContentKind {
  return KINDS[kind];
}

export function isDefinition(kind: Kind): kind is DefinitionKind {
  return "place" in KINDS[kind];
}

export function countedKind(count: number, kind: Kind): string {
  return counted(count, kind, KINDS[kind].plural);
}
