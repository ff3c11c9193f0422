import { Disk, isMissing, isReadOnlyMount, type Node, type PathStatus, statusOf } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { basename, dirname } from "../../base/path.ts";
import { flushFolder, removeIfPresent, unwritable, writeBytes } from "../../base/write.ts";
import { sameNode, type Step } from "../draft.ts";
import { Spellings } from "../spellings.ts";

/** How often a plan is made again for a file that keeps changing. */
export const ATTEMPTS = 5;

/** Someone else wrote a file between the plan and its rename. Planning again is the cure. */
function stalePlan(path: string): KitbagError {
  const message = "was changed by another program while kitbag was writing it";
  return new KitbagError(Exit.badTarget, message, { path, cause: "stale-plan", remedy: "Run this again." });
}

/** A function of the path alone, so that the run after a crash knows what to clear away. */
function tempPath(path: string): string {
  return `${dirname(path)}/.kitbag-tmp-${hash(basename(path)).slice(0, 12)}`;
}

export function removeTemps(paths: readonly string[]): void {
  for (const path of paths) if (statusOf(tempPath(path))) removeIfPresent(tempPath(path));
}

/** The steps that are not inside a new folder. A new folder is built aside and arrives whole, in one rename. */
function outermost(steps: readonly Step[]): Step[] {
  const newFolders = new Set(steps.filter(({ after }) => after?.type === "folder").map(({ path }) => path));
  return steps.filter(({ path }) => !newFolders.has(dirname(path)));
}

function checkUnchanged({ path, before }: Step): void {
  if (!sameNode(new Disk().node(path), before)) throw stalePlan(path);
}

export function checkFresh(steps: readonly Step[]): void {
  const removed = new Spellings(new Disk(), steps.filter(({ after }) => !after).map(({ path }) => path));
  // Until it is removed, `Notes.md` also answers to `notes.md` on a disk that ignores case.
  outermost(steps).filter(({ path, before }) => before || removed.of(path).length === 0).forEach(checkUnchanged);
}

/** Asks without writing: a hard link to a folder always fails, and Linux names a read-only mount first. */
function isOnReadOnlyMount(folder: string): boolean {
  try {
    Deno.linkSync(folder, tempPath(`${folder}/x`));
    return false;
  } catch (error) {
    return isReadOnlyMount(error);
  }
}

/** A rename would get past a file's permissions, and make the file ours. */
function refuseOthersFile(path: string, uid: number | null): void {
  const file = statusOf(path);
  if (file?.type !== "file" || file.uid === uid) return;
  try {
    Deno.openSync(path, { write: true }).close();
  } catch {
    const remedy = "Make it yours with chown, or move it away.";
    throw new KitbagError(Exit.badTarget, "belongs to another user, and you cannot write it", { path, remedy });
  }
}

/** Finds what would make a write fail, so that a dry run ends as the real one would. */
export function checkWritable(disk: Disk, steps: readonly Step[], home?: string): void {
  if (steps.length === 0) return;
  const uid = Deno.uid();
  for (const { path, record } of uid === 0 ? [] : outermost(steps)) if (!record) refuseOthersFile(path, uid);
  const journal = home === undefined ? [] : ["", "/backups", "/transactions"].map((name) => `${home}/journal${name}`);
  for (let path of new Set([...outermost(steps).map((step) => dirname(step.path)), ...journal])) {
    let folder: PathStatus | null;
    // kitbag's own folders are made on the way, in the nearest one that is there.
    while (!(folder = disk.status(path))) path = dirname(path);
    if (isOnReadOnlyMount(path)) {
      const remedy = "Mount it for writing, and run this again.";
      throw new KitbagError(Exit.badTarget, "is on a read-only file system", { path, remedy });
    }
    if (uid !== 0 && (folder.mode & (folder.uid === uid ? 0o200 : 0o022)) === 0) {
      throw new KitbagError(Exit.badTarget, "is not writable", { path, remedy: "Make it writable with chmod u+w." });
    }
  }
}

function create(path: string, node: Node, step: Step): void {
  if (node.type === "link") return Deno.symlinkSync(node.target, path);
  if (node.type === "folder") return Deno.mkdirSync(path, { mode: node.mode && node.mode | 0o700 });
  writeBytes(path, node.bytes, node.mode, step.durable ?? false);
  if (!step.before || Deno.uid() !== 0) return;
  // Under sudo, a file that we only edit must not become root's.
  const { uid, gid } = Deno.lstatSync(step.path);
  if (uid !== 0) Deno.chownSync(path, uid, gid);
}

function guarded(step: Step, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (error instanceof KitbagError) throw error;
    // Something that the plan rests on was removed meanwhile.
    if (isMissing(error)) throw stalePlan(step.path);
    throw unwritable(step.path, error);
  }
}

/**
 * Carries out steps that are sorted by path. All content is written to temp names first, so a full disk or a
 * read-only folder stops the run before anything that is in use has changed.
 */
export function perform(steps: readonly Step[]): void {
  const staged = new Map<string, string>();
  for (const step of steps) {
    const { path, after } = step;
    if (!after) continue;
    const folder = staged.get(dirname(path));
    const temp = folder ? `${folder}/${basename(path)}` : tempPath(path);
    guarded(step, () => create(temp, after, step));
    if (after.type === "folder") staged.set(path, temp);
  }
  const visible = outermost(steps);
  for (const step of [...visible.filter(({ after }) => !after).reverse(), ...visible.filter(({ after }) => after)]) {
    const { path, before, after } = step;
    guarded(step, () => {
      checkUnchanged(step);
      // A rename cannot put a folder in place of a file or link, nor the reverse.
      if (before && (!after || before.type === "folder" || after.type === "folder")) Deno.removeSync(path);
      if (after) Deno.renameSync(tempPath(path), path);
    });
  }
  for (const folder of new Set(visible.filter((step) => step.durable && step.after).map(({ path }) => dirname(path)))) {
    flushFolder(folder);
  }
}
