import { tryDecode } from "../../base/text.ts";
import { loadBase } from "../journal/bases.ts";
import type { Version } from "./compare.ts";
// Few runs meet a change on both sides.
import defer * as merge from "../../formats/merge.ts";

/** Any agent's instructions merge as this file does. */
export const INSTRUCTION_FILE = "AGENTS.md";

/** Returns the text with the disk's change and the kit's, or nothing if they conflict. `base` is a digest. */
export function mergedOverBase(
  home: string,
  path: string,
  base: string,
  disk: Version | undefined,
  kit: Version | undefined,
): string | undefined {
  const [before, ours, theirs] = [loadBase(home, base), disk?.content?.(), kit?.content?.()]
    .map((bytes) => bytes && tryDecode(bytes));
  if (before === undefined || ours === undefined || theirs === undefined) return undefined;
  return merge.mergeTexts(path, { base: before, ours, theirs });
}
