import { recallFolder, rememberFolder } from "../../base/cached_parts.ts";
import type { Disk } from "../../base/disk.ts";
import { sameJson } from "../../base/json.ts";
import { isLitter } from "../../base/litter.ts";
import { basename } from "../../base/path.ts";
import { FINDER_FILE, FOLDER_MARKER, isWithin } from "../../base/paths.ts";
import { encode, sameBytes } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import type { FolderArtifact } from "../artifact.ts";
import { describeNode, type Draft, type SavedNode } from "../draft.ts";
import { type Files, folderDigest, summaryOf } from "../folder_files.ts";
import { type FileHashes, readMarker } from "../folder_marker.ts";
import { isOwn } from "../origin.ts";
import type { Receipt } from "../receipts.ts";
import { sortedJson, storedText } from "../stored/mod.ts";
import { type Side, sideOf, UNKNOWN } from "./compare.ts";
import { FolderMerge, type Listing } from "./folder_files.ts";
import type { Effect, Target, Workspace } from "./target.ts";
import type { Present } from "./verdict.ts";
import { isExecutable, restoreNodes } from "./whole.ts";

function alreadyHolds(disk: Disk, path: string, files: Files): boolean {
  return [...files].every(([name, file]) =>
    disk.typeOf(`${path}/${name}`) === "file" &&
    sameBytes(disk.bytes(`${path}/${name}`) ?? new Uint8Array(), file.bytes)
  );
}

/** Whether the folder is known to hold just these files, with these modes. */
function isKnownIntact(disk: Disk, path: string, digest: string): boolean {
  return recallFolder(disk, path, ["intact", digest]) === true;
}

function rememberIfIntact(disk: Disk, path: string, wanted: Files, digest: string): void {
  rememberFolder(disk, path, ["intact", digest], (files) => {
    const isAsWanted = (name: string): boolean => {
      const file = wanted.get(name);
      if (!file) return name === FOLDER_MARKER || basename(name) === FINDER_FILE;
      return isExecutable(disk.status(`${path}/${name}`)?.mode ?? 0) === Boolean(file.executable);
    };
    return files.every(isAsWanted) && alreadyHolds(disk, path, wanted) || undefined;
  }, (subfolder) => wanted.keys().some((name) => isWithin(subfolder, name)));
}

/** What is left of a skill that has run, such as Python's cache, is in nobody's way. */
function holdsMoreThanLitter(draft: Draft, path: string): boolean {
  return draft.list(path).some((name) =>
    !isLitter(name) &&
    (draft.read(`${path}/${name}`)?.type !== "folder" || holdsMoreThanLitter(draft, `${path}/${name}`))
  );
}

function listingOf(files: Files): Listing {
  const summary = summaryOf(files).files;
  return {
    hashes: new Map(summary.map(([name, hash]) => [name, hash])),
    executables: new Set(summary.flatMap(([name, , executable]) => executable ? name : [])),
  };
}

/**
 * A copied tree. One that kitbag made has a marker that lists its files, and one that it took on has that list in its
 * receipt, so that nothing is added to the user's folder.
 */
class FolderTarget implements Target {
  readonly digest: string | undefined;
  readonly present: Present | undefined;
  readonly needsRepair = true;
  readonly disowned: boolean;
  readonly wasDeleted: boolean;
  readonly underlay?: Receipt["replaced"];
  readonly displaced: Record<string, SavedNode> = {};
  readonly #markerPath: string;
  readonly #isIntact: boolean;
  #marker: { digest: string; listing: FileHashes } | undefined;
  #listed: Listing;

  constructor(
    readonly space: Workspace,
    readonly path: string,
    readonly artifact: FolderArtifact | undefined,
    readonly receipt: Receipt | undefined,
  ) {
    const { draft } = space;
    const node = draft.read(path);
    const digest = this.digest = artifact && folderDigest(artifact.files);
    this.#markerPath = `${path}/${FOLDER_MARKER}`;
    this.#isIntact = digest !== undefined && node?.type === "folder" && !draft.touched.has(path) &&
      receipt?.digest === digest && isKnownIntact(draft.disk, path, digest);
    this.#marker = this.#isIntact ? undefined : readMarker(draft.read(this.#markerPath), this.#markerPath);
    const isFilled = this.#isIntact ||
      node !== null && (node.type !== "folder" || holdsMoreThanLitter(draft, path));
    const last = isFilled ? this.#lastWritten() : undefined;
    this.#listed = last?.listing ?? { hashes: new Map(), executables: new Set() };
    const isEqual = (): boolean => artifact !== undefined && alreadyHolds(draft.disk, path, artifact.files);
    const foreign = (): Present => ({ digest: digest !== undefined && isEqual() ? digest : "foreign" });
    const lacksMain = artifact?.main !== undefined && space.keepsLocal &&
      last?.listing.hashes.has(artifact.main) === true && !this.#isIntact &&
      !draft.disk.typeOf(`${path}/${artifact.main}`);
    this.wasDeleted = !node || lacksMain;
    if (!lacksMain && isFilled) this.present = last ? { digest: last.digest, intact: true } : foreign();
    this.disowned = this.present !== undefined && !last;
    if (node && !isFilled) this.underlay = { "": describeNode(node) };
  }

