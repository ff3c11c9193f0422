import * as z from "zod/mini";
import type { Context } from "../base/context.ts";
import type { Disk } from "../base/disk.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { overlay } from "../base/json.ts";
import { byText } from "../base/paths.ts";
import { toLf } from "../base/text.ts";
import { unknownName } from "../base/words.ts";
import { parseDocument } from "../formats/frontmatter.ts";
import { oneOf, option, strict, validate } from "../formats/validate.ts";

const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
const PERMISSION_MODES = ["acceptEdits", "auto", "bypassPermissions", "default", "dontAsk", "manual", "plan"] as const;

const modelName = z.string().check(z.regex(/^\S+$/, "expected a model's short name or full id"));

const SANDBOXES = ["read-only", "workspace-write", "danger-full-access"] as const;

const names = z.optional(
  z.union([
    z.array(z.string().check(z.minLength(1))),
    z.pipe(z.string().check(z.minLength(1)), z.transform((only) => [only])),
  ]),
);

const modeSchema = strict({
  description: option(z.string(), "One line for the picker and --list"),
  driver: option(modelName, "The model that runs a session of Claude: a short name or a full id"),
  escalates_to: option(modelName, "The model that the driver may consult"),
  effort: option(oneOf(EFFORTS), "Claude's --effort, and Codex's unless it has its own"),
  permission_mode: option(oneOf(PERMISSION_MODES), "Claude's --permission-mode"),
  skills: names.check(z.describe("The only skills that the session loads")),
  mcp: names.check(z.describe("The only MCP servers that the session starts")),
  plugins: names.check(z.describe("The only plugins that the session loads")),
  codex: z.optional(strict({
    model: z.optional(modelName),
    effort: z.optional(z.string().check(z.regex(/^[a-z]+$/, "expected a level, such as low or high"))),
    sandbox: z.optional(oneOf(SANDBOXES)),
  })),
});

export interface Mode extends z.output<typeof modeSchema> {
  name: string;
  path: string;
  /** Appended to the system prompt. */
  body: string;
}

function parseMode(text: string, path: string): Mode {
  const { data, yaml = "", body } = parseDocument(text, path, Exit.usage);
  if (Object.keys(data).length === 0) {
    const remedy = "Start the file with the three lines ---, driver: sonnet and ---.";
    throw new KitbagError(Exit.usage, "the mode names no driver", { path, line: 1, remedy });
  }
  const fields = validate(modeSchema, overlay({}, data), { path, text: yaml, firstLine: 2, exit: Exit.usage });
  return { ...fields, name: path.replace(/^.*\/|\.md$/gi, ""), path, body: toLf(body).trim() };
}

/** The starter's modes by name, under the kit's own. */
function modeFiles(disk: Disk, context: Context, kitFolder: string): Map<string, string> {
  return new Map(
    [context.program.root, kitFolder].flatMap((folder) =>
      disk.list(`${folder}/modes`).filter((file) => /^(?!readme\.md$)[^.].*\.md$/i.test(file))
        .map((file) => [file.slice(0, -".md".length), `${folder}/modes/${file}`] as const)
    ),
  );
}

export function modeNames(disk: Disk, context: Context, kitFolder: string): string[] {
  return [...modeFiles(disk, context, kitFolder).keys()].sort(byText);
}

export function loadMode(disk: Disk, context: Context, kitFolder: string, name: string): Mode {
  const path = modeFiles(disk, context, kitFolder).get(name);
  if (path === undefined) throw unknownName("mode", name, modeNames(disk, context, kitFolder));
  return parseMode(disk.text(path, Exit.usage) ?? "", path);
}

/** Whether a loadout's list keeps this name. No list keeps all, and a plugin may go without its `@marketplace`. */
export function keeps(listed: readonly string[] | undefined, name: string): boolean {
  return listed?.some((each) => each === name || name.startsWith(`${each}@`)) ?? true;
}
