import * as z from "zod/mini";
import { staysBelow } from "../base/paths.ts";
import { oneOf, option, strict } from "../formats/validate.ts";
import { scalarText, sourceEntryShape } from "../sources/entry.ts";
import { whenSchema } from "../sources/when.ts";
import { PROFILE_COLORS, STATUSLINE_SEGMENTS } from "./statusline_segments.ts";
import defer * as dotfiles from "./dotfile.ts";
import defer * as servers from "./mcp.ts";

export const HOOKS = ["session-start", "guard", "nudge"] as const;
export type Hook = typeof HOOKS[number];
const OPTIONAL_CHECKS = ["adr"] as const;

const oneLine = () => z.string().check(z.regex(/^\P{Cc}+$/u, "expected one line of text"));
const variableName = () => z.string().check(z.regex(/^[A-Za-z_]\w*$/, "expected a variable's name"));

const jsonMap = () => z.record(z.string(), z.json());
const listOf = <One extends z.ZodMiniType>(one: One) =>
  z.union([z.array(one), z.pipe(one, z.transform((only) => [only]))]);

/** What every agent's id takes. */
const nativeShape = () => ({
  settings: option(
    listOf(z.union([z.string().check(z.minLength(1)), jsonMap()])),
    "Entries for its settings: a map, a file of the kit in the agent's own syntax, or several, the last on top",
  ),
  files: option(
    listOf(z.string().check(z.minLength(1))),
    "Folders of the kit, laid into the agent's folder, the last on top",
  ),
  instructions: option(
    z.string().check(z.minLength(1)),
    "A file of the kit that becomes its own CLAUDE.md or AGENTS.md: all of that outside kitbag's blocks",
  ),
  links: option(
    z.record(z.string().check(z.refine(staysBelow, "expected a path in the agent's folder, or from ~/")), oneLine()),
    "By path in the agent's folder, where a symbolic link there leads",
  ),
  modes: option(
    z.record(z.string(), dotfiles.modeSchema),
    "By path in `files`, the permissions that are not 644, or 755 for a script or a folder",
  ),
});

export type Native = z.output<z.ZodMiniObject<ReturnType<typeof nativeShape>>>;

const command = () => z.array(scalarText).check(z.minLength(1));

/** What the agents take that the launcher starts. */
const launchedShape = () => ({
  ...nativeShape(),
  mode: option(z.string(), "The mode when --mode is not given, or none"),
  keyCommand: option(command(), "A command and its arguments that print the provider's token"),
});

const codexSchema = () =>
  strict({
    ...launchedShape(),
    dir: option(
      z.string().check(z.minLength(1)),
      "A folder of the profile's own, with its own login, rules and skills (default: the one that profiles share)",
    ),
    provider: option(
      z.catchall(
        z.object({
          base_url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }),
          env_key: option(variableName(), "The variable that holds its key"),
          model: option(oneLine(), "Its model, in place of any mode's"),
        }),
        z.json(),
      ),
      "A server that speaks the Responses API, in Codex's own keys",
    ),
  });

const claudeSchema = () =>
  strict({
    ...launchedShape(),
    dir: option(
      z.string().check(z.minLength(1)),
      "The profile's folder (default: ~/.claude-NAME, and ~/.claude for default)",
    ),
    models: option(z.record(z.string(), oneLine()), "Full model ids by short name, over the built-in table"),
    provider: option(z.record(variableName(), scalarText), "Keys for provider.env, but never a credential"),
  });

