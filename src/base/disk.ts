import { Exit, type ExitCode, KitbagError, messageOf } from "./errors.ts";
import { dirname } from "./path.ts";
import { byText } from "./paths.ts";
import { decode, sameBytes } from "./text.ts";

/** What stands at a path. A missing path is `null`. */
export type Node =
  | { type: "file"; bytes: Uint8Array; mode: number }
  | { type: "link"; target: string }
  | { type: "folder"; mode?: number };

export interface PathStatus {
  type: Node["type"] | "special";
  mode: number;
  size: number;
  uid: number;
  /** Differs after any change made in a later second than `changedAt`. */
  signature: string;
  changedAt: number;
}

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const MAX_LINK_HOPS = 40;

/** The journal's files grow with the job, and are read whatever their size. */
export function isTooLarge(path: string, size: number): boolean {
  return size > MAX_FILE_BYTES &&
    !/\/journal\/(?:(?:receipts|pending)\.json|(?:transactions|backups)\/[^/]+)$/.test(path);
}

export function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

export function isReadOnlyMount(error: unknown): boolean {
  return (error as { code?: string }).code === "EROFS";
}

/** The system's reason, without the call and path that Deno appends. */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/ \(os error \d+\).*/s, "").toLowerCase();
}

function unreadable(path: string, error: unknown): KitbagError {
  const remedy = "Mend its permissions, or move it away.";
  return new KitbagError(Exit.badTarget, `cannot be read: ${reasonOf(error)}`, { path, remedy });
}

/** As `Deno.lstatSync`. Many paths are missing, and collecting a stack for each error costs more than the call. */
function lstatWithoutStack(path: string): Deno.FileInfo {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    return Deno.lstatSync(path);
  } finally {
    Error.stackTraceLimit = limit;
  }
}

export function statusOf(path: string): PathStatus | null {
  let info: Deno.FileInfo;
  try {
    info = lstatWithoutStack(path);
  } catch (error) {
    if (isMissing(error)) return null;
    throw unreadable(path, error);
  }
  const changedAt = info.ctime?.getTime() ?? Infinity;
  return {
    type: info.isFile ? "file" : info.isDirectory ? "folder" : info.isSymlink ? "link" : "special",
    mode: (info.mode ?? 0) & 0o7777,
    size: info.size,
    uid: info.uid ?? 0,
    signature: `${info.ino} ${info.mode} ${info.size} ${info.mtime?.getTime()} ${changedAt}`,
    changedAt,
  };
}

const CHUNK_BYTES = 4096;
/** The larger files that were read and may still be in memory, by their size and a sum of their start. */
const inMemory = new Map<string, WeakRef<Uint8Array>[]>();
const MAX_ALIKE = 64;
const chunk = new Uint8Array(16 * CHUNK_BYTES);

/** Equal files share their bytes, so that a kit's file, each agent's copy and every second look cost memory once. */
function readShared(path: string, size: number): Uint8Array {
  if (size < CHUNK_BYTES) return Deno.readFileSync(path);
  using file = Deno.openSync(path);
  const next = (): Uint8Array => chunk.subarray(0, file.readSync(chunk) ?? 0);
  let [read, at] = [next(), 0];
  const key = `${size} ${read.subarray(0, CHUNK_BYTES).reduce((sum, byte) => sum * 31 + byte | 0, 0)}`;
  const known = inMemory.get(key) ?? [];
  let alike = known.flatMap((each) => each.deref() ?? []);
  for (; read.length > 0 && alike.length > 0; at += read.length, read = next()) {
    alike = alike.filter((bytes) => sameBytes(bytes.subarray(at, at + read.length), read));
  }
  const equal = alike.find(({ length }) => length === at);
  if (equal) return equal;
  const bytes = Deno.readFileSync(path);
  inMemory.set(key, [new WeakRef(bytes), ...known.slice(0, MAX_ALIKE)]);
  return bytes;
}

/** What has been read of the disk. */
export class Look {
  readonly seen: Map<string, PathStatus | null> = new Map();
  /** The files and folders whose content was read, not only their type. */
  readonly opened: Set<string> = new Set();
  readonly names: Map<string, ReadonlySet<string>> = new Map();
  /** Off once something was read by another way, such as git. The result can then not be remembered. */
  isWatched = true;
}

let firstLook: Look | undefined;

/** For a verb that plans more than once and writes nothing: until it is disposed of, all views share their first look at a path. */
export function shareFirstLook(): Disposable {
  firstLook = new Look();
  return { [Symbol.dispose]: () => firstLook = undefined };
}

let watched: Look[] | undefined;

function newLook(): Look {
  const look = new Look();
  watched?.push(look);
  return look;
}

