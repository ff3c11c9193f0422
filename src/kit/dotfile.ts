import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";
import { words } from "../sources/entry.ts";

const WAYS = ["copy", "link", "template", "block", "merge"] as const;

const inKit = z.string().min(1);
const os = oneOf(["linux", "macos", "darwin"]);

export const modeSchema = z.union([z.number().transform(String), z.string()]).pipe(
  z.string().regex(/^(?:0o?)?[0-7]{3}$/, "expected octal permissions, such as 600"),
);

export function modeNumber(mode: string): number {
  return parseInt(mode.slice(-3), 8);
}

const dotfileSchema = strict({
  copy: inKit.optional().describe("A file or folder of the kit, copied"),
  link: inKit.optional().describe("A file or folder of the kit, linked"),
  template: inKit.optional().describe("A Liquid template, or a folder of them"),
  block: inKit.optional().describe("A file of the kit, or several lines of text, kept between markers"),
  merge: z.union([inKit, z.record(z.string(), z.json())]).optional().describe(
    "Keys for a JSON or TOML file, or a file of the kit that has them",
  ),
  comment: z.string().regex(/^\S+(?: \S+)?$/, 'expected what opens a comment, and what closes it, as in "/* */"')
    .optional()
    .describe("The comment syntax of a block, where the file's name does not tell"),
  mode: modeSchema.optional().describe("Octal permissions"),
  when: strict({ os: z.union([os.transform((one) => [one]), z.array(os)]).optional(), hostname: words.optional() })
    .optional().describe("The machines that get it"),
}).refine(
  (entry) => WAYS.filter((way) => entry[way] !== undefined).length === 1,
  `give exactly one of ${WAYS.join(", ")}`,
)
  .refine(
    ({ mode, copy, template }) => mode === undefined || (copy ?? template) !== undefined,
    "mode goes with copy or template",
  );

export type Dotfile = z.output<typeof dotfileSchema>;

/** By destination: a path to copy, one entry, or several with different `when`s. */
export const filesSchema = z.record(
  z.string().regex(/^~?\/./, "a destination starts with ~/ or /"),
  z.union([
    inKit.transform((copy): Dotfile[] => [{ copy }]),
    z.array(dotfileSchema),
    dotfileSchema.transform((entry) => [entry]),
  ]),
);
