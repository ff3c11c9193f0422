import * as z from "zod";
import { staysBelow } from "../base/paths.ts";
import { strict } from "../formats/validate.ts";

/** YAML reads `300` and `true` as other things than text, where a person means text. */
export const scalarText = z.union([z.number(), z.boolean(), z.string()]).transform(String);

/** One value or a list of them. */
export const words = z.union([z.string().transform((word) => [word]), z.array(z.string())]);

export const sourceEntryShape = {
  from: z.string().min(1).describe("owner/repo, a git URL, or a folder"),
  pin: z.string('expected text: quote a version or commit, as in "1.10"').regex(
    /^[^\s-]\S*$/,
    "expected a branch, tag or commit",
  )
    .optional().describe("A branch, tag or commit. Only `kitbag update` moves a pinned source"),
  subdir: z.string().transform((path) => path.replace(/^(?:\.(?:\/+|$))+|(?<=.)\/+$/g, "") || undefined)
    .refine((path) => path === undefined || staysBelow(path), "expected a folder inside the source")
    .optional().describe("The folder inside it that holds the content (--from)"),
  plugin: words.optional().describe("The plugins to take from a marketplace"),
  rule: z.boolean().optional().describe("Publish its rules, memories and prompts in the always-loaded layer"),
  only: words.optional().describe("Install only these names"),
  skip: words.optional().describe("Install all but these names"),
  rename: z.record(z.string(), z.string()).optional().describe("OLD: NEW, or PLUGIN/OLD: NEW"),
  paths: words.optional().describe("Limit its rules and memories to files that match these globs"),
  agents: words.optional().describe("The agents that get it (default: all that are installed)"),
  mcp: words.optional().describe("The MCP servers of it to install"),
  hooks: z.boolean().optional().describe("Install its plugins' hooks, with the files that they need"),
  review: z.boolean().optional().describe("Hold every update until a person says yes"),
  skipRefused: z.boolean().optional().describe("Leave out the items that would be refused, and take the rest"),
  unlisted: z.boolean().optional().describe("Also take what its plugin's manifest leaves out"),
  link: z.boolean().optional().describe("Read a folder live, not from a copy"),
  copy: z.boolean().optional().describe("Copy memories, where they would be linked"),
  auth: z.boolean().optional().describe("Let a token be read for it"),
  fullDepth: z.boolean().optional().describe("Look for skills in every subfolder"),
  allowHidden: z.boolean().optional().describe("Accept hidden characters"),
  internal: z.boolean().optional().describe("Install items marked internal too"),
};

/** A source and what is taken from it, in a profile, in the state, or in a project's lock. */
export const sourceEntrySchema = strict(sourceEntryShape);
export type SourceEntry = z.output<typeof sourceEntrySchema>;
