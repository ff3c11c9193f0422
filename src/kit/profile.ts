import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";
import { scalarText, sourceEntryShape } from "../sources/entry.ts";
import { whenSchema } from "../sources/when.ts";
import defer * as dotfiles from "./dotfile.ts";
import defer * as servers from "./mcp.ts";
import { PROFILE_COLORS, STATUSLINE_SEGMENTS } from "./statusline_segments.ts";

export const HOOKS = ["session-start", "guard", "nudge"] as const;
export type Hook = typeof HOOKS[number];
const OPTIONAL_CHECKS = ["adr"] as const;

const oneLine = () => z.string().regex(/^\P{Cc}+$/u, "expected one line of text");
const variableName = () => z.string().regex(/^[A-Za-z_]\w*$/, "expected a variable's name");

const jsonMap = () => z.record(z.string(), z.json());
const listOf = <One extends z.ZodType>(one: One) => z.union([z.array(one), one.transform((only) => [only])]);

/** What every agent's id takes. */
const nativeShape = () => ({
  settings: listOf(z.union([z.string().min(1), jsonMap()])).optional().describe(
    "Entries for its settings: a map, a file of the kit in the agent's own syntax, or several, the last on top",
  ),
  files: listOf(z.string().min(1)).optional().describe(
    "Folders of the kit, laid into the agent's folder, the last on top",
  ),
  modes: z.record(z.string(), dotfiles.modeSchema).optional().describe(
    "By path in `files`, the permissions that are not 644, or 755 for a script or a folder",
  ),
});

export type Native = z.output<z.ZodObject<ReturnType<typeof nativeShape>>>;

const command = () => z.array(scalarText).min(1);

/** What the agents take that the launcher starts. */
const launchedShape = () => ({
  ...nativeShape(),
  mode: z.string().optional().describe("The mode when --mode is not given, or none"),
  keyCommand: command().optional().describe("A command and its arguments that print the provider's token"),
});

const codexSchema = () =>
  strict({
    ...launchedShape(),
    dir: z.string().min(1).optional().describe(
      "A folder of the profile's own, with its own login, rules and skills (default: the one that profiles share)",
    ),
    provider: z.object({
      base_url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }),
      env_key: variableName().optional().describe("The variable that holds its key"),
      model: oneLine().optional().describe("Its model, in place of any mode's"),
    }).catchall(z.json()).optional().describe("A server that speaks the Responses API, in Codex's own keys"),
  });

const claudeSchema = () =>
  strict({
    ...launchedShape(),
    dir: z.string().min(1).optional().describe(
      "The profile's folder (default: ~/.claude-NAME, and ~/.claude for default)",
    ),
    models: z.record(z.string(), oneLine()).optional().describe(
      "Full model ids by short name, over the built-in table",
    ),
    provider: z.record(variableName(), scalarText).optional().describe(
      "Keys for provider.env, but never a credential",
    ),
  });

const KEYS = {
  needs: () => {
    const expected = "expected a release, such as 0.2.0";
    return z.string(expected).regex(/^\d+\.\d+\.\d+$/, expected).optional().describe(
      "The oldest kitbag that may read it",
    );
  },
  extends: () => z.string().optional().describe("The profile that this one builds on"),
  when: () => whenSchema,
  installers: () => z.array(z.string()).optional().describe("What a bare `kitbag install` runs"),
  sources: () => {
    const entry = strict({ ...sourceEntryShape, when: whenSchema });
    return z.array(z.union([z.string().transform((from) => ({ from })).pipe(entry), entry]))
      .optional().describe("Folders and repositories of skills and rules");
  },
  disabled: () => z.array(z.string()).optional().describe("Items that stay selected, but are switched off"),
  vault: () => z.string().min(1).optional().describe('Becomes the line "Brain vault: /absolute/path"'),
  hooks: () => z.array(oneOf(HOOKS)).optional().describe("The hooks that each agent gets"),
  checks: () => z.array(oneOf(OPTIONAL_CHECKS)).optional().describe("Start-up checks beyond the standard ones"),
  mcp: () =>
    z.record(z.string(), servers.mcpServerSchema).optional().describe("MCP servers by name, for every installed agent"),
  vars: () => z.record(z.string(), z.json()).optional().describe("Variables for templates"),
  files: () => dotfiles.filesSchema.optional().describe("Ordinary dotfiles, by destination"),
  folders: () => listOf(oneLine()).optional().describe("A launch in or below these folders uses this profile"),
  secrets: () =>
    z.record(variableName(), command()).optional().describe(
      "By variable, a command and its arguments that print its value at each launch",
    ),
  claude: () => claudeSchema().optional(),
  codex: () => codexSchema().optional(),
  statusline: () =>
    strict({
      segments: z.array(oneOf(STATUSLINE_SEGMENTS)).min(1).optional().describe("What the line shows, in order"),
      ascii: z.boolean().optional().describe("Draw with ASCII alone"),
      color: oneOf(Object.keys(PROFILE_COLORS) as [string]).optional().describe("The colour of the profile's name"),
    }).optional(),
  wezterm: () =>
    strict({
      theme: oneLine().optional().describe("The theme key (default: the profile's name)"),
      schemes: z.record(z.string(), z.string()).optional().describe("WezTerm's colour scheme by theme key"),
    }).optional(),
};

type Shape = { [Key in keyof typeof KEYS]: ReturnType<typeof KEYS[Key]> };

/**
 * Each of `agentIds` is a key too. Building every key's schema takes longer than reading a kit, so a key that is not
 * among `checked` takes anything.
 */
export function profileSchema(
  agentIds: readonly string[],
  checked?: readonly string[],
): z.ZodObject<Shape, z.core.$strict> {
  const anything = z.unknown().optional();
  const agents = Object.fromEntries(agentIds.map((id) => [id, () => strict(nativeShape()).optional()]));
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
