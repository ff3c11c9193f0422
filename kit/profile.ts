import * as z from "zod";
import { oneOf, strict } from "../core/parse/validate.ts";
import { sourceEntrySchema } from "../sources/entry.ts";
import { STATUSLINE_SEGMENTS } from "./statusline_segments.ts";

/** YAML reads `300` and `true` as other things than text, where a person means text. */
const scalarText = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const oneLine = z.string().regex(/^\P{Cc}+$/u, "expected one line of text");
const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "expected a variable's name");

const claudeSchema = strict({
  dir: z.string().min(1).optional().describe("The profile's folder (default: ~/.claude-NAME, and ~/.claude for default)"),
  mode: z.string().optional().describe("The mode when --mode is not given"),
  models: z.record(z.string(), oneLine).optional().describe("Full model ids by short name, over the built-in table"),
  settings: z.record(z.string(), z.json()).optional().describe("Entries for settings.json"),
  provider: z.record(variableName, scalarText).optional().describe("Keys for provider.env, but never a credential"),
  keyCommand: z.array(scalarText).min(1).optional().describe("A command and its arguments that print the provider's token"),
});

export const profileSchema = strict({
  installers: z.array(z.string()).optional().describe("What a bare `kitbag install` runs"),
  sources: z.array(z.union([z.string().transform((from) => ({ from })).pipe(sourceEntrySchema), sourceEntrySchema]))
    .optional().describe("Folders and repositories of skills and rules"),
  vault: z.string().min(1).optional().describe('Becomes the line "Brain vault: /absolute/path"'),
  claude: claudeSchema.optional(),
  statusline: strict({
    segments: z.array(oneOf(STATUSLINE_SEGMENTS)).min(1).optional().describe("What the line shows, in order"),
    ascii: z.boolean().optional().describe("Draw with ASCII alone"),
  }).optional(),
  wezterm: strict({
    theme: oneLine.optional().describe("The theme key (default: the profile's name)"),
    schemes: z.record(z.string(), z.string()).optional().describe("WezTerm's colour scheme by theme key"),
  }).optional(),
});

export type Manifest = z.output<typeof profileSchema>;

export interface Profile extends Manifest {
  name: string;
  /** The kit's folder. */
  kit: string;
  /** Its manifest. A kit's implicit profile has none. */
  path: string | undefined;
}
