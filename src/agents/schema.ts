import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";
import { DEFINITION_KINDS, type DefinitionKind, KINDS } from "../sources/kinds.ts";
import { quirksSchema } from "./quirks.ts";

/** Starts with `~/`, with `{home}/` for the agent's own folder, or else at the project's root. */
const path = z.string().min(1);
const key = z.array(z.string()).min(1);

/** A file of settings. Of several, the first that exists counts. */
const settingsShape = {
  file: z.union([path, z.array(path).min(1)]),
  /** The file while the agent's folder is the default one, where that differs. */
  defaultFile: path.optional(),
  format: oneOf(["json", "jsonc", "toml"]),
  key,
};
const settingSchema = strict(settingsShape);

/** The agent's main settings, which a profile's `ID.settings` adds to. */
const settingsPlaceSchema = strict({
  file: settingsShape.file,
  format: settingsShape.format,
  /** The top-level keys that the agent saves by itself. Another value there never blocks a sync. */
  selfSaved: z.array(z.string()).optional(),
});

const rulePlaceSchema = strict({
  /** A file that the user shares, where we keep a block; or a folder of rule files, where we keep our own. */
  file: path.optional(),
  folder: path.optional(),
  /** Whether we may write there for this agent. A place that we never write still counts when another agent's is. */
  write: oneOf(["never", "if-present"]).optional(),
  /** Only some releases read it: it must not be hidden, and cannot be counted on. */
  legacy: z.boolean().optional(),
  /** While one of these exists, the agent does not read this place. */
  hiddenBy: z.array(path).optional(),
  /** Even an empty one hides it. */
  hiddenByEmpty: z.boolean().optional(),
  /** So does one in a folder above the project. */
  hiddenFromAbove: z.boolean().optional(),
  /** One person's own file in a project, which no plan may count on or give way to. */
  personal: z.boolean().optional(),
  /** A project gets one of these, to import this file whatever hides it for one person. */
  importedBy: z.array(path).optional(),
  /** The agent loads what an `@path` in this file names. */
  imports: z.boolean().optional(),
  /** The agent stops reading a file after this many bytes, unless `limitFrom` is set. */
  limit: z.number().int().positive().optional(),
  limitFrom: z.union([settingSchema, z.array(settingSchema)]).optional(),
  /** Settings that give the file other names, the first that is set. */
  namedBy: z.array(settingSchema).optional(),
  /** How our files in the folder are named. The default is `kitbag-NAME.md`. */
  prefix: z.string().startsWith("kitbag-").optional(),
  suffix: z.string().optional(),
  /** Whose frontmatter says when a rule file applies. */
  scoping: oneOf(["paths", "applyTo", "cursor", "windsurf"]).optional(),
  /** A list of globs that has to name the folder's files before the agent reads them. */
  listedIn: settingSchema.optional(),
  /** The agent passes over a file in the folder that is a link. */
  skipsLinks: z.boolean().optional(),
}).refine(({ file, folder }) => (file === undefined) !== (folder === undefined), "give either file or folder");

const definitionPlaceSchema = strict({
  folder: path,
  /** `claude` keeps a file as it is. The others get its description, and what is listed here. */
  format: oneOf(["claude", "markdown", "plain", "toml"]),
  suffix: z.string().optional(),
  named: z.boolean().optional(),
  with: z.record(z.string(), z.string()).optional(),
  /** In TOML, the key for the text. */
  bodyKey: z.string().optional(),
  /** What stands for `$ARGUMENTS`. */
  arguments: z.string().optional(),
  /** How its text runs COMMAND and takes in the output, if it can. */
  shell: z.string().includes("COMMAND").optional(),
});

const definitionPlaces = Object.fromEntries(
  DEFINITION_KINDS.map((kind) => [KINDS[kind].place, definitionPlaceSchema.optional()]),
) as Record<typeof KINDS[DefinitionKind]["place"], z.ZodOptional<typeof definitionPlaceSchema>>;

const httpShape = { url: z.string().optional(), type: z.string().optional() };

const mcpPlaceSchema = strict({
  ...settingsShape,
  /** `command`, `args` and `env`, unless given. */
  shape: oneOf(["codex", "opencode"]).optional(),
  /** The keys of a source's entry that it takes as they are, beside the usual ones. */
  further: z.array(z.string()).optional(),
  /** How it refers to the variable NAME, if it can. */
  variable: z.string().includes("NAME").optional(),
  /** It also understands `${NAME:-default}`. */
  defaults: z.boolean().optional(),
  /** What a variable that is unset or empty does, if more than to that one server. */
  unset: oneOf(["fails-file"]).optional(),
  /** The key for an HTTP server's address, and the `type` that it needs. `sse: false` if it has no such transport. */
  http: strict({ ...httpShape, sse: z.union([z.literal(false), strict(httpShape)]).optional() }).optional(),
});

