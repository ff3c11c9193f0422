// Git's index, read without running git, so that a plan which rests on it can be remembered. See gitformat-index(5).
import { type Disk, reasonOf } from "./disk.ts";
import { Exit, KitbagError } from "./errors.ts";
import { configOf } from "./git_folder.ts";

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
/** The signature of a split index's extension, "link". */
const LINK = 0x6c696e6b;
const MAX_PATH_BYTES = 65536;

interface Entry {
  path: string;
  kind: keyof IndexedPaths | undefined;
}

/** The entries of one file, and where they end. Decoding is the slow part, so ordinary ones are named only on request. */
function parseEntries(view: DataView, hashBytes: number, namesAll: boolean): { entries: Entry[]; end: number } {
  const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
  const entries: Entry[] = [];
  const isPacked = view.getUint32(4) === 4;
  const [name, decoder] = [new Uint8Array(MAX_PATH_BYTES), new TextDecoder()];
  let [start, length] = [HEADER_BYTES, 0];
  for (let left = view.getUint32(8); left > 0; left--) {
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
    const kind = flags & STAGE ? "unmerged" : isSparse ? "sparse" : isSubmodule ? "submodules" : undefined;
    entries.push({ kind, path: kind || namesAll ? decoder.decode(name.subarray(0, length)).replace(/\/$/, "") : "" });
    start = isPacked ? at : start + Math.ceil((at - start) / 8) * 8;
  }
  return { entries, end: start };
}

/** The set bits of an EWAH bitmap: each marker word gives a run of equal words, and how many plain words follow it. */
function parseBitmap(view: DataView, start: number): { bits: Set<number>; end: number } {
  const bits = new Set<number>();
  const end = start + 8 + view.getUint32(start + 4) * 8;
  for (let at = start + 8, position = 0, plain = 0; at < end; at += 8) {
    const word = view.getBigUint64(at);
    const count = plain > 0 ? 64 : Number(word >> 1n & 0xffffffffn) * 64;
    for (let bit = 0; bit < count && position + bit < view.getUint32(start); bit++) {
      if ((plain > 0 ? word >> BigInt(bit) : word) & 1n) bits.add(position + bit);
    }
    position += count;
    plain = plain > 0 ? plain - 1 : Number(word >> 33n);
  }
  return { bits, end: end + 4 };
}

function entriesOf(disk: Disk, gitFolder: string, hashBytes: number, namesAll: boolean): Entry[] {
  // A large repository's index is over the limit of `disk.bytes`. Asking for its type is enough to watch it.
  const read = (name: string): DataView | undefined =>
    disk.typeOf(`${gitFolder}/${name}`) && new DataView(Deno.readFileSync(`${gitFolder}/${name}`).buffer);
  const view = read("index");
  if (!view) return [];
  const { entries, end } = parseEntries(view, hashBytes, namesAll);
  let link = end;
  const isInside = (): boolean => link < view.byteLength - hashBytes;
  while (isInside() && view.getUint32(link) !== LINK) link += 8 + view.getUint32(link + 4);
  const shared = isInside() && read(`sharedindex.${new Uint8Array(view.buffer, link + 8, hashBytes).toHex()}`);
  if (!shared) return entries;
  // A split index lists which entries of a shared file are deleted, and which its own first entries replace.
  const deleted = parseBitmap(view, link + 8 + hashBytes);
  const replaced = parseBitmap(view, deleted.end).bits;
  let used = 0;
  const kept = parseEntries(shared, hashBytes, true).entries
    .map((entry, index) => replaced.has(index) ? { ...entry, kind: entries[used++]?.kind } : entry)
    .filter((_entry, index) => !deleted.bits.has(index));
  return [...kept, ...entries.slice(used)];
}

function readIndex(disk: Disk, gitFolder: string, namesAll: boolean): Entry[] {
  const hashBytes = /^\s*objectformat\s*=\s*sha256/im.test(configOf(disk, gitFolder)) ? 32 : 20;
  try {
    return entriesOf(disk, gitFolder, hashBytes, namesAll);
  } catch (error) {
    if (error instanceof KitbagError) throw error;
    const reason = error instanceof RangeError ? "it is damaged" : reasonOf(error);
    const remedy = "Mend its permissions, or delete it and run `git reset` in its repository.";
    throw new KitbagError(Exit.unreachable, `cannot be read: ${reason}`, { path: `${gitFolder}/index`, remedy });
  }
}

const parsed = new WeakMap<Disk, Map<string, IndexedPaths>>();
const named = new WeakMap<Disk, Map<string, string[]>>();

export function indexedPaths(disk: Disk, gitFolder: string): IndexedPaths {
  return parsed.getOrInsert(disk, new Map()).getOrInsertComputed(gitFolder, () => {
    const found: IndexedPaths = { unmerged: [], submodules: [], sparse: [] };
    for (const { kind, path } of readIndex(disk, gitFolder, false)) if (kind) found[kind].push(path);
    return found;
  });
}

/** Returns every path that git tracks in a work tree, from its root. */
export function trackedPaths(disk: Disk, gitFolder: string): string[] {
  const read = (): string[] => readIndex(disk, gitFolder, true).map(({ path }) => path);
  return named.getOrInsert(disk, new Map()).getOrInsertComputed(gitFolder, read);
}
