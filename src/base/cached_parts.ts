// The finer grain of the cache. Where a whole run cannot be recalled, the pieces of it that did not change still can,
// so that the work follows what changed. Each piece is computed by the usual code, and recalled only as that gave it.
import { isSettled, ResultCache } from "./cache.ts";
import type { Context } from "./context.ts";
import { type Disk, Look } from "./disk.ts";
import { hash } from "./hash.ts";

interface Part {
  value: unknown;
  /** For what was read from a folder: each path below it, with its signature. */
  tree?: [relative: string, signature: string][];
}

interface Parts {
  cache: ResultCache<Record<string, Part>>;
  stored: Record<string, Part>;
  used: Map<string, Part>;
  hasNew: boolean;
}

/** Parts that a run did not use are kept up to this many, since a run in another project will. */
const SPARE = 2000;

let parts: Parts | undefined;

/** From here on, parts are recalled. A verb that does not call this works everything out. */
export function openParts(context: Context): void {
  // No part looks for a program, so the parts outlast a change of PATH, as under a virtualenv or direnv.
  const withoutPath = { ...context, env: { ...context.env, PATH: undefined } };
  const cache = new ResultCache<Record<string, Part>>(withoutPath, "parts", []);
  parts = { cache, stored: cache.recall() ?? {}, used: new Map(), hasNew: false };
}

export function saveParts(): void {
  if (!parts?.hasNew) return;
  const { cache, stored, used } = parts;
  const spare = Object.entries(stored).filter(([key]) => !used.has(key)).slice(0, SPARE);
  cache.remember(Object.fromEntries([...used, ...spare]), new Look());
  parts.hasNew = false;
}

/** A short key stands for itself, which is quicker than its hash. */
function idOf(key: readonly unknown[]): string {
  const text = JSON.stringify(key);
  return text.length < 1000 ? text : hash(text);
}

/** What `compute` gives, which must be JSON and depend on nothing but `key`. */
export function cachedPart<T>(key: () => readonly unknown[], compute: () => T): T {
  if (!parts) return compute();
  const id = idOf(key());
  const known = parts.used.get(id) ?? parts.stored[id];
  const part = known ?? { value: compute() };
  parts.used.set(id, part);
  parts.hasNew ||= !known;
  return part.value as T;
}

/** What was remembered of a folder, if all in it is as it was then. */
export function recallFolder<T>(disk: Disk, folder: string, key: readonly unknown[]): T | undefined {
  if (!parts || !disk.isAsStored(folder)) return undefined;
  const id = idOf([folder, key]);
  const part = parts.used.get(id) ?? parts.stored[id];
  if (!part?.tree?.every(([name, signature]) => disk.status(folder + name)?.signature === signature)) return undefined;
  for (const [name] of part.tree) disk.look.opened.add(folder + name);
  parts.used.set(id, part);
  return part.value as T;
}

/**
 * Remembers what `describe` makes of a real folder, given its files. Not of one that holds a link
 * or a repository, since more than its own paths would decide what is read there. It gives up at a subfolder that is not
 * `expected`, which may be a large one of packages.
 */
export function rememberFolder(
  disk: Disk,
  folder: string,
  key: readonly unknown[],
  describe: (files: string[]) => unknown,
  expected: (subfolder: string) => boolean = () => true,
): void {
  if (!parts || !disk.isAsStored(folder)) return;
  const [tree, files]: [NonNullable<Part["tree"]>, string[]] = [[], []];
  const pending = [""];
  for (const name of pending) {
    const status = disk.status(folder + name);
    if (!status || !isSettled(status, parts.cache.context.now) || name.endsWith("/.git")) return;
    if (status.type === "folder" && name !== "" && !expected(name.slice(1))) return;
    if (status.type === "folder") pending.push(...disk.list(folder + name).map((inner) => `${name}/${inner}`));
    else if (status.type === "file") files.push(name.slice(1));
    else return;
    tree.push([name, status.signature]);
  }
  const value = describe(files);
  if (value === undefined) return;
  parts.used.set(idOf([folder, key]), { value, tree });
  parts.hasNew = true;
}
