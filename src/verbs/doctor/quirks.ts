// How each client reads what it finds. The declarations say only where it looks. Agents not listed get the defaults.
import type { Agent } from "../../agents/agent.ts";

export type SkillFlaw =
  | "link"
  | "bom"
  | "loose-yaml"
  | "long-description"
  | "no-name"
  | "no-description"
  | "long-name"
  | "other-name";

export interface Quirks {
  /** It reads a project's files in each folder down to the working one: from the git root, or from `/`. */
  walksFrom?: "root" | "top";
  stripsComments?: boolean;
  /** It follows an `@path` in the files of a rule folder too. */
  importsInFolders?: boolean;
  /** Where an `@path` may lead: a project's only into the project, or any only below its own file's project or folder. */
  confines?: "project" | "all";
  /** A user's rule file hides a project's of the same name. */
  keysRulesByName?: boolean;
  /** It sends a project's instruction files once if they are equal. */
  mergesCopies?: boolean;
  /** It does not start while its settings cannot be parsed. */
  needsSettings?: boolean;
  /** Keys of the hook's settings file, each with the value that switches all hooks off. */
  hooksOff?: [key: string[], value: boolean][];
  /** How many folders deep it looks for skills. */
  skillDepth?: number;
  refuses?: SkillFlaw[];
  /** `disable-model-invocation` keeps a skill from the model. */
  hidesManualSkills?: boolean;
  /** It knows a skill by its folder's name. */
  namesByFolder?: boolean;
  /** It lists two skills of one name, where others keep one. */
  listsTwins?: boolean;
  /** The most that it sends of a description. */
  descriptionLength?: number;
  /** What happens in a full skill list, if not that the last skills lose their descriptions. */
  overflow?: "trims-evenly" | "drops";
  /** What of a project needs a trust that cannot be read from here. */
  needsTrust?: ("skills" | "servers")[];
}

const NESTED = 6;
const ALL_HOOKS_OFF: Quirks["hooksOff"] = [[["disableAllHooks"], true]];

const QUIRKS: Record<string, Quirks> = {
  claude: {
    walksFrom: "top",
    stripsComments: true,
    importsInFolders: true,
    confines: "project",
    hidesManualSkills: true,
    namesByFolder: true,
    descriptionLength: 1536,
  },
  codex: {
    walksFrom: "root",
    needsSettings: true,
    skillDepth: NESTED,
    refuses: ["link", "bom", "no-description", "long-name"],
    listsTwins: true,
    descriptionLength: 1024,
    overflow: "trims-evenly",
  },
  gemini: {
    needsTrust: ["servers"],
    confines: "all",
    needsSettings: true,
    refuses: ["no-name", "no-description"],
    hooksOff: [[["hooksConfig", "enabled"], false]],
  },
  qwen: {
    needsTrust: ["servers"],
    confines: "all",
    refuses: ["no-name", "no-description"],
    hidesManualSkills: true,
    hooksOff: ALL_HOOKS_OFF,
  },
  copilot: {
    mergesCopies: true,
    skillDepth: NESTED,
    refuses: ["loose-yaml", "long-description"],
    hidesManualSkills: true,
    needsTrust: ["servers"],
  },
  opencode: { needsSettings: true, skillDepth: NESTED, refuses: ["no-name"] },
  pi: {
    walksFrom: "top",
    skillDepth: NESTED,
    refuses: ["loose-yaml", "no-description"],
    hidesManualSkills: true,
    needsTrust: ["skills", "servers"],
  },
  cline: { keysRulesByName: true, refuses: ["loose-yaml"], descriptionLength: 0 },
  dsh: { refuses: ["loose-yaml", "no-name"], hidesManualSkills: true, descriptionLength: 1024 },
  amp: { refuses: ["other-name"], needsTrust: ["servers"] },
  zed: { refuses: ["other-name"], overflow: "drops", needsTrust: ["skills"] },
  warp: { listsTwins: true, needsTrust: ["servers"] },
};

export function quirksOf({ id }: Agent): Quirks {
  return Object.hasOwn(QUIRKS, id) && QUIRKS[id] || {};
}
