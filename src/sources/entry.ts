import * as z from "zod/mini";
import { staysBelow } from "../base/paths.ts";
import { option, strict } from "../formats/validate.ts";

/** YAML reads `300` and `true` as other things than text, where a person means text. */
export const scalarText = z.pipe(z.union([z.number(), z.boolean(), z.string()]), z.transform(String));

/** One value or a list of them. */
export const words = z.union([z.pipe(z.string(), z.transform((word) => [word])), z.array(z.string())]);

export const sourceEntryShape = {
  from: z.string().check(z.minLength(1), z.describe("owner/repo, a git URL, or a folder")),
  pin: option(
    z.string('expected text: quote a version or commit, as in "1.10"').check(
      z.regex(/^[^\s-]\S*$/, "expected a branch, tag or commit"),
    ),
    "A branch, tag or commit. No sync moves it, and `kitbag update` follows a pinned branch",
  ),
  subdir: option(
    z.pipe(z.string(), z.transform((path) => path.replace(/^(?:\.(?:\/+|$))+|(?<=.)\/+$/g, "") || undefined)).check(
      z.refine((path) => path === undefined || staysBelow(path), "expected a folder inside the source"),
    ),
    "The folder inside it that holds the content (--from)",
  ),
  plugin: option(words, "The plugins to take from a marketplace"),
  whole: option(z.boolean(), "Install its plugins as plugins, and not as their parts"),
  rule: option(z.boolean(), "Publish its rules, memories and prompts in the always-loaded layer"),
  only: option(words, "Install only these names"),
  skip: option(words, "Install all but these names"),
  rename: option(z.record(z.string(), z.string()), "OLD: NEW, or PLUGIN/OLD: NEW"),
  paths: option(words, "Limit its rules and memories to files that match these globs"),
  agents: option(words, "The agents that get it (default: all that are installed)"),
  mcp: option(words, "The MCP servers of it to install"),
  hooks: option(z.boolean(), "Install its plugins' hooks, with the files that they need"),
  review: option(z.boolean(), "Hold every update until a person says yes"),
  skipRefused: option(z.boolean(), "Leave out the items that would be refused, and take the rest"),
  unlisted: option(z.boolean(), "Also take what its plugin's manifest leaves out"),
  link: option(z.boolean(), "Read a folder live, not from a copy"),
  copy: option(z.boolean(), "Copy memories, where they would be linked"),
  auth: option(z.boolean(), "Let a token be read for it"),
  fullDepth: option(z.boolean(), "Look for skills in every subfolder"),
  allowHidden: option(z.boolean(), "Accept hidden characters"),
  internal: option(z.boolean(), "Install items marked internal too"),
};

/** A source and what is taken from it, in a profile, in the state, or in a project's lock. */
export const sourceEntrySchema = strict(sourceEntryShape);
export type SourceEntry = z.output<typeof sourceEntrySchema>;
