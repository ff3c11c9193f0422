import type { Disk } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import { dirname } from "../base/path.ts";
import { FOLDER_MARKER } from "../base/paths.ts";
import { storedReceipts } from "../core/receipts.ts";

/** Tells what kitbag installed, for a source that is a folder which it also installs into. */
export function ownOutput(disk: Disk, kitbagHome: string): (path: string) => boolean {
  const receipts = orElse(() => storedReceipts(disk, kitbagHome)) ?? [];
  const written = new Set(receipts.flatMap(({ path, part }) => part ? [] : path));
  // A teammate's clone has no receipts. A marked folder elsewhere is one that its owner copied there to keep.
  const isMarked = (path: string): boolean =>
    /\/\.[\w-]+\/skills$/.test(dirname(path)) && disk.typeOf(`${path}/${FOLDER_MARKER}`) === "file";
  return (path) => orElse(() => written.has(disk.ownPath(path)) || isMarked(path)) ?? false;
}
