import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";

const flag = z.boolean().optional();
/** A key in the agent's main settings. */
const key = z.array(z.string());

/** How an agent reads what it finds. The rest of its declaration says only where it looks. */
export const quirksSchema = strict({
  /** Whose code reads its settings and its record of trust, and asks it what it loads. */
  client: oneOf(["claude", "codex", "copilot"]).optional(),
  /** It knows Claude Code's own frontmatter and variables, and its hook events beyond the session's start. */
  claudeExtensions: flag,
  /** It reads a project's files in each folder down to the working one: from the git root, or from `/`. */
  walksFrom: oneOf(["root", "top"]).optional(),
  /** The setting that names the files to read in a project that has none of its usual ones. */
  fallbackNames: key.optional(),
  /** A setting, with the value that makes it read a rule file that another hides. */
  readsHidden: z.tuple([key, z.string()]).optional(),
  /** A project's rule files share one limit, which this setting changes. */
  sharedLimit: key.optional(),
  limitUnit: oneOf(["bytes", "characters"]).optional(),
  stripsComments: flag,
  /** It follows an `@path` in the files of a rule folder too. */
  importsInFolders: flag,
  /** Where an `@path` may lead: a project's only into the project, or any only below its own file's project or folder. */
  confines: oneOf(["project", "all"]).optional(),
  /** A user's rule file hides a project's of the same name. */
  keysRulesByName: flag,
  /** It sends a project's instruction files once if they are equal. */
  mergesCopies: flag,
  /** It does not start while its settings cannot be parsed. */
  needsSettings: flag,
  /** Of the files that may hold its settings it reads only the first that exists, where others merge them. */
  readsOneSettingsFile: flag,
  /** What a server's name may be made of, as the inside of a character class, and how long it may be. */
  serverNames: strict({ characters: z.string().regex(/^[\w .-]+$/), length: z.number().int().min(8).optional() })
    .optional(),
  /** The variable that makes it look elsewhere for `~/.agents`. */
  sharedFolderVariable: z.string().optional(),
  /** Settings, each with the value that switches all hooks off. */
  hooksOff: z.array(z.tuple([key, z.boolean()])).optional(),
  /** It ignores a hook file that has any other key than these. */
  hookFileKeys: z.array(z.string()).optional(),
  /** The setting that lists the project's MCP servers that the user refused. */
  refusedServers: key.optional(),
  /** How many folders deep it looks for skills. */
  skillDepth: z.number().int().positive().optional(),
  /** What makes it pass over a skill. */
  refuses: z.array(
    oneOf([
      "link",
      "bom",
      "loose-yaml",
      "long-description",
      "no-name",
      "no-description",
      "long-name",
      "other-name",
      "odd-name",
    ]),
  ).optional(),
  /** `disable-model-invocation` keeps a skill from the model. */
  hidesManualSkills: flag,
  /** It knows a skill by its folder's name. */
  namesByFolder: flag,
  /** It lists two skills of one name, where others keep one. */
  listsNamesakes: flag,
  /** Unless their texts are the same. */
  mergesEqualSkills: flag,
  /** The most that it sends of a description. */
  descriptionLength: z.number().optional(),
  /** The variable that sets the room in its skill list, in the shell or under `env` in its settings. */
  skillListVariable: z.string().optional(),
  /** What happens in a full skill list, if not that the last skills lose their descriptions. */
  overflow: oneOf(["trims-evenly", "drops"]).optional(),
  /** What of a project needs a trust that cannot be read from here. */
  needsTrust: z.array(oneOf(["skills", "servers"])).optional(),
  /** A first `import` reads its folder, though it is not installed. */
  imported: flag,
  /** Paths in its folder that are one machine's state, which `import` leaves. `*` stands for any part of a name. */
  statePaths: z.array(z.string()).optional(),
  /** Keys of its settings that are such state, each with all below it. `*` stands for any one name. */
  stateKeys: z.array(key).optional(),
  /** The ending of further files in its folder that it reads as settings. They are owned entry by entry too. */
  settingsSuffix: z.string().optional(),
  /** Paths in its folder that are known to be configuration, which `import` takes whatever their type. */
  configPaths: z.array(z.string()).optional(),
});
