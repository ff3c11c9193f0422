import { isReadOnlyMount, reasonOf, statusOf } from "./disk.ts";
import { Exit, KitbagError } from "./errors.ts";
import { dirname } from "./path.ts";

/** How long a person waits for another run. */
export const PATIENCE_MS = 5000;

/** An OS lock on a file, which dies with its holder; nothing if someone else has it. */
export function tryLock(path: string): Disposable | undefined {
  let file: Deno.FsFile;
  try {
    file = Deno.openSync(path, { create: true, write: true, mode: 0o600 });
  } catch (error) {
    if (!isReadOnlyMount(error) || !statusOf(path)) throw error;
    // A run with nothing to do needs to write nothing, and ends as its dry run does.
    file = Deno.openSync(path);
  }
  if (file.tryLockSync(true)) return file;
  file.close();
  return undefined;
}

/** Only kitbag's own folder is private: other programs share the ones above it. */
export function makeHome(home: string): void {
  Deno.mkdirSync(dirname(home), { recursive: true });
  Deno.mkdirSync(home, { recursive: true, mode: 0o700 });
}

/** Keeps the backups and receipts, which may hold tokens, out of a repository that the home lies in. */
export function ignoreHomeInGit(home: string): void {
  const path = `${home}/.gitignore`;
  try {
    if (!statusOf(path)?.size) Deno.writeTextFileSync(path, "*\n");
  } catch {
    // On a full or read-only disk no backup is written either, and the next run tries again.
  }
}

/** Makes kitbag's home if need be, and becomes its one writer. */
export async function lockHome(home: string, waitMs: number): Promise<Disposable> {
  const path = `${home}/lock`;
  const deadline = performance.now() + waitMs;
  while (true) {
    try {
      makeHome(home);
      const lock = tryLock(path);
      if (lock) {
        ignoreHomeInGit(home);
        return lock;
      }
    } catch (error) {
      const remedy = "Make it writable, or set KITBAG_HOME to a folder that is.";
      throw new KitbagError(Exit.badTarget, `cannot be written: ${reasonOf(error)}`, { path: home, remedy });
    }
    if (performance.now() >= deadline) {
      const remedy = "Try again when it ends.";
      throw new KitbagError(Exit.locked, "another kitbag run holds the lock", { path, remedy });
    }
    await new Promise((resolve) => setTimeout(resolve, 10 + Math.random() * 20));
  }
}
