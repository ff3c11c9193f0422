import * as z from "zod";
import { strict } from "../core/parse/validate.ts";
import { sourceEntrySchema } from "../sources/entry.ts";

export const profileSchema = strict({
  installers: z.array(z.string()).optional().describe("What a bare `kitbag install` runs"),
  sources: z.array(z.union([z.string().transform((from) => ({ from })).pipe(sourceEntrySchema), sourceEntrySchema]))
    .optional().describe("Folders and repositories of skills and rules"),
  vault: z.string().min(1).optional().describe('Becomes the line "Brain vault: /absolute/path"'),
});

export type Manifest = z.output<typeof profileSchema>;

export interface Profile extends Manifest {
  name: string;
  /** The kit's folder. */
  kit: string;
  /** Its manifest. A kit's implicit profile has none. */
  path: string | undefined;
}
