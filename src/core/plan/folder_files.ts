// The files of a copied folder, each compared and written by itself.
import type { Node } from "../../base/disk.ts";
import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { encode } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import type { Change, FolderFile } from "../artifact.ts";
import { describeNode, type SavedNode } from "../draft.ts";
import { fileHash, type Files } from "../folder_files.ts";
import type { FileHashes } from "../folder_marker.ts";
import { sideOf, type Version, type Versions } from "./compare.ts";
import { mergedOverBase } from "./receive.ts";
import type { Workspace } from "./target.ts";
import { hasHash, isExecutable, usualMode } from "./whole.ts";

/** What kitbag last wrote in a folder. */
export interface Listing {
  hashes: FileHashes;
  executables: Set<string>;
}

export class FolderMerge {
  /** What is ours there afterwards. */
  readonly listing: Listing = { hashes: new Map(), executables: new Set() };
  readonly files: NonNullable<Change["files"]> = [];
  /** The user's files that were forced out, and come back when ours go. */
  readonly displaced: Record<string, SavedNode> = {};
  loss = false;

  /** In a folder that was `takenOn`, a link is the user's own, and is read through and never written. */
  constructor(
    readonly space: Workspace,
    readonly root: string,
    readonly listed: Listing,
    readonly wanted: Files,
    readonly isTakenOn: boolean,
  ) {}

  #placeOf(name: string): string {
    const path = `${this.root}/${name}`;
    return this.isTakenOn ? this.space.draft.disk.real(path) : path;
  }

  #onDisk(node: Node | null, wanted: string | undefined, written: string | undefined): Version | undefined {
    // A folder in a file's place is that file's deletion, and its own files are new.
    if (node?.type === "folder" && written !== undefined) return undefined;
    if (node?.type !== "file") return node ? { digest: canonicalJson(node) } : undefined;
    const digest = [wanted, written].find((each) => each !== undefined && hasHash(node.bytes, each)) ??
      hash(node.bytes);
    return { digest, mode: usualMode(isExecutable(node.mode)), content: () => node.bytes };
  }

  versionsOf(name: string): Versions {
    const file = this.wanted.get(name);
    const written = this.listed.hashes.get(name);
    const kit = file && { digest: fileHash(file), mode: usualMode(file.executable), content: () => file.bytes };
    const node = this.space.draft.read(this.#placeOf(name));
    const disk = this.#onDisk(node, kit?.digest, written);
    if (this.space.taken(name) === "into-kit") return { base: disk, kit, disk };
    // Outside the user's scope a mode is no local change, and nor is a deletion. A power cut can empty a file.
    const baseMode = this.space.keepsLocal ? usualMode(this.listed.executables.has(name)) : disk?.mode;
    const isEmptied = node?.type === "file" && node.bytes.length === 0 && written !== undefined;
    if (isEmptied || (!disk && !this.space.keepsLocal)) return { base: disk, kit, disk };
    return { base: written === undefined ? undefined : { digest: written, mode: baseMode }, kit, disk };
  }

  #list(name: string, version: Version | undefined): void {
    if (!version) return;
    this.listing.hashes.set(name, version.digest);
    if (isExecutable(version.mode ?? 0)) this.listing.executables.add(name);
  }

  #write(name: string, file: FolderFile | undefined, executable: boolean): void {
    const { draft } = this.space;
    const path = `${this.root}/${name}`;
    const node = draft.read(path);
    if (file) {
      const keepsMode = node?.type === "file" && isExecutable(node.mode) === executable;
      draft.write(path, { type: "file", bytes: file.bytes, mode: keepsMode ? node.mode : defaultMode(executable) });
      this.files.push({ action: node ? "update" : "create", path });
      return;
    }
    if (node) this.files.push({ action: "remove", path });
    if (this.isTakenOn) draft.keep(path);
    draft.write(path, null);
    for (let folder = dirname(path); folder !== this.root && draft.removeIfEmpty(folder);) folder = dirname(folder);
  }

  #settle(name: string): void {
    const { space, space: { draft } } = this;
    const path = `${this.root}/${name}`;
    const versions = this.versionsOf(name);
    const { base, kit, disk } = versions;
    const file = this.wanted.get(name);
    const side = sideOf(versions);
    if (!side) {
      const isUsersOwn = !base && this.listed.hashes.size > 0 && !this.isTakenOn;
      return this.#list(name, isUsersOwn ? undefined : kit);
    }
    const node = draft.read(path);
    const state = node ? canonicalJson(describeNode(node)) : "";
    const isBehindLink = this.#placeOf(name) !== path;
    const isLocal = side !== "kit" && (base !== undefined || kit?.digest !== disk?.digest);
    if (isBehindLink || (isLocal && !space.givesUp(name, state))) {
      if (isLocal && !base && !this.isTakenOn && !space.toleratesConflicts) space.conflict(path);
      else space.differs({ ...versions, side, file: name }, state);
      const mayMerge = base && kit && base.digest !== kit.digest && space.keepsLocal && !isBehindLink;
      const merged = mayMerge && mergedOverBase(draft.home, path, base.digest, disk, kit);
      if (!merged) return this.#list(name, base);
      // The kit's change arrives, and the edit stays local.
      draft.keep(path);
      const mode = disk?.mode === base.mode ? kit.mode : disk?.mode;
      if (hash(merged) !== disk?.digest) this.#write(name, { bytes: encode(merged) }, isExecutable(mode ?? 0));
      return this.#list(name, kit);
    }
    const holdsOwnText = disk && disk.digest !== base?.digest && disk.digest !== kit?.digest;
    if (isLocal && (holdsOwnText || node?.type === "folder")) {
      const saved = draft.evict(path, `/${name}`);
      if (!base && !this.isTakenOn) Object.assign(this.displaced, saved);
      this.loss = true;
    }
    space.differs({ ...versions, side: "kit", file: name }, state);
    this.#write(name, file, file?.executable ?? false);
    this.#list(name, kit);
  }

  /** Brings our files to what is wanted, one by one, around whatever the user changed or added. */
  run(): this {
    const dropped = [...this.listed.hashes.keys()].filter((name) => !this.wanted.has(name));
    for (const name of [...dropped, ...this.wanted.keys()]) this.#settle(name);
    return this;
  }
}
