import { type Disk, statusOf } from "../core/disk.ts";
import { hash } from "../core/hash.ts";
import { canonicalJson, isObject } from "../core/json.ts";
import { corrupt, parseStored, storedText } from "../core/stored.ts";
import { removeIfPresent, replaceFile } from "../core/write.ts";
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

/** Fetched sources: `KEY/REVISION/` never changes once it is there. With `scratch`, all writes go there instead. */
export class Store {
  readonly #roots: string[];

  constructor(kitbagHome: string, scratch?: string) {
    this.#roots = [...scratch === undefined ? [] : [scratch], `${kitbagHome}/store`];
  }

  /** Where this source's new files go. */
  folderFor(key: string): string {
    return `${this.#roots[0]}/${key}`;
  }

  revision(disk: Disk, key: string, revision: string): string | undefined {
    return this.#roots.map((root) => `${root}/${key}/${revision}`).findLast((path) => disk.typeOf(path) === "folder");
  }

  record(disk: Disk, key: string): FetchRecord {
    const path = this.#roots.map((root) => `${root}/${key}/fetch.json`).find((each) => disk.typeOf(each));
    if (path === undefined) return {};
    const { version: _version, taken = {}, ...record } = parseStored(disk.text(path) ?? "", path);
    if (
      !isObject(taken) ||
      ![...Object.values(record), ...Object.values(taken)].every((value) => typeof value === "string")
    ) {
      throw corrupt(path, "not a fetch record");
    }
    return { ...record, taken: taken as Record<string, string> };
  }

  saveRecord(key: string, record: FetchRecord): void {
    replaceFile(`${this.folderFor(key)}/fetch.json`, storedText({ version: 1, ...record }));
  }

  prune(key: string, inUse: readonly string[]): void {
    const folder = this.folderFor(key);
    const spare = [...Deno.readDirSync(folder)].filter(({ name }) =>
      /^[\da-f]{32,}$/.test(name) && !inUse.includes(name)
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
}
