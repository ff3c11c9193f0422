// The files of a copied folder. One whose hash is remembered is read only if its bytes are asked for.
import { Exit, KitbagError } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { byText } from "../base/paths.ts";
import type { FolderFile } from "./artifact.ts";

export type Files = ReadonlyMap<string, FolderFile>;

/** All that a plan needs of a folder until it writes a file. */
export interface FolderSummary {
  digest: string;
  files: [name: string, hash: string, executable: boolean][];
}

/** A file that is known by its hash. A changed copy of one is a plain object, and so has no hash. */
class UnreadFile implements FolderFile {
  readonly #name: string;
  readonly #hash: string;
  readonly #whole: () => Files;

  constructor(name: string, digest: string, readonly executable: boolean, whole: () => Files) {
    this.#name = name;
    this.#hash = digest;
    this.#whole = whole;
  }

  get hash(): string {
    return this.#hash;
  }

  get bytes(): Uint8Array {
    const bytes = this.#whole().get(this.#name)?.bytes;
    if (bytes && hash(bytes) === this.#hash) return bytes;
    const remedy = "Run this again.";
    throw new KitbagError(Exit.conflict, `${this.#name} of a skill changed while it was read`, { remedy });
  }
}

export function fileHash(file: FolderFile): string {
  return file instanceof UnreadFile ? file.hash : hash(file.bytes);
}

const summarisedDigests = new WeakMap<Files, string>();

export function folderDigest(files: Files): string {
  const lineOf = ([name, file]: [string, FolderFile]): string =>
    `${name}\0${fileHash(file)}${file.executable ? " x" : ""}`;
  return summarisedDigests.get(files) ?? hash([...files].map(lineOf).sort(byText).join("\n"));
}

export function summaryOf(files: Files): FolderSummary {
  return {
    digest: folderDigest(files),
    files: [...files].map(([name, file]) => [name, fileHash(file), file.executable ?? false]),
  };
}

/** The files of a summary, whose bytes come from `whole` on first use. */
export function summarised(summary: FolderSummary, whole: () => Files): Files {
  const files = new Map<string, FolderFile>();
  for (const [name, digest, executable] of summary.files) {
    files.set(name, new UnreadFile(name, digest, executable, whole));
  }
  summarisedDigests.set(files, summary.digest);
  return files;
}
