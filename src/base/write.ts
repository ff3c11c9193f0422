import { isMissing, reasonOf } from "./disk.ts";
import { Exit, KitbagError } from "./errors.ts";
import { dirname } from "./path.ts";

let umask: number | undefined;

export function defaultMode(executable = false): number {
  umask ??= Deno.umask();
  return (executable ? 0o777 : 0o666) & ~umask;
}

export function unwritable(path: string, cause: unknown): KitbagError {
  const remedy = "Mend that, and run this again.";
  return new KitbagError(Exit.badTarget, `cannot be written: ${reasonOf(cause)}`, { path, remedy });
}

/** Writes a new file with exactly this mode, and with `flush` waits until it is on the disk. */
export function writeBytes(path: string, bytes: Uint8Array, mode: number, flush: boolean): void {
  // Naming the mode costs a chmod, which thousands of ordinary files can do without.
  Deno.writeFileSync(path, bytes, mode === defaultMode() ? {} : { mode });
  if (!flush) return;
  using file = Deno.openSync(path);
  file.syncSync();
}

export function flushFolder(path: string): void {
  using folder = Deno.openSync(path);
  try {
    folder.syncSync();
  } catch {
    // Some network file systems cannot flush a folder, and order their renames by themselves.
  }
}

export function removeIfPresent(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch (error) {
    if (!isMissing(error)) throw error;
  }
}

/** A new folder for what a dry run must not write to its real place. */
export function makeScratch(): string {
  try {
    return Deno.makeTempDirSync({ prefix: "kitbag-" });
  } catch (error) {
    const remedy = "Set TMPDIR to a folder that you can write to.";
    throw new KitbagError(Exit.badTarget, `cannot make a temporary folder: ${reasonOf(error)}`, { remedy });
  }
}

const PROCESS_TEMP = /^\.kitbag-tmp-(\d{1,9})$/;

function isRunning(pid: number): boolean {
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !isMissing(error);
  }
}

/** Clears away what `replaceFile` left when its process was killed, down to `depth` folders below this one. */
export function removeOrphanedTemps(folder: string, depth: number): void {
  for (const { name, isDirectory } of [...Deno.readDirSync(folder)]) {
    // The folders in the journal are large, and hold none.
    if (isDirectory && depth > 0) removeOrphanedTemps(`${folder}/${name}`, name === "journal" ? 0 : depth - 1);
    const pid = PROCESS_TEMP.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) removeIfPresent(`${folder}/${name}`);
  }
}

/** Replaces a file that is outside any plan, such as a cache, so that a reader sees all of it or none. */
export function replaceFile(path: string, text: string): void {
  const folder = dirname(path);
  const temp = `${folder}/.kitbag-tmp-${Deno.pid}`;
  try {
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(temp, text, { mode: 0o600 });
    Deno.renameSync(temp, path);
  } catch (error) {
    try {
      Deno.removeSync(temp);
    } catch {
      // It was never made, and the first error says why.
    }
    throw unwritable(path, error);
  }
}
