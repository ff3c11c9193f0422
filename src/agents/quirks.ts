import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";

const flag = z.boolean().optional();

/** How an agent reads what it finds. The rest of its declaration says only where it looks. */
export const quirksSchema = strict({
  /** It knows Claude Code's own frontmatter and variables, and its hook events beyond the session's start. */
  claudeExtensions: flag,
  /** It reads a project's files in each folder down to the working one: from the git root, or from `/`. */
  walksFrom: oneOf(["root", "top"]).optional(),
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
  /** Keys of the hook's settings file, each with the value that switches all hooks off. */
  hooksOff: z.array(z.tuple([z.array(z.string()), z.boolean()])).optional(),
  /** How many folders deep it looks for skills. */
  skillDepth: z.number().int().positive().optional(),
  /** What makes it pass over a skill. */
  refuses: z.array(
    oneOf(["link", "bom", "loose-yaml", "long-description", "no-name", "no-description", "long-name", "other-name"]),
  ).optional(),
  /** `disable-model-invocation` keeps a skill from the model. */
  hidesManualSkills: flag,
  /** It knows a skill by its folder's name. */
  namesByFolder: flag,
  /** It lists two skills of one name, where others keep one. */
  listsNamesakes: flag,
  /** The most that it sends of a description. */
  descriptionLength: z.number().optional(),
  /** What happens in a full skill list, if not that the last skills lose their descriptions. */
  overflow: oneOf(["trims-evenly", "drops"]).optional(),
  /** What of a project needs a trust that cannot be read from here. */
  needsTrust: z.array(oneOf(["skills", "servers"])).optional(),
});
