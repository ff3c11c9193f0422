import { type Disk, statusOf } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { canonicalJson, isObject } from "../base/json.ts";
import { tryLock } from "../base/lock.ts";
import { removeIfPresent, replaceFile } from "../base/write.ts";
import { corrupt, parseStored, storedText } from "../core/stored/mod.ts";
import type { SourceEntry } from "./entry.ts";
import { slug } from "./item.ts";
import { type Location, repositoryId } from "./location.ts";

/** What is known of a source's remote. Times are ISO strings. */
export interface FetchRecord {
  /** The newest revision that was fetched, which no scope need have accepted. */
  latest?: string;
  fetchedAt?: string;
  attemptedAt?: string;
  /** Why the last attempt failed. */
  error?: string;
  /** A revision that a person was asked about. Until they say yes, it and all later ones wait. */
  held?: string;
  /** For a kit: why its fetched commits wait for a person, and the stamp of its HEAD at that time. */
  waiting?: string;
  waitingAt?: string;
  /** For a kit: the names of what this machine has not pushed, and since when. */
  unpushed?: string;
  unpushedSince?: string;
  /** By scope, the newest revision that it accepted. It outlives an undo, so that no sync redoes what was undone. */
  taken?: Record<string, string>;
}

/** How many revisions of a source stay for undo, besides those in use. An older commit is fetched again. */
const SPARE_REVISIONS = 10;

export function storeKey(location: Location, { pin, subdir, fullDepth }: SourceEntry): string {
  const where = location.type === "git" ? repositoryId(location.url) : location.path;
  const name = slug(where.split(/[/:]/).at(-1) ?? "") || "source";
  return `${name}-${hash(canonicalJson({ where, pin, subdir, fullDepth: fullDepth || undefined })).slice(0, 12)}`;
}

/** A plugin from another repository is stored beside the revision of the marketplace that names it. */
export function pluginRevision(revision: string, plugin: string): string {
  return revision + hash(plugin).slice(0, 12);
}

function parseRecord(text: string, path: string): FetchRecord {
  const { taken = {}, ...record } = parseStored("fetch", text, path);
  if (
    !isObject(taken) ||
    ![...Object.values(record), ...Object.values(taken)].every((value) => typeof value === "string")
  ) {
    throw corrupt(path, "not a fetch record");
  }
  return { ...record, taken: taken as Record<string, string> };
}

/** Fetched sources: `KEY/REVISION/` never changes once it is there. With `scratch`, all writes go there instead. */
export class Store implements Disposable {
  readonly #roots: string[];
  readonly #held = new Map<string, Deno.FsFile>();

  constructor(kitbagHome: string, scratch?: string) {
    this.#roots = [...scratch === undefined ? [] : [scratch], `${kitbagHome}/store`];
  }

  /** Where this source's new files go. */
  folderFor(key: string): string {
    return `${this.#roots[0]}/${key}`;
  }

  /** Makes the source's folder, and keeps other runs from discarding it until this store is disposed of. */
  hold(key: string): void {
    if (this.#held.has(key)) return;
    const folder = this.folderFor(key);
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const file = Deno.openSync(`${folder}/held`, { create: true, read: true, write: true, mode: 0o600 });
    this.#held.set(key, file);
    file.lockSync(false);
  }

  /** Removes all that is stored of a source, unless another run holds it. */
  discard(key: string): void {
    const folder = this.folderFor(key);
    this.#held.get(key)?.close();
    this.#held.delete(key);
    using lock = statusOf(folder) ? tryLock(`${folder}/held`) : undefined;
    if (lock) removeIfPresent(folder);
  }

  revision(disk: Disk, key: string, revision: string): string | undefined {
    return this.#roots.map((root) => `${root}/${key}/${revision}`).findLast((path) => disk.typeOf(path) === "folder");
  }

  record(disk: Disk, key: string): FetchRecord {
    const path = this.#roots.map((root) => `${root}/${key}/fetch.json`).find((each) => disk.typeOf(each));
    if (path === undefined) return {};
    return orElse(() => parseRecord(disk.text(path) ?? "", path), (error) => {
      throw error.with({ remedy: "Delete it. The next fetch writes it anew." });
    });
  }

  saveRecord(key: string, record: FetchRecord): void {
    replaceFile(`${this.folderFor(key)}/fetch.json`, storedText("fetch", record));
  }

  prune(key: string, inUse: readonly string[]): void {
    const folder = this.folderFor(key);
    const spare = [...Deno.readDirSync(folder)].filter(({ name }) =>
      /^[\da-f]{32,}$/.test(name) && !inUse.some((revision) => name.startsWith(revision))
    )
      .map(({ name }) => ({ name, time: statusOf(`${folder}/${name}`)?.changedAt ?? 0 })).sort((a, b) =>
        b.time - a.time
      );
    for (const { name } of spare.slice(SPARE_REVISIONS)) {
      // Half a revision must never look like a whole one.
      removeIfPresent(`${folder}/pruned`);
      Deno.renameSync(`${folder}/${name}`, `${folder}/pruned`);
      removeIfPresent(`${folder}/pruned`);
    }
  }

  [Symbol.dispose](): void {
    for (const file of this.#held.values()) file.close();
    this.#held.clear();
  }
}