/** For a verb that may write, and so must look afresh: `all` gives what every view has read since this call. */
export function watchLooks(): Disposable & { all(): Look } {
  const looks: Look[] = watched = [];
  function all(): Look {
    const joined = new Look();
    for (const { seen, opened, isWatched } of looks) {
      for (const [path, status] of seen) {
        joined.isWatched &&= joined.seen.getOrInsert(path, status)?.type === status?.type;
      }
      for (const path of opened) joined.opened.add(path);
      joined.isWatched &&= isWatched;
    }
    return joined;
  }
  return { all, [Symbol.dispose]: () => watched = undefined };
}

/**
 * A read-only view of the disk for one plan. Everything that a plan depends on is read through it, so its `look`
 * tells exactly which paths could change the result. Paths are absolute.
 */
export class Disk {
  readonly look: Look = firstLook ?? newLook();
  readonly #real = new Map<string, string>();

  /** Does not follow a link at `path`. */
  status(path: string): PathStatus | null {
    let status = this.look.seen.get(path);
    // Nothing lies in a missing folder, and asking would cost an exception.
    if (status === undefined) {
      this.look.seen.set(path, status = this.look.seen.get(dirname(path)) === null ? null : statusOf(path));
    }
    return status;
  }

  /** Whether this view shows a folder, and all in it, as the disk has it. */
  isAsStored(_folder: string): boolean {
    return true;
  }

  /** Does not follow a link at `path`. */
  node(path: string): Node | null {
    const status = this.status(path);
    if (!status) return null;
    if (status.type === "folder") return { type: "folder", mode: status.mode };
    if (status.type === "special" || isTooLarge(path, status.size)) {
      const fault = status.type === "special" ? "not a regular file" : `larger than ${MAX_FILE_BYTES >> 20} MiB`;
      throw inTheWay(path, fault);
    }
    this.look.opened.add(path);
    try {
      return status.type === "link"
        ? { type: "link", target: Deno.readLinkSync(path) }
        : { type: "file", bytes: readShared(path, status.size), mode: status.mode };
    } catch (error) {
      if (isMissing(error)) return null;
      throw unreadable(path, error);
    }
  }

  /** The path with every link resolved, dangling ones too. It need not exist. */
  real(path: string, hops = 0): string {
    if (path === "/" || path === "") return "/";
    const known = this.#real.get(path);
    if (known !== undefined) return known;
    if (hops > MAX_LINK_HOPS) {
      throw new KitbagError(Exit.badTarget, "is a loop of links", { path, remedy: "Remove the link." });
    }
    let real = this.ownPath(path, hops);
    const node = this.status(real)?.type === "link" ? this.node(real) : null;
    if (node?.type === "link") {
      const base = node.target.startsWith("/") ? "" : real.slice(0, real.lastIndexOf("/") + 1);
      real = this.real(base + node.target, hops + 1);
    }
    this.#real.set(path, real);
    return real;
  }

  /** The path with its folder resolved, but not a link at the path itself. */
  ownPath(path: string, hops = 0): string {
    const cut = path.lastIndexOf("/");
    const [folder, name] = [this.real(path.slice(0, cut), hops), path.slice(cut + 1)];
    if (name === "" || name === ".") return folder;
    if (name === "..") return dirname(folder);
    return folder === "/" ? `/${name}` : `${folder}/${name}`;
  }

  /** What `path` leads to, through links. */
  typeOf(path: string): PathStatus["type"] | undefined {
    return this.status(this.real(path))?.type;
  }

  /** The sorted names in the folder that `path` leads to; none if there is no such folder. */
  list(path: string): string[] {
    return [...this.#namesIn(path)];
  }

  /** Whether the folder holds `name` in this very spelling. */
  lists(folder: string, name: string): boolean {
    return this.#namesIn(folder).has(name);
  }

  #namesIn(path: string): ReadonlySet<string> {
    const real = this.real(path);
    if (this.status(real)?.type !== "folder") return new Set();
    this.look.opened.add(real);
    try {
      const names = this.look.names.get(real) ??
        new Set(Array.from(Deno.readDirSync(real), (entry) => entry.name).sort(byText));
      this.look.names.set(real, names);
      return names;
    } catch (error) {
      throw unreadable(path, error);
    }
  }

  /** The bytes of the file that `path` leads to. Only a missing file gives nothing. */
  bytes(path: string): Uint8Array | undefined {
    const node = this.node(this.real(path));
    if (node === null || node.type === "file") return node?.bytes;
    throw inTheWay(path, "is a folder, not a file");
  }

  text(path: string, exit: ExitCode = Exit.badTarget): string | undefined {
    const bytes = this.bytes(path);
    return bytes && decode(bytes, path, exit);
  }
}

export function inTheWay(path: string, what: string): KitbagError {
  return new KitbagError(Exit.badTarget, what, { path, remedy: "Move it away." });
}

export function outsideProject(path: string, real: string): KitbagError {
  const remedy = "Replace the link with a real file or folder.";
  return new KitbagError(Exit.badTarget, `leads to ${real}, outside the project`, { path, remedy });
}
