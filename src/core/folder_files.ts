// The files of a copied folder. One whose hash is remembered is read only if its bytes are asked for.
import { Exit, KitbagError } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { byText } from "../base/paths.ts";
import type { FolderFile } from "./artifact.ts";

export type Files = ReadonlyMap<string, FolderFile>;
export type FileSummary = [name: string, hash: string, executable: boolean];

/** Apart from the file, so that a changed copy of one does not inherit it. */
const hashes = new WeakMap<FolderFile, string>();

export function fileHash(file: FolderFile): string {
  return hashes.get(file) ?? hash(file.bytes);
}

const digests = new Map<string, string>();

export function folderDigest(files: Files): string {
  const lines = [...files].map(([name, file]) => `${name}\0${fileHash(file)}${file.executable ? " x" : ""}`);
  return digests.getOrInsertComputed(lines.sort(byText).join("\n"), hash);
}

export function summaryOf(files: Files): FileSummary[] {
  return [...files].map(([name, file]) => [name, fileHash(file), file.executable ?? false]);
}

/** The files of a summary, whose bytes come from `whole` on first use. */
export function summarised(summary: readonly FileSummary[], whole: () => Files): Map<string, FolderFile> {
  return new Map(summary.map(([name, digest, executable]) => {
    const file = {
      executable,
      get bytes(): Uint8Array {
        const bytes = whole().get(name)?.bytes;
        if (bytes && hash(bytes) === digest) return bytes;
        throw new KitbagError(Exit.conflict, `${name} of a skill changed while it was read`, {
          remedy: "Run this again.",
        });
      },
    };
    hashes.set(file, digest);
    return [name, file];
  }));
}
