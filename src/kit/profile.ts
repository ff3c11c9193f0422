import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";
import { sourceEntrySchema } from "../sources/entry.ts";
import defer * as dotfiles from "./dotfile.ts";
import defer * as servers from "./mcp.ts";
import { STATUSLINE_SEGMENTS } from "./statusline_segments.ts";

export const HOOKS = ["session-start", "guard", "nudge"] as const;
export type Hook = typeof HOOKS[number];
const OPTIONAL_CHECKS = ["adr"] as const;

const oneLine = () => z.string().regex(/^\P{Cc}+$/u, "expected one line of text");
const variableName = () => z.string().regex(/^[A-Za-z_]\w*$/, "expected a variable's name");

const claudeSchema = () =>
  strict({
    dir: z.string().min(1).optional().describe(
      "The profile's folder (default: ~/.claude-NAME, and ~/.claude for default)",
    ),
    mode: z.string().optional().describe("The mode when --mode is not given"),
    models: z.record(z.string(), oneLine()).optional().describe(
      "Full model ids by short name, over the built-in table",
    ),
    settings: z.record(z.string(), z.json()).optional().describe("Entries for settings.json"),
    provider: z.record(variableName(), servers.scalarText).optional().describe(
      "Keys for provider.env, but never a credential",
    ),
    keyCommand: z.array(servers.scalarText).min(1).optional().describe(
      "A command and its arguments that print the provider's token",
    ),
  });

const KEYS = {
  extends: () => z.string().optional().describe("The profile that this one builds on"),
  installers: () => z.array(z.string()).optional().describe("What a bare `kitbag install` runs"),
  sources: () =>
    z.array(z.union([z.string().transform((from) => ({ from })).pipe(sourceEntrySchema), sourceEntrySchema]))
      .optional().describe("Folders and repositories of skills and rules"),
  disabled: () => z.array(z.string()).optional().describe("Items that stay selected, but are switched off"),
  vault: () => z.string().min(1).optional().describe('Becomes the line "Brain vault: /absolute/path"'),
  hooks: () => z.array(oneOf(HOOKS)).optional().describe("The hooks that each agent gets"),
  checks: () => z.array(oneOf(OPTIONAL_CHECKS)).optional().describe("Start-up checks beyond the standard ones"),
  mcp: () =>
    z.record(z.string(), servers.mcpServerSchema).optional().describe("MCP servers by name, for every installed agent"),
  vars: () => z.record(z.string(), z.json()).optional().describe("Variables for templates"),
  files: () => dotfiles.filesSchema.optional().describe("Ordinary dotfiles, by destination"),
  claude: () => claudeSchema().optional(),
  statusline: () =>
    strict({
      segments: z.array(oneOf(STATUSLINE_SEGMENTS)).min(1).optional().describe("What the line shows, in order"),
      ascii: z.boolean().optional().describe("Draw with ASCII alone"),
    }).optional(),
  wezterm: () =>
    strict({
      theme: oneLine().optional().describe("The theme key (default: the profile's name)"),
      schemes: z.record(z.string(), z.string()).optional().describe("WezTerm's colour scheme by theme key"),
    }).optional(),
};

type Shape = { [Key in keyof typeof KEYS]: ReturnType<typeof KEYS[Key]> };

/** Building every key's schema takes longer than reading a kit, so a key that is not among `checked` takes anything. */
export function profileSchema(checked: readonly string[] = Object.keys(KEYS)): z.ZodObject<Shape, z.core.$strict> {
  const anything = z.unknown().optional();
  return strict(
    Object.fromEntries(
      Object.entries(KEYS).map(([key, make]) => [key, checked.includes(key) ? make() : anything]),
    ) as Shape,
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
