// The files of a tracked repository: notes, and personal rules and skills. Each arrives as it was written.
import { hash } from "../../src/base/hash.ts";
import { isLitter } from "../../src/base/litter.ts";
import { basename, dirname } from "../../src/base/path.ts";
import { type Artifact, type FolderFile, NOTE } from "../../src/core/artifact.ts";
import { NOTE_INDEX } from "../../src/formats/notes.ts";
import { filledBytes, type Placeholders } from "../../src/kit/placeholders.ts";
import { SKILL_FILE } from "../../src/sources/skill.ts";
import { SourceTree } from "../../src/sources/tree.ts";
import { skillGrants } from "../content/grants.ts";
import type { InstallContext } from "../installer.ts";
import type { Mirror } from "./places.ts";

/** Whether a file in a mirror's folder is one of its things. */
export function isMirrored({ kind }: Mirror, name: string): boolean {
  return !isLitter(name) && (kind === "file" || name.endsWith(".md"));
}

export function mirrorArtifacts(mirror: Mirror, values: Placeholders | undefined, context: InstallContext): Artifact[] {
  const { kind, live, inKit } = mirror;
  const { disk } = context;
  const tree = new SourceTree(disk, "/", true);
  const read = (origin: string): FolderFile => {
    const file = tree.file(origin);
    return { ...file, bytes: filledBytes(file.bytes, values, origin) };
  };
  const named = (name: string, path = `${live}/${name}`, origin = `${inKit}/${name}`) => (
    { path, label: `${kind} ${name}`, subject: { kind, name }, origin: { via: "copy", path: origin } } as const
  );
  if (!disk.typeOf(inKit)) return [];
  if (kind === "instructions") {
    return [{ kind: "file", content: read(inKit).bytes, ...named(basename(live), live, inKit) }];
  }
  if (kind === "skill") {
    return disk.list(inKit).filter((name) => disk.lists(`${inKit}/${name}`, SKILL_FILE)).map((name) => {
      const files = new Map(tree.walk(`${inKit}/${name}`).map((file) => [file, read(`${inKit}/${name}/${file}`)]));
      return { kind: "folder", files, main: SKILL_FILE, grants: skillGrants(files), ...named(name) };
    });
  }
  return tree.walk(inKit).filter((name) => isMirrored(mirror, name)).map((name): Artifact => {
    const { bytes, executable } = read(`${inKit}/${name}`);
    const file = { kind: "file", content: bytes, executable, ...named(name) } as const;
    if (kind !== NOTE) return { ...file, grants: kind === "file" ? hash(bytes) : undefined };
    // Claude makes the folder anew at each start, and empties it when its memory moves to the account.
    const here = disk.list(dirname(file.path)).filter((each) => isMirrored(mirror, each));
    return { ...file, wasReset: here.length === 0, mayBeEmpty: here.join() === NOTE_INDEX };
  });
}
