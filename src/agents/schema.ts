import * as z from "zod/mini";
import { oneOf, strict } from "../formats/validate.ts";
import { DEFINITION_KINDS, type DefinitionKind, KINDS } from "../sources/kinds.ts";
import { quirksSchema } from "./quirks.ts";

/** Starts with `~/`, with `{home}/` for the agent's own folder, or else at the project's root. */
const path = z.string().check(z.minLength(1));
const key = z.array(z.string()).check(z.minLength(1));

/** A file of settings. Of several, the first that exists counts. */
const settingsShape = {
  file: z.union([path, z.array(path).check(z.minLength(1))]),
  /** The file while the agent's folder is the default one, where that differs. */
  defaultFile: z.optional(path),
  format: oneOf(["json", "jsonc", "toml"]),
  key,
};
const settingSchema = strict(settingsShape);

/** The agent's main settings, which a profile's `ID.settings` adds to. */
const settingsPlaceSchema = strict({
  file: settingsShape.file,
  format: settingsShape.format,
  /** The top-level keys that the agent saves by itself. Another value there never blocks a sync. */
  selfSaved: z.optional(z.array(z.string())),
});

const rulePlaceSchema = strict({
  /** A file that the user shares, where we keep a block; or a folder of rule files, where we keep our own. */
  file: z.optional(path),
  folder: z.optional(path),
  /** Whether we may write there for this agent. A place that we never write still counts when another agent's is. */
  write: z.optional(oneOf(["never", "if-present"])),
  /** Only some releases read it: it must not be hidden, and cannot be counted on. */
  legacy: z.optional(z.boolean()),
  /** While one of these exists, the agent does not read this place. */
  hiddenBy: z.optional(z.array(path)),
  /** Even an empty one hides it. */
  hiddenByEmpty: z.optional(z.boolean()),
  /** So does one in a folder above the project. */
  hiddenFromAbove: z.optional(z.boolean()),
  /** One person's own file in a project, which no plan may count on or give way to. */
  personal: z.optional(z.boolean()),
  /** A project gets the first of these that is free, as a link to this file, whatever hides it for one person. */
  importedBy: z.optional(z.array(path)),
  /** The agent loads what an `@path` in this file names. */
  imports: z.optional(z.boolean()),
  /** The agent stops reading a file after this many bytes, unless `limitFrom` is set. */
  limit: z.optional(z.number().check(z.int(), z.positive())),
  limitFrom: z.optional(z.union([settingSchema, z.array(settingSchema)])),
  /** Settings that give the file other names, the first that is set. */
  namedBy: z.optional(z.array(settingSchema)),
  /** How our files in the folder are named. The default is `kitbag-NAME.md`. */
  prefix: z.optional(z.string().check(z.startsWith("kitbag-"))),
  suffix: z.optional(z.string()),
  /** Whose frontmatter says when a rule file applies. */
  scoping: z.optional(oneOf(["paths", "applyTo", "cursor", "windsurf"])),
  /** A list of globs that has to name the folder's files before the agent reads them. */
  listedIn: z.optional(settingSchema),
  /** The agent passes over a file in the folder that is a link. */
  skipsLinks: z.optional(z.boolean()),
}).check(z.refine(({ file, folder }) => (file === undefined) !== (folder === undefined), "give either file or folder"));

const definitionPlaceSchema = strict({
  folder: path,
  /** `claude` keeps a file as it is. The others get its description, and what is listed here. */
  format: oneOf(["claude", "markdown", "plain", "toml"]),
  suffix: z.optional(z.string()),
  named: z.optional(z.boolean()),
  with: z.optional(z.record(z.string(), z.string())),
  /** In TOML, the key for the text. */
  bodyKey: z.optional(z.string()),
  /** What stands for `$ARGUMENTS`. */
  arguments: z.optional(z.string()),
  /** How its text runs COMMAND and takes in the output, if it can. */
  shell: z.optional(z.string().check(z.includes("COMMAND"))),
});

const definitionPlaces = Object.fromEntries(
  DEFINITION_KINDS.map((kind) => [KINDS[kind].place, z.optional(definitionPlaceSchema)]),
) as Record<typeof KINDS[DefinitionKind]["place"], z.ZodMiniOptional<typeof definitionPlaceSchema>>;

const httpShape = { url: z.optional(z.string()), type: z.optional(z.string()) };

const mcpPlaceSchema = strict({
  ...settingsShape,
  /** `command`, `args` and `env`, unless given. */
  shape: z.optional(oneOf(["codex", "opencode"])),
  /** The keys of a source's entry that it takes as they are, beside the usual ones. */
  further: z.optional(z.array(z.string())),
  /** How it refers to the variable NAME, if it can. */
  variable: z.optional(z.string().check(z.includes("NAME"))),
  /** It also understands `${NAME:-default}`. */
  defaults: z.optional(z.boolean()),
  /** The key for a command that prints an HTTP server's headers. */
  headersCommand: z.optional(z.string()),
  /** What a variable that is unset or empty does, if more than to that one server. */
  unset: z.optional(oneOf(["fails-file"])),
  /** The key for an HTTP server's address, and the `type` that it needs. `sse: false` if it has no such transport. */
  http: z.optional(strict({ ...httpShape, sse: z.optional(z.union([z.literal(false), strict(httpShape)])) })),
});