/** An item of a list in the agent's settings. */
const hookEntrySchema = strict({
  ...settingsShape,
  /** The list holds groups, each with its own `hooks`. */
  grouped: z.boolean().optional(),
  /** The item's other members, the timeout among them, in the agent's own unit. */
  with: z.record(z.string(), z.json()).optional(),
  /** What the file needs at its root. */
  root: z.record(z.string(), z.json()).optional(),
});

/** A file of our own. In its text `{{command}}` stands for the shell command, and `{{json}}` for that as a string. */
const hookFileSchema = strict({ file: path, template: z.string(), executable: z.boolean().optional() });

/** What an agent loads at one scope. Places stand in our order of preference. */
const loadingSchema = strict({
  rules: z.array(rulePlaceSchema).default(() => []),
  skills: z.array(path).default(() => []),
  /** The skill folders once a variable has moved the agent's own, where they differ. */
  skillsWhenMoved: z.array(path).optional(),
  ...definitionPlaces,
  settings: settingsPlaceSchema.optional(),
  mcp: mcpPlaceSchema.optional(),
  hook: z.union([hookFileSchema, hookEntrySchema]).optional(),
  /** dsh's list of plugin rows, which holds its MCP servers and its bridge to hooks. */
  pluginRows: path.optional(),
});

export const agentSchema = strict({
  id: z.string().regex(/^[a-z][a-z\d-]*$/, "expected small letters, digits and hyphens"),
  aliases: z.array(z.string()).optional(),
  name: z.string(),
  /** When its facts were last checked, and against which release if it was run. */
  checked: strict({ date: z.string(), version: z.string().optional() }).optional(),
  /** With this on PATH, or its folder on the disk, it counts as present. */
  command: z.string().optional(),
  home: strict({
    default: z.string().regex(/^~?\//, "expected a path that starts with ~/ or /"),
    /** The first of these that is set moves it. */
    variables: z.array(
      strict({
        name: z.string(),
        append: z.string().optional(),
        unless: z.string().optional(),
        os: oneOf(["linux", "macos"]).optional(),
      }),
    ).optional(),
  }),
  user: loadingSchema.prefault({}),
  project: loadingSchema.prefault({}),
  /** The room for all rule files together. */
  rulesLimit: z.number().optional(),
  /** The room for the list of skills that the model is sent. Only a `fitted` list has our descriptions shortened. */
  skillList: strict({
    bytes: z.number(),
    builtIn: strict({ described: z.number(), named: z.number() }).optional(),
    fitted: z.boolean().optional(),
  }).optional(),
  session: strict({
    /** The form of hook output that reaches the model, if any does. */
    channel: oneOf(["hookSpecificOutput", "additionalContext", "additional_context", "text"]).optional(),
    /** It shows the user a hook's `systemMessage`. */
    banner: z.boolean().optional(),
    /** It reads its rules before the hook has run, so a changed rule reaches that session only as context. */
    readsRulesFirst: z.boolean().optional(),
    /** A hook can tell it to read its skills again. */
    reloadsSkills: z.boolean().optional(),
    /** Its limit on a hook's output is in characters. The others count bytes, or have not said. */
    countsCharacters: z.boolean().optional(),
    /** It runs another agent's hooks too, with this variable set. Our hook for that agent then says nothing. */
    alsoRuns: strict({ hooksOf: z.string(), variable: z.string() }).optional(),
    /** What the user must do before a new hook runs, by scope. */
    approval: strict({ user: z.string().optional(), project: z.string().optional() }).optional(),
  }).optional(),
  /** It runs hooks in Claude's form, from its `hook` place. A list names all that it has; without one it has all. */
  kitHooks: strict({
    events: z.array(z.string()).optional(),
    types: z.array(z.string()).optional(),
    /** The keys of a handler that it knows. Each other key is translated, or the hook is left out. */
    keys: z.array(z.string()).optional(),
    /** The variables of Claude's that it sets for a hook. */
    variables: z.array(z.string()).optional(),
  }).optional(),
  quirks: quirksSchema.optional(),
  /** One of `notes` that `doctor` always shows: a client that reads the same files is of a lower tier. */
  tierNote: z.string().optional(),
  /** Limits that a user should know of. */
  notes: z.array(z.string()).optional(),
});
