import * as z from "zod";
import { strict } from "../core/parse/validate.ts";

/** One value or a list of them. */
export const words = z.union([z.string().transform((word) => [word]), z.array(z.string())]);

export const sourceEntryShape = {
  from: z.string().min(1).describe("owner/repo, a git URL, or a folder"),
  rule: z.boolean().optional().describe("Publish its rules, memories and prompts in the always-loaded layer"),
  only: words.optional().describe("Install only these names"),
  skip: words.optional().describe("Install all but these names"),
  rename: z.record(z.string(), z.string()).optional().describe("OLD: NEW, or PLUGIN/OLD: NEW"),
};

/** A source and what is taken from it, in a profile, in the state, or in a project's lock. */
export const sourceEntrySchema = strict(sourceEntryShape);
export type SourceEntry = z.output<typeof sourceEntrySchema>;