/** An item of a list in the agent's settings. */
const hookEntrySchema = strict({
  ...settingsShape,
  /** The list holds groups, each with its own `hooks`. */
  grouped: z.optional(z.boolean()),
  /** The item's other members, the timeout among them, in the agent's own unit. */
  with: z.optional(z.record(z.string(), z.json())),
  /** What the file needs at its root. */
  root: z.optional(z.record(z.string(), z.json())),
});

/** A file of our own. In its text `{{command}}` stands for the shell command, and `{{json}}` for that as a string. */
const hookFileSchema = strict({ file: path, template: z.string(), executable: z.optional(z.boolean()) });

/** What an agent loads at one scope. Places stand in our order of preference. */
const loadingSchema = strict({
  rules: z._default(z.array(rulePlaceSchema), () => []),
  skills: z._default(z.array(path), () => []),
  /** The skill folders once a variable has moved the agent's own, where they differ. */
  skillsWhenMoved: z.optional(z.array(path)),
  ...definitionPlaces,
  settings: z.optional(settingsPlaceSchema),
  mcp: z.optional(mcpPlaceSchema),
  hook: z.optional(z.union([hookFileSchema, hookEntrySchema])),
  /** dsh's list of plugin rows, which holds its MCP servers and its bridge to hooks. */
  pluginRows: z.optional(path),
});

export const agentSchema = strict({
  id: z.string().check(z.regex(/^[a-z][a-z\d-]*$/, "expected small letters, digits and hyphens")),
  aliases: z.optional(z.array(z.string())),
  name: z.string(),
  /** When its facts were last checked, and against which release if it was run. */
  checked: z.optional(strict({ date: z.string(), version: z.optional(z.string()) })),
  /** With this on PATH, or its folder on the disk, it counts as present. */
  command: z.optional(z.string()),
  home: strict({
    default: z.string().check(z.regex(/^~?\//, "expected a path that starts with ~/ or /")),
    /** The first of these that is set moves it. */
    variables: z.optional(z.array(
      strict({
        name: z.string(),
        append: z.optional(z.string()),
        unless: z.optional(z.string()),
        os: z.optional(oneOf(["linux", "macos"])),
      }),
    )),
  }),
  user: z.prefault(loadingSchema, {}),
  project: z.prefault(loadingSchema, {}),
  /** How it takes a whole plugin: from a folder marketplace, as a copy in its cache, or as an extension. */
  plugins: z.optional(strict({
    form: oneOf(["marketplace", "cache", "extension"]),
    folder: path,
    /** The setting that switches the plugin ID on. */
    switch: z.optional(key),
  })),
  /** Where it reads one person's own things in a tracked repository. Its skills go to its project's first folder. */
  personal: z.optional(strict({
    settings: strict({ file: path, format: settingsShape.format }),
    /** The top-level keys there that record trust, or hold for one clone alone. */
    localKeys: z.optional(z.array(z.string())),
    /** The key of its user's MCP file below which each clone has its servers. Without one they are in `settings`. */
    serversBelow: z.optional(z.string()),
    /** Without these two, its hook gives it the rules. */
    instructions: z.optional(path),
    rules: z.optional(path),
    /** Further folders, whose files travel as they are. */
    folders: z.optional(z.array(path)),
  })),
  /** The room for all rule files together. */
  rulesLimit: z.optional(z.number()),
  /** The room for the list of skills that the model is sent. Only a `fitted` list has our descriptions shortened. */
  skillList: z.optional(strict({
    bytes: z.number(),
    builtIn: z.optional(strict({ described: z.number(), named: z.number() })),
    fitted: z.optional(z.boolean()),
  })),
  session: z.optional(strict({
    /** The form of hook output that reaches the model, if any does. */
    channel: z.optional(oneOf(["hookSpecificOutput", "additionalContext", "additional_context", "text"])),
    /** It shows the user a hook's `systemMessage`. */
    banner: z.optional(z.boolean()),
    /** It reads its rules before the hook has run, so a changed rule reaches that session only as context. */
    readsRulesFirst: z.optional(z.boolean()),
    /** A hook can tell it to read its skills again. */
    reloadsSkills: z.optional(z.boolean()),
    /** Its limit on a hook's output is in characters. The others count bytes, or have not said. */
    countsCharacters: z.optional(z.boolean()),
    /** It runs another agent's hooks too, with this variable set. Our hook for that agent then says nothing. */
    alsoRuns: z.optional(strict({ hooksOf: z.string(), variable: z.string() })),
    /** What the user must do before a new hook runs, by scope. */
    approval: z.optional(strict({ user: z.optional(z.string()), project: z.optional(z.string()) })),
  })),
  /** It runs hooks in Claude's form, from its `hook` place. A list names all that it has; without one it has all. */
  kitHooks: z.optional(strict({
    /** The user's file for them, where its `hook` place is a file of our own. */
    file: z.optional(path),
    /** Only the listed events and types were tried, so it may have more. */
    partlyTried: z.optional(z.boolean()),
    events: z.optional(z.array(z.string())),
    types: z.optional(z.array(z.string())),
    /** The keys of a handler that it knows. Each other key is translated, or the hook is left out. */
    keys: z.optional(z.array(z.string())),
    /** The variables of Claude's that it sets for a hook. */
    variables: z.optional(z.array(z.string())),
  })),
  quirks: z.optional(quirksSchema),
  /** One of `notes` that `doctor` always shows: a client that reads the same files is of a lower tier. */
  tierNote: z.optional(z.string()),
  /** Limits that a user should know of. */
  notes: z.optional(z.array(z.string())),
});
