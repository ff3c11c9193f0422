// What a clone shows to be kitbag's output, without any receipt.
import { placePath } from "../../agents/loading/places.ts";
import { POINTED_RULES, pointedAt } from "../../agents/loading/pointers.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { FOLDER_MARKER, staysBelow } from "../../base/paths.ts";
import type { Part } from "../../core/artifact.ts";
import type { Receipt } from "../../core/receipts.ts";
import { blockNamesIn, readBlock } from "../../formats/block.ts";
import { parseJsonText } from "../../formats/json/mod.ts";
import { isSealIntact } from "../../formats/markers.ts";
import { lockPath, readLock } from "../../state/project_lock.ts";
import type { Machine } from "../machine.ts";
import { ATTRIBUTES, ATTRIBUTES_BLOCK } from "./generated.ts";
import * as z from "zod/mini";

export type Output = Pick<Receipt, "kind" | "path" | "part">;

/** Only where an agent looks, so that a kit or a test's fixture is never taken for output. */
export function markedOutput(machine: Machine, root: string): Output[] {
  const [{ disk }, context] = [machine, machine.contextAt(root)];
  const at = (declared: string): string => placePath(declared, { folder: root }, context);
  const below = (folder: string): string[] =>
    (orElse(() => disk.list(folder)) ?? []).map((name) => `${folder}/${name}`);
  const textOf = (path: string): string => orElse(() => disk.typeOf(path) === "file" && disk.text(path)) || "";
  const places = machine.agents.map(({ project }) => project);
  const rules = places.flatMap(({ rules }) => rules);
  const rootFiles = [...new Set(rules.flatMap(({ file }) => file ? at(file) : []))];
  // A package's file is known by the line that leads to it.
  const pointed = rootFiles.flatMap((path) => pointedAt(textOf(path))).map(at);
  const folders = [...new Set(places.flatMap(({ skills }) => skills))].map(at).concat(
    below(at(".agents/kitbag-plugins")),
  );
  const sealed = [...new Set([...rules.flatMap(({ folder }) => folder ?? []), ".agents/memories", POINTED_RULES])].map(
    at,
  );
  const attributes = at(ATTRIBUTES);
  const outputs: Output[] = [
    ...orElse(() => readBlock(textOf(attributes), ATTRIBUTES_BLOCK))
      ? [{ kind: "block" as const, path: attributes, part: ATTRIBUTES_BLOCK }]
      : [],
    ...folders.flatMap(below).filter((path) =>
      textOf(`${path}/${FOLDER_MARKER}`) && disk.status(disk.ownPath(path))?.type === "folder"
    ).map((path): Output => ({ kind: "folder", path })),
    ...sealed.flatMap(below).filter((path) => isSealIntact(textOf(path)) !== undefined).map((path): Output => ({
      kind: "file",
      path,
    })),
    ...[...rootFiles, ...pointed].flatMap((path) =>
      blockNamesIn(textOf(path)).map((name): Output => ({ kind: "block", path, part: { kind: "block", name } }))
    ),
  ];
  return outputs.map((output) => ({
    ...output,
    path: output.part ? disk.real(output.path) : disk.ownPath(output.path),
  }));
}

/** Any other output in such a place carries its own mark, and is not listed. */
const LINK_PLACE = /(?:^|\/)(?:(?:AGENTS|CLAUDE|GEMINI)\.md|skills\/[^/]+)$/;

function listedOutput({ disk }: Machine, root: string): Output[] {
  const item = z.union([z.object({ equals: z.json() }), z.looseObject({ matches: z.string() })]);
  const partSchema = z.object({
    kind: z.literal("entry"),
    format: z.enum(["json", "jsonc", "toml"]),
    key: z.array(z.string()).check(z.minLength(1)),
    item: z.optional(item),
  });
  return (readLock(disk, root)?.kit?.outputs ?? []).map((line) => {
    const [name = "", json] = line.split(/ (?=\{")(.*)/s);
    const part = json === undefined ? undefined : partSchema.safeParse(orElse(() => parseJsonText(json, "json")));
    if (!staysBelow(name) || part?.success === false) {
      throw new KitbagError(Exit.badTarget, `"${line}" names no output`, {
        path: lockPath(root),
        remedy: "Delete that line.",
      });
    }
    return part
      ? { kind: "entry", path: disk.real(`${root}/${name}`), part: part.data as Part }
      : { kind: LINK_PLACE.test(name) ? "link" : "file", path: disk.ownPath(`${root}/${name}`) };
  });
}

export function committedOutput(machine: Machine, root: string): Output[] {
  return [...markedOutput(machine, root), ...listedOutput(machine, root)];
}
