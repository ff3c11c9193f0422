import { tryDecode } from "../../base/text.ts";
import { type Artifact, NOTE } from "../artifact.ts";
import { loadBase } from "../journal/bases.ts";
import { pathsOf } from "../origin.ts";
import type { Version } from "./compare.ts";
// Few runs meet a change on both sides.
import defer * as merge from "../../formats/merge.ts";
import defer * as notes from "../../formats/notes.ts";

/** Returns the path that tells a merge what kind of text this is. `live` is its own. */
export function mergePathOf({ kind, subject, origin }: Artifact, live: string): string {
  if (kind === "document" || subject?.kind === "instructions") return "AGENTS.md";
  return subject?.kind === NOTE && pathsOf(origin)[0] || live;
}

/**
 * Returns the text with the disk's change and the kit's, or nothing if they conflict. `base` is a digest,
 * and `path` is as `mergePathOf` gives it.
 */
export function mergedOverBase(
  home: string,
  path: string,
  base: string,
  disk: Version | undefined,
  kit: Version | undefined,
): string | undefined {
  const [stored, ours, theirs] = [loadBase(home, base), disk?.content?.(), kit?.content?.()]
    .map((bytes) => bytes && tryDecode(bytes));
  const before = stored ?? (notes.isNote(path) ? "" : undefined);
  if (before === undefined || ours === undefined || theirs === undefined) return undefined;
  return merge.mergeTexts(path, { base: before, ours, theirs });
}
