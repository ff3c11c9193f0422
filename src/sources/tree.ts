import { isLitter } from "../base/litter.ts";
import { type Disk, MAX_FILE_BYTES } from "../base/disk.ts";
import { type Cause, Exit, KitbagError, type Notice, orElse } from "../base/errors.ts";
import { byText, FINDER_FILE, isWithin } from "../base/paths.ts";
import { decode } from "../base/text.ts";
import type { FolderFile } from "../core/artifact.ts";
import { checkoutFault, type Fault, requirePresent, sparseNames } from "./away.ts";

export const SOURCE_LIMITS = { files: 50_000, bytes: 256 * 1024 * 1024, depth: 32 } as const;

/** Git's own folder and Finder's notes are no part of a source. */
export function isContent(name: string): boolean {
  return name !== ".git" && name !== FINDER_FILE;
}

/** Reads inside one source: it follows links only within it, and stops at the limits. */
export class SourceTree {
  readonly notices: Notice[] = [];
  /** By path, the files that a patch has changed or made. Nothing for one that it removes. */
  readonly patched: Map<string, FolderFile | undefined> = new Map();
  readonly #boundaries: string[];
  readonly #skipped = new Set<string>();
  /** How much has been read. */
  size = { entries: 0, bytes: 0 };

  /** With `kept`, the user's own folder that is being installed from, reaching a part that is away throws. */
  constructor(readonly disk: Disk, boundary: string, readonly isLive: boolean, readonly kept?: string) {
    this.#boundaries = [disk.real(boundary)];
  }

  /** Makes another folder a part of the source, as a plugin from another repository is. */
  include(folder: string): void {
    this.#boundaries.push(this.disk.real(folder));
  }

  #patchedBelow(folder: string): string[] {
    return [...this.patched].flatMap(([path, file]) =>
      file && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1).replace(/\/.*/s, "") : []
    );
  }

  warn(path: string, message: string, cause?: Cause): void {
    this.notices.push({ level: "warning", path, message, cause });
  }

  skip(path: string, reason: string): undefined {
    if (!this.#skipped.has(path)) this.warn(path, `skipped: ${reason}`, "skipped");
    this.#skipped.add(path);
  }

  #overLimit(path: string, what: string): KitbagError {
    return new KitbagError(Exit.overBudget, what, { path, remedy: "Take it out of the source." });
  }

  count(path: string, { entries, bytes }: SourceTree["size"]): void {
    this.size = { entries: this.size.entries + entries, bytes: this.size.bytes + bytes };
    if (this.size.entries > SOURCE_LIMITS.files) {
      throw this.#overLimit(path, `its source has over ${SOURCE_LIMITS.files} files`);
    }
    if (this.size.bytes > SOURCE_LIMITS.bytes) {
      throw this.#overLimit(path, `its source is over ${SOURCE_LIMITS.bytes >> 20} MiB`);
    }
  }

  leavesSource(path: string): boolean {
    // A loop of links leads nowhere.
    const real = orElse(() => this.disk.real(path));
    return real !== undefined &&
      !this.#boundaries.some((boundary) =>
        isWithin(boundary, real) && !/\/\.git(?:\/|$)/.test(real.slice(boundary.length))
      );
  }

  /** What `path` leads to; nothing, with a notice, for what cannot be copied. */
  typeOf(path: string): "file" | "folder" | undefined {
    if (this.patched.has(path)) return this.patched.get(path) && "file";
    if (this.#patchedBelow(path).length > 0) return "folder";
    const isLink = this.disk.status(this.disk.ownPath(path))?.type === "link";
    const real = isLink ? orElse(() => this.disk.real(path)) : this.disk.real(path);
    if (real === undefined) return this.skip(path, "a loop of links");
    if (this.leavesSource(path)) {
      const remedy = "Replace the link with a copy.";
      throw new KitbagError(Exit.refused, `leads to ${real}, outside its source`, { path, remedy });
    }
    const type = this.disk.status(real)?.type;
    if (this.kept && (isLink || type !== "file")) requirePresent(this.disk, path, this.kept);
    if (type === "file" || type === "folder") return type;
    if (type === "special") return this.skip(path, "not a regular file");
    return isLink ? this.skip(path, "a link to nothing") : undefined;
  }

  list(folder: string): string[] {
    // A fetched source is what its author committed, and a project's lock has a hash of that.
    const isWanted = (name: string): boolean => isContent(name) && !(this.isLive && isLitter(name));
    const names = this.typeOf(folder) === "folder" ? this.disk.list(folder).filter(isWanted) : [];
    if (this.kept) names.push(...sparseNames(this.disk, folder));
    const made = this.#patchedBelow(folder).filter((name) => !names.includes(name));
    if (made.length > 0) names.splice(0, Infinity, ...[...new Set([...names, ...made])].sort(byText));
    this.count(folder, { entries: names.length, bytes: 0 });
    return names;
  }

  file(path: string): FolderFile {
    const patched = this.patched.get(path);
    if (patched) return patched;
    this.typeOf(path);
    const { size = 0, mode = 0 } = this.disk.status(this.disk.real(path)) ?? {};
    if (size > MAX_FILE_BYTES) throw this.#overLimit(path, `is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    this.count(path, { entries: 0, bytes: size });
    return { bytes: this.disk.bytes(path) ?? new Uint8Array(), executable: (mode & 0o100) !== 0 };
  }

  text(path: string): string | undefined {
    if (this.typeOf(path) !== "file") return undefined;
    return decode(this.file(path).bytes, path, Exit.refused);
  }

  /** The relative path of every file below `folder`, in name order. `enter` can pass over a subfolder. */
  walk(folder: string, enter: (name: string) => boolean = () => true, trail: readonly string[] = []): string[] {
    const real = this.disk.real(folder);
    if (trail.some((outer) => isWithin(real, outer))) {
      return this.skip(folder, "a link to a folder that holds it") ?? [];
    }
    if (trail.length > SOURCE_LIMITS.depth) throw this.#overLimit(folder, `is nested over ${SOURCE_LIMITS.depth} deep`);
    return this.list(folder).flatMap((name) => {
      // A link that leaves the source is refused when it is read, so that what holds it can be left out.
      const type = this.leavesSource(`${folder}/${name}`) ? "file" : this.typeOf(`${folder}/${name}`);
      if (type !== "folder") return type ? [name] : [];
      return enter(name)
        ? this.walk(`${folder}/${name}`, enter, [...trail, real]).map((inner) => `${name}/${inner}`)
        : [];
    });
  }

  files(folder: string): Map<string, FolderFile> {
    return new Map(this.walk(folder).map((name) => [name, this.file(`${folder}/${name}`)]));
  }
}

/** Why a folder cannot be read as a kit or source. Taken for empty, it would remove all that it installed. */
export function faultOf(disk: Disk, folder: string): Fault | undefined {
  const remedy = "Check the path, or bring the folder back.";
  const fault = checkoutFault(disk, folder);
  if (fault) return fault;
  if (disk.typeOf(folder) !== "folder") return { reason: "is missing", remedy };
  if (disk.list(folder).every((name) => name === FINDER_FILE)) return { reason: "is an empty folder", remedy };
}

export function requireUsable(disk: Disk, folder: string, what: "kit" | "source"): void {
  const fault = faultOf(disk, folder);
  if (fault) throw new KitbagError(Exit.unreachable, `the ${what} ${folder} ${fault.reason}`, { remedy: fault.remedy });
}
