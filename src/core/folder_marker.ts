// Reads the file that lists what is ours in a copied folder.
import type { Node } from "../base/disk.ts";
import { Exit } from "../base/errors.ts";
import { isObject } from "../base/json.ts";
import { staysBelow } from "../base/paths.ts";
import { decode } from "../base/text.ts";
import { corrupt, parseStored } from "./stored/mod.ts";

/** The hash of each file that we wrote, by relative path. */
export type FileHashes = Map<string, string>;

export function readMarker(node: Node | null, path: string): { digest: string; listing: FileHashes } | undefined {
  if (node?.type !== "file") return undefined;
  // A power cut can leave an unflushed marker empty. It then vouches for no file.
  if (node.bytes.length === 0) return { digest: "", listing: new Map() };
  const { digest, files } = parseStored("marker", decode(node.bytes, path, Exit.badTarget), path);
  if (typeof digest !== "string" || !isObject(files) || !Object.keys(files).every(staysBelow)) {
    throw corrupt(path, "its list of files is malformed");
  }
  return { digest, listing: new Map(Object.entries(files).map(([name, digest]) => [name, String(digest)])) };
}
