// Git's index, read without running git, so that a plan which rests on it can be remembered. See gitformat-index(5).
import type { Disk } from "./disk.ts";

/** The paths of an index, from the work tree's root, whose files cannot be taken at face value. */
export interface IndexedPaths {
  unmerged: string[];
  submodules: string[];
  /** Left out by a sparse checkout. */
  sparse: string[];
}

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const MODE_OFFSET = 24;
const SUBMODULE_MODE = 0o160000;
const [EXTENDED, STAGE, SKIP_WORKTREE] = [0x4000, 0x3000, 0x4000];
const MAX_PATH_BYTES = 65536;

function parseIndex(bytes: Uint8Array, hashBytes: number, found: IndexedPaths): void {
  if (bytes.length < HEADER_BYTES) return;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isPacked = view.getUint32(4) === 4;
  const [name, decoder] = [new Uint8Array(MAX_PATH_BYTES), new TextDecoder()];
  let [start, length] = [HEADER_BYTES, 0];
  for (let left = view.getUint32(8); left > 0 && start + STAT_BYTES + hashBytes + 4 <= bytes.length; left--) {
    let at = start + STAT_BYTES + hashBytes;
    const flags = view.getUint16(at);
    const isSparse = flags & EXTENDED && view.getUint16(at + 2) & SKIP_WORKTREE;
    at += flags & EXTENDED ? 4 : 2;
    // Version 4 gives how many bytes to drop from the name before, and then what follows the rest.
    let dropped = isPacked ? -1 : length;
    for (let byte = isPacked ? 0x80 : 0; byte & 0x80;) {
      byte = bytes[at++] ?? 0;
      dropped = (dropped + 1) * 0x80 + (byte & 0x7f);
    }
    length = Math.max(0, length - dropped);
    for (let byte = bytes[at++]; byte; byte = bytes[at++]) name[length++] = byte;
    const isSubmodule = view.getUint32(start + MODE_OFFSET) === SUBMODULE_MODE;
    const list = flags & STAGE ? found.unmerged : isSparse ? found.sparse : isSubmodule ? found.submodules : undefined;
    if (length > 0) list?.push(decoder.decode(name.subarray(0, length)).replace(/\/$/, ""));
    start = isPacked ? at : start + Math.ceil((at - start) / 8) * 8;
  }
}

const parsed = new WeakMap<Disk, Map<string, IndexedPaths>>();

export function indexedPaths(disk: Disk, gitFolder: string): IndexedPaths {
  const known = parsed.get(disk) ?? new Map<string, IndexedPaths>();
  const found = known.get(gitFolder) ?? { unmerged: [], submodules: [], sparse: [] };
  if (known.has(gitFolder)) return found;
  parsed.set(disk, known.set(gitFolder, found));
  const common = disk.text(`${gitFolder}/commondir`)?.trim() ?? ".";
  const config = disk.bytes(`${common.startsWith("/") ? "" : `${gitFolder}/`}${common}/config`);
  const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(new TextDecoder().decode(config)) ? 32 : 20;
  // A large repository's index is over the limit of `disk.bytes`. Asking for its type is enough to watch it.
  const index = `${gitFolder}/index`;
  if (disk.typeOf(index) === "file") parseIndex(Deno.readFileSync(index), hashBytes, found);
  return found;
}
