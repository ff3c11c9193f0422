// Start-up is most of a run, so a result can be remembered in `cache/` with the state of every path that it rests on.
// While all of those are as they were, working it out again would give the same.
import type { Context } from "./context.ts";
import { type Look, type PathStatus, statusOf } from "./disk.ts";
import { dirname } from "./path.ts";
import { FOLDER_MARKER, RECORDS } from "./paths.ts";
import { replaceFile } from "./write.ts";

/** Deno gives a file's change time in whole seconds, so a second edit within one could hide behind the first. */
const SETTLING_MS = 1100;
/** Keys share this many files, which bounds the cache. */
const SLOTS = 61;
const CODE_FOLDERS = ["src", "installers"];

interface Entry<T> {
  key: string;
  value: T;
  paths: string[];
  /** For each path: its signature if it was read, else only its type. */
  states: string[];
}

export function isSettled(status: PathStatus | null, now: Date): boolean {
  return (status?.changedAt ?? 0) < now.getTime() - SETTLING_MS;
}

export class ResultCache<T> {
  readonly #key: string;
  readonly #path: string;

  /** `inputs` is all that the result depends on, apart from the disk and what every run depends on. `unusedCode` are folders of kitbag that it does not. */
  constructor(readonly context: Context, name: string, inputs: unknown, readonly unusedCode: readonly string[] = []) {
    const { home, kitbagHome, hostname, program, env } = context;
    const variables = [env.PATH, env.DENO_DIR, env.XDG_CONFIG_DIRS, env.KITBAG_INSTALL_INTERNAL];
    this.#key = JSON.stringify([inputs, home, kitbagHome, hostname, program, Deno.version.deno, variables]);
    const slot = [...this.#key].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % SLOTS, 0);
    this.#path = `${kitbagHome}/cache/${name}-${slot}.json`;
  }

  recall(): T | undefined {
    try {
      const { key, value, paths, states }: Entry<T> = JSON.parse(Deno.readTextFileSync(this.#path));
      const holds = (path: string, index: number): boolean => {
        const [status, state] = [statusOf(path), states[index]];
        return status ? state === status.signature || state === status.type : state === "";
      };
      return key === this.#key && paths.length > 0 && paths.every(holds) ? value : undefined;
    } catch {
      // A cache that is missing or damaged costs only time, and working it out anew names any unreadable path.
      return undefined;
    }
  }

  /** Stores `value` with the state of every path that `look` has read. */
  remember(value: T, look: Look): void {
    const { kitbagHome, now } = this.context;
    try {
      // Remembering is no reason to create kitbag's home.
      if (!look.isWatched || !statusOf(`${kitbagHome}/${RECORDS.state}`)) return;
      const seen = new Map([...look.seen, ...this.#code()]);
      const wasRead = (path: string): boolean =>
        look.opened.has(path) || !look.seen.has(path) || seen.get(path)?.type === "file" ||
        // A copied folder seldom changes, so its signature can stand for its subfolders.
        look.opened.has(`${path}/${FOLDER_MARKER}`);
      if ([...seen].some(([path, status]) => wasRead(path) && !isSettled(status, now))) return;
      // Nothing appears in a folder, leaves it or changes its type without changing the folder's signature.
      const isCovered = (path: string): boolean => {
        const folder = dirname(path);
        return seen.get(folder)?.type === "folder" && wasRead(folder);
      };
      const paths = [...seen.keys()].filter((path) => wasRead(path) || !isCovered(path));
      const states = paths.map((path) => seen.get(path)?.[wasRead(path) ? "signature" : "type"] ?? "");
      replaceFile(this.#path, JSON.stringify({ key: this.#key, value, paths, states } satisfies Entry<T>));
    } catch {
      // With a read-only home or a full disk, each run works it out.
    }
  }

  /** The state of kitbag's own files, since an upgraded kitbag may come to another result. */
  #code(): [string, PathStatus | null][] {
    const { root } = this.context.program;
    const filesIn = (folder: string): string[] =>
      [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
        isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
      ).filter((path) => !this.unusedCode.some((unused) => path.startsWith(`${root}/${unused}/`)));
    // A package's folder is replaced whole. Only in a checkout does one file change by itself.
    const isPackage = root.includes("/node_modules/") || import.meta.url.endsWith(".js");
    const files = isPackage ? [] : CODE_FOLDERS.flatMap((name) => filesIn(`${root}/${name}`));
    return [`${root}/deno.json`, `${root}/deno.lock`, ...files].map((path) => [path, statusOf(path)]);
  }
}