  /** A marker goes along when a folder is copied or renamed, so in the user's scope the receipt has the last word. */
  #lastWritten(): { digest: string; listing: Listing } | undefined {
    const { artifact, receipt, digest, space: { draft, keepsLocal } } = this;
    const executables = new Set(receipt?.executables);
    if (receipt?.files) {
      return { digest: receipt.digest, listing: { hashes: new Map(Object.entries(receipt.files)), executables } };
    }
    const marker = this.#marker;
    const wanted = artifact && listingOf(artifact.files);
    const isReceiptCurrent = receipt !== undefined && receipt.digest === digest;
    const isMarkerLost = keepsLocal && marker?.digest !== digest && marker?.digest !== "" &&
      artifact !== undefined && isOwn(artifact.origin) && draft.read(this.path)?.type === "folder";
    if (wanted && isReceiptCurrent && (this.#isIntact || isMarkerLost)) return { digest, listing: wanted };
    if (!marker) return undefined;
    const known = wanted && marker.digest === digest ? wanted.executables : executables;
    return { digest: marker.digest, listing: { hashes: marker.listing, executables: known } };
  }

  #writeMarker(listing: FileHashes, digest: string): void {
    const files = Object.fromEntries(listing);
    const marker = this.#marker;
    if (marker?.digest === digest && sameJson(Object.fromEntries(marker.listing), files)) return;
    const bytes = encode(storedText("marker", { digest, files }, sortedJson));
    this.space.draft.write(this.#markerPath, { type: "file", bytes, mode: defaultMode() });
  }

  #mergeTo(wanted: Files): FolderMerge {
    return new FolderMerge(this.space, this.path, this.#listed, wanted, this.receipt?.files !== undefined);
  }

  /** Lists the files that the user added as differences. */
  #listAdded(merge: FolderMerge, side: Side): void {
    for (const file of this.space.addedIn(this.path)) {
      if (merge.wanted.has(file) || this.#listed.hashes.has(file)) continue;
      this.space.differs({ ...merge.versionsOf(file), side, file });
    }
  }

  /** A folder that the kit and the user each made stays whole as it is, until every file that both have is settled. */
  #isUnsettled(merge: FolderMerge): boolean {
    if (this.receipt?.digest !== UNKNOWN) return false;
    const conflicts = [...merge.wanted.keys()].map((file) => ({ file, ...merge.versionsOf(file) })).filter((each) =>
      sideOf(each) === "both" && each.disk?.digest !== each.kit?.digest && !this.space.givesUp(each.file, "")
    );
    for (const each of conflicts) this.space.differs({ ...each, side: "both" }, "");
    return conflicts.length > 0;
  }

  save(): Receipt["replaced"] {
    const { draft } = this.space;
    if (!this.#marker) return draft.evict(this.path);
    // A teammate's copy: save what the marker lists, and leave it to be merged, since they may have added files.
    const names = [FOLDER_MARKER, ...this.#marker.listing.keys()];
    return Object.assign({}, ...names.map((name) => draft.keep(`${this.path}/${name}`, `/${name}`)));
  }

  write(): Effect {
    const { artifact, digest, path, space, space: { draft } } = this;
    if (!artifact || digest === undefined) return {};
    if (this.#isIntact) return { files: [] };
    if (!draft.read(path)) {
      this.#marker = undefined;
      space.put(path, { type: "folder" });
    }
    if (!this.present) this.#listed = { hashes: new Map(), executables: new Set() };
    const merge = this.#mergeTo(artifact.files);
    if (this.#isUnsettled(merge)) {
      this.#listAdded(merge, "both");
      this.recorded = () => ({ digest: UNKNOWN, files: {} });
      return { files: [] };
    }
    const { listing, files, loss, displaced } = merge.run();
    if (this.present) this.#listAdded(merge, "disk");
    this.#listed = listing;
    Object.assign(this.displaced, displaced);
    if (!this.receipt?.files) this.#writeMarker(listing.hashes, digest);
    else if (this.#marker) draft.write(this.#markerPath, null);
    if (!draft.touched.has(path)) rememberIfIntact(draft.disk, path, artifact.files, digest);
    return { files, ...loss && { loss } };
  }

  recorded(): Partial<Receipt> {
    const { hashes, executables } = this.#listed;
    return {
      files: this.receipt?.files && Object.fromEntries(hashes),
      executables: this.space.keepsLocal && executables.size > 0 ? [...executables].sort() : undefined,
    };
  }

  bases(): [string, Uint8Array][] {
    return [...this.artifact?.files ?? []].map(([name, { bytes }]) => [`${this.path}/${name}`, bytes]);
  }

  release(): void {
    if (this.#marker) this.space.draft.write(this.#markerPath, null);
  }

  revert(replaced: Receipt["replaced"]): Effect | undefined {
    const { space, path } = this;
    const merge = this.#mergeTo(new Map());
    const isEdited = (name: string): boolean => {
      const { base, disk } = merge.versionsOf(name);
      return disk !== undefined && disk.digest !== base?.digest && !space.isForced(name);
    };
    // The user's own skill may be worth keeping whole, so none of an edited one goes before that is settled.
    const mayStayWhole = this.receipt?.files !== undefined || (space.isDropped && this.receipt?.hasBase);
    const edited = mayStayWhole ? [...this.#listed.hashes.keys()].filter(isEdited) : [];
    for (const file of edited) space.differs({ ...merge.versionsOf(file), side: "both", file }, "");
    if (edited.length > 0) return undefined;
    const { listing, files, loss } = merge.run();
    if (listing.hashes.size > 0) {
      if (!this.receipt?.files) this.#writeMarker(listing.hashes, this.receipt?.digest ?? "");
      return undefined;
    }
    space.put(this.#markerPath, null);
    space.draft.removeIfEmpty(path);
    restoreNodes(space, path, replaced);
    return { files, ...loss && { loss } };
  }
}

export function folderTarget(
  space: Workspace,
  path: string,
  artifact: FolderArtifact | undefined,
  receipt: Receipt | undefined,
): Target {
  return new FolderTarget(space, path, artifact, receipt);
}
