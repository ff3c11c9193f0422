// An edit of someone else's item cannot go back to its origin, so it is kept as a patch in the kit.
import { Exit, KitbagError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { dirname } from "../../base/path.ts";
import { encode, tryDecode } from "../../base/text.ts";
import type { LoadedSource } from "../../engine/load_sources.ts";
import { patchPath, patchText } from "../../sources/patches.ts";

/** One file of a fetched source, which may not exist yet. */
export class SourceFile {
  readonly #path: string;

  private constructor(readonly source: LoadedSource, readonly name: string) {
    this.#path = source.places.pathOf(name);
  }

  /** `origin` is as an artifact names it. */
  static at(sources: readonly LoadedSource[], origin: string): SourceFile | undefined {
    const holding = sources.filter(({ ref, places }) => ref.key !== undefined && places.nameOf(origin) !== undefined);
    const source =
      holding.find(({ items, show }) => items.some((item) => `${origin}/`.startsWith(`${show(item.origin)}/`))) ??
        holding[0];
    return source && new SourceFile(source, source.places.nameOf(origin) ?? "");
  }

  /** With the patch that it has so far. */
  bytes(): Uint8Array | undefined {
    const { tree } = this.source;
    return tree.typeOf(this.#path) === "file" ? tree.file(this.#path).bytes : undefined;
  }

  /** Its text in an earlier revision that the store still has. */
  earlier(digest: string | undefined): Uint8Array | undefined {
    const { tree: { disk }, places: { folder } } = this.source;
    return disk.list(dirname(folder)).map((revision) => `${dirname(folder)}/${revision}/${this.name}`)
      .filter((path) => disk.typeOf(path) === "file").map((path) => disk.bytes(path)).find((bytes) =>
        bytes && hash(bytes) === digest
      );
  }

  /** The patch that gives these bytes, or that removes the file. It has no text where the source has the same. */
  patchFor(
    edited: Uint8Array | undefined,
    executable: boolean | undefined,
  ): [path: string, bytes: Uint8Array | undefined] {
    const { ref: { patches, id }, tree: { disk }, places } = this.source;
    if (patches === undefined) {
      throw new KitbagError(Exit.refused, `It comes from ${id}, and no kit of yours can keep the edit as a patch`);
    }
    const [before, after] = [disk.bytes(this.#path), edited].map((bytes) => {
      const text = bytes && tryDecode(bytes);
      if (bytes && text === undefined) throw new KitbagError(Exit.refused, "It is not text, so no patch can hold it");
      return text;
    });
    const text = before === after ? undefined : patchText(this.name, before, after, places.revision, executable);
    return [patchPath(patches, this.name), text === undefined ? undefined : encode(text)];
  }
}
