// One empty file for each conversation that was nudged. Deleting one brings the nudge back, so they are not in cache/.
import { attempt } from "../entry.ts";

const KEPT_MS = 90 * 24 * 60 * 60 * 1000;
const MARK_NAME = /^[0-9a-f]{64}$/;

/** The name is a hash, so that no session id can leave the folder, be too long, or differ only in case. */
export async function markPath(
  session: string,
  env: (name: string) => string | undefined,
): Promise<string | undefined> {
  const [typed, home] = [env("KITBAG_HOME") || "~/.agents/kitbag", env("HOME")];
  const isInHome = /^~(?:\/|$)/.test(typed);
  if (isInHome && !home?.startsWith("/")) return undefined;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(session)));
  return `${isInHome ? home + typed.slice(1) : typed}/nudged/${digest.toHex()}`;
}

export function isMarked(mark: string): boolean {
  return attempt(() => Deno.lstatSync(mark)) !== undefined;
}

/** Keeps the mark of a conversation that is still in use from being pruned. */
export function renewMark(mark: string, now: Date): void {
  Deno.utimeSync(mark, now, now);
}

function prune(folder: string, now: Date): void {
  for (const { name } of Deno.readDirSync(folder)) {
    if (!MARK_NAME.test(name)) continue;
    // Another hook may be pruning too, and a mark that stays does no harm.
    const mtime = attempt(() => Deno.lstatSync(`${folder}/${name}`).mtime);
    if (mtime && now.getTime() - mtime.getTime() > KEPT_MS) attempt(() => Deno.removeSync(`${folder}/${name}`));
  }
}

/**
 * Whether this process made the mark: of a user's and a project's hook that run at once, only one does. It throws where
 * no mark can be written, since a nudge without one would come back at every turn.
 */
export function claimMark(mark: string, now: Date): boolean {
  const folder = mark.slice(0, mark.lastIndexOf("/"));
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  prune(folder, now);
  try {
    Deno.openSync(mark, { write: true, createNew: true, mode: 0o600 }).close();
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}
