import * as z from "zod/mini";
import { foldersAbove } from "../base/paths.ts";
import { option, strict } from "../formats/validate.ts";
import { whenSchema } from "../sources/when.ts";

const WAYS = ["copy", "link", "template", "block", "merge"] as const;

const inKit = z.string().check(z.minLength(1));

export const modeSchema = z.pipe(
  z.union([z.pipe(z.number(), z.transform(String)), z.string()]),
  z.string().check(z.regex(/^(?:0o?)?[0-7]{3}$/, "expected octal permissions, such as 600")),
);

export function modeNumber(mode: string): number {
  return parseInt(mode.slice(-3), 8);
}

/** The permissions for each folder above `path`: what `modeOf` gives, or else 755. */
export function folderModes(path: string, modeOf: (folder: string) => string | undefined): Record<string, number> {
  return Object.fromEntries(foldersAbove(path).map((folder) => [folder, modeNumber(modeOf(folder) ?? "755")]));
}

const dotfileSchema = strict({
  copy: option(inKit, "A file or folder of the kit, copied"),
  link: option(inKit, "A file or folder of the kit, linked"),
  template: option(inKit, "A Liquid template, or a folder of them"),
  block: option(inKit, "A file of the kit, or several lines of text, kept between markers"),
  merge: option(
    z.union([inKit, z.record(z.string(), z.json())]),
    "Keys for a JSON or TOML file, or a file of the kit that has them",
  ),
  comment: option(
    z.string().check(z.regex(/^\S+(?: \S+)?$/, 'expected what opens a comment, and what closes it, as in "/* */"')),
    "The comment syntax of a block, where the file's name does not tell",
  ),
  mode: option(modeSchema, "Octal permissions"),
  modes: option(
    z.record(z.string().check(z.regex(/^~?\/./, "a path here starts with ~/ or /")), modeSchema),
    "By full path, the permissions of its files and of the folders that are made for them",
  ),
  when: whenSchema,
}).check(
  z.refine(
    (entry) => WAYS.filter((way) => entry[way] !== undefined).length === 1,
    `give exactly one of ${WAYS.join(", ")}`,
  ),
  z.refine(
    ({ mode, copy, template }) => mode === undefined || (copy ?? template) !== undefined,
    "mode goes with copy or template",
  ),
);

export type Dotfile = z.output<typeof dotfileSchema>;

/** By destination: a path to copy, one entry, or several with different `when`s. */
export const filesSchema = z.record(
  z.string().check(z.regex(/^~?\/./, "a destination starts with ~/ or /")),
  z.union([
    z.pipe(inKit, z.transform((copy): Dotfile[] => [{ copy }])),
    z.array(dotfileSchema),
    z.pipe(dotfileSchema, z.transform((entry) => [entry])),
  ]),
);
