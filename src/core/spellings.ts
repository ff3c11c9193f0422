import type { Disk } from "../base/disk.ts";

/** What is equal for two names that a disk may take for one. A Mac's ignores case, and how accents are composed. */
function folded(path: string): string {
  return path.normalize("NFD").toLowerCase();
}

/** Whether two paths with one folded form are one thing on the disk: both are there, and no folder lists both. */
function isSamePlace(disk: Disk, a: string, b: string): boolean {
  if (a === b) return true;
  const [first, second] = [a.split("/"), b.split("/")];
  return first.every((name, depth) => {
    if (name === second[depth]) return true;
    const [folder, both] = [first.slice(0, depth).join("/"), [name, second[depth] ?? ""]];
    return both.every((each) => disk.status(`${folder}/${each}`)) && !both.every((each) => disk.lists(folder, each));
  });
}

/** Paths, which can be found by another spelling where the disk takes that for the same. */
export class Spellings {
  readonly #paths = new Map<string, string[]>();

  constructor(readonly disk: Disk, paths: Iterable<string> = []) {
    for (const path of paths) this.add(path);
  }

  add(path: string): void {
    const key = folded(path);
    const known = this.#paths.get(key) ?? [];
    if (!known.includes(path)) this.#paths.set(key, [...known, path]);
  }

  /** Those that are the same place as `path`, oldest first. */
  of(path: string): string[] {
    return this.#paths.get(folded(path))?.filter((other) => isSamePlace(this.disk, other, path)) ?? [];
  }
}