const KEYS = {
  needs: () => {
    const expected = "expected a release, such as 0.2.0";
    return option(z.string(expected).check(z.regex(/^\d+\.\d+\.\d+$/, expected)), "The oldest kitbag that may read it");
  },
  extends: () => option(z.string(), "The profile that this one builds on"),
  when: () => whenSchema,
  installers: () => option(z.array(z.string()), "What a bare `kitbag install` runs"),
  sources: () => {
    const entry = strict({ ...sourceEntryShape, when: whenSchema });
    return option(
      z.array(z.union([z.pipe(z.pipe(z.string(), z.transform((from) => ({ from }))), entry), entry])),
      "Folders and repositories of skills and rules",
    );
  },
  inPlace: () =>
    option(
      z.record(
        z.string().check(z.refine((key) => staysBelow(key.replace(/\/$/, "")), "expected a path in the project")),
        z.array(z.string()),
      ),
      "In a project's kit: by path, the repository's own files, each with the further agents that get it",
    ),
  disabled: () => option(z.array(z.string()), "Items that stay selected, but are switched off"),
  vault: () => option(z.string().check(z.minLength(1)), 'Becomes the line "Brain vault: /absolute/path"'),
  hooks: () => option(z.array(oneOf(HOOKS)), "The hooks that each agent gets"),
  checks: () => option(z.array(oneOf(OPTIONAL_CHECKS)), "Start-up checks beyond the standard ones"),
  mcp: () => option(z.record(z.string(), servers.mcpServerSchema), "MCP servers by name, for every installed agent"),
  vars: () => option(z.record(z.string(), z.json()), "Variables for templates"),
  files: () => option(dotfiles.filesSchema, "Ordinary dotfiles, by destination"),
  folders: () => option(listOf(oneLine()), "A launch in or below these folders uses this profile"),
  secrets: () =>
    option(
      z.record(variableName(), command()),
      "By variable, a command and its arguments that print its value at each launch",
    ),
  claude: () => z.optional(claudeSchema()),
  codex: () => z.optional(codexSchema()),
  statusline: () =>
    z.optional(strict({
      segments: option(z.array(oneOf(STATUSLINE_SEGMENTS)).check(z.minLength(1)), "What the line shows, in order"),
      ascii: option(z.boolean(), "Draw with ASCII alone"),
      color: option(oneOf(Object.keys(PROFILE_COLORS) as [string]), "The colour of the profile's name"),
    })),
  wezterm: () =>
    z.optional(strict({
      theme: option(oneLine(), "The theme key (default: the profile's name)"),
      schemes: option(z.record(z.string(), z.string()), "WezTerm's colour scheme by theme key"),
    })),
};

type Shape = { [Key in keyof typeof KEYS]: ReturnType<typeof KEYS[Key]> };

/**
 * Each of `agentIds` is a key too. Building every key's schema takes longer than reading a kit, so a key that is not
 * among `checked` takes anything.
 */
export function profileSchema(
  agentIds: readonly string[],
  checked?: readonly string[],
): z.ZodMiniObject<Shape, z.core.$strict> {
  const anything = z.optional(z.unknown());
  const agents = Object.fromEntries(agentIds.map((id) => [id, () => z.optional(strict(nativeShape()))]));
  const keys = Object.entries({ ...agents, ...KEYS });
  return strict(
    Object.fromEntries(keys.map(([key, make]) => [key, checked?.includes(key) ?? true ? make() : anything])) as Shape,
  );
}

export type Manifest = z.output<ReturnType<typeof profileSchema>>;

export interface Profile extends Manifest {
  name: string;
  /** The kit's folder. */
  kit: string;
  /** Its manifest. A kit's implicit profile has none. */
  path: string | undefined;
  /** By destination, the profile that declares each of its `files`. */
  filesFrom: Record<string, string>;
}

/** A profile that may have no manifest, as one that only added sources use. */
export type ProfileName = Pick<Profile, "name"> & Partial<Profile>;

/** What a profile has under an agent's id. An id that is also a key of every manifest has nothing. */
export function nativeOf(profile: Profile, id: string): Native {
  return (id === "claude" || id === "codex" || !Object.hasOwn(KEYS, id)) && Reflect.get(profile, id) || {};
}

/** The keys that are about a person's machine, and do nothing in a project's own kit. */
export const USER_KEYS = ["files", "folders", "secrets", "vault", "statusline", "wezterm"] as const;

/** The keys below an agent's id that a project has no use for. */
export const USER_ONLY_NATIVE_KEYS = ["files", "instructions", "links"] as const;
