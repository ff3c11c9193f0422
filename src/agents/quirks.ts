import * as z from "zod/mini";
import { oneOf, strict } from "../formats/validate.ts";

const flag = z.optional(z.boolean());
/** A key in the agent's main settings. */
const key = z.array(z.string());

/** How an agent reads what it finds. The rest of its declaration says only where it looks. */
export const quirksSchema = strict({
  /** Whose code reads its settings and its record of trust, and asks it what it loads. */
  client: z.optional(oneOf(["claude", "codex", "copilot"])),
  /** It knows Claude Code's own frontmatter and variables, and its hook events beyond the session's start. */
  claudeExtensions: flag,
  /** It reads a project's files in each folder down to the working one: from the git root, or from `/`. */
  walksFrom: z.optional(oneOf(["root", "top"])),
  /** The setting that names the files to read in a project that has none of its usual ones. */
  fallbackNames: z.optional(key),
  /** A setting, with the value that makes it read a rule file that another hides. */
  readsHidden: z.optional(z.tuple([key, z.string()])),
  /** A project's rule files share one limit, which this setting changes. */
  sharedLimit: z.optional(key),
  limitUnit: z.optional(oneOf(["bytes", "characters"])),
  stripsComments: flag,
  /** It follows an `@path` in the files of a rule folder too. */
  importsInFolders: flag,
  /** Where an `@path` may lead: a project's only into the project, or any only below its own file's project or folder. */
  confines: z.optional(oneOf(["project", "all"])),
  /** A user's rule file hides a project's of the same name. */
  keysRulesByName: flag,
  /** It sends a project's instruction files once if they are equal. */
  mergesCopies: flag,
  /** It does not start while its settings cannot be parsed. */
  needsSettings: flag,
  /** Of the files that may hold its settings it reads only the first that exists, where others merge them. */
  readsOneSettingsFile: flag,
  /** What a server's name may be made of, as the inside of a character class, and how long it may be. */
  serverNames: z.optional(
    strict({
      characters: z.string().check(z.regex(/^[\w .-]+$/)),
      length: z.optional(z.number().check(z.int(), z.gte(8))),
    }),
  ),
  /** The variable that makes it look elsewhere for `~/.agents`. */
  sharedFolderVariable: z.optional(z.string()),
  /** Settings, each with the value that switches all hooks off. */
  hooksOff: z.optional(z.array(z.tuple([key, z.boolean()]))),
  /** It ignores a hook file that has any other key than these. */
  hookFileKeys: z.optional(z.array(z.string())),
  /** The setting that lists the project's MCP servers that the user refused. */
  refusedServers: z.optional(key),
  /** How many folders deep it looks for skills. */
  skillDepth: z.optional(z.number().check(z.int(), z.positive())),
  /** What makes it pass over a skill. */
  refuses: z.optional(z.array(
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
  )),
  /** `disable-model-invocation` keeps a skill from the model. */
  hidesManualSkills: flag,
  /** It knows a skill by its folder's name. */
  namesByFolder: flag,
  /** It lists two skills of one name, where others keep one. */
  listsNamesakes: flag,
  /** Unless their texts are the same. */
  mergesEqualSkills: flag,
  /** The most that it sends of a description. */
  descriptionLength: z.optional(z.number()),
  /** The variable that sets the room in its skill list, in the shell or under `env` in its settings. */
  skillListVariable: z.optional(z.string()),
  /** What happens in a full skill list, if not that the last skills lose their descriptions. */
  overflow: z.optional(oneOf(["trims-evenly", "drops"])),
  /** What of a project needs a trust that cannot be read from here. */
  needsTrust: z.optional(z.array(oneOf(["skills", "servers"]))),
  /** A first `import` reads its folder, though it is not installed. */
  imported: flag,
  /** Paths in its folder that are one machine's state, which `import` leaves. `*` stands for any part of a name. */
  statePaths: z.optional(z.array(z.string())),
  /** Keys of its settings that are such state, each with all below it. `*` stands for any one name. */
  stateKeys: z.optional(z.array(key)),
  /** The ending of further files in its folder that it reads as settings. They are owned entry by entry too. */
  settingsSuffix: z.optional(z.string()),
  /** Folders of plugins that it loads as they lie. `import` carries each that has `manifest` and no `record` of an install. */
  ownPlugins: z.optional(z.array(strict({ folder: z.string(), manifest: z.string(), record: z.optional(z.string()) }))),
  /** Paths in its folder that are known to be configuration, which `import` takes whatever their type. */
  configPaths: z.optional(z.array(z.string())),
});
