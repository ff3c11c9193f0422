import { recallFolder, rememberFolder } from "../../base/cached_parts.ts";
import type { Disk } from "../../base/disk.ts";
import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { basename, dirname } from "../../base/path.ts";
import { FINDER_FILE, FOLDER_MARKER } from "../../base/paths.ts";
import { encode, sameBytes } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import type { Change, FolderArtifact } from "../artifact.ts";
import { describeNode, type SavedNode } from "../draft.ts";
import { type Files, folderDigest, summaryOf } from "../folder_files.ts";
import { type FileHashes, readMarker } from "../folder_marker.ts";
import type { Receipt } from "../receipts.ts";
import { sortedJson, storedText } from "../stored/mod.ts";
import type { Effect, Target, Workspace } from "./target.ts";
import type { Present } from "./verdict.ts";
import { hasHash, isExecutable, restoreNodes } from "./whole.ts";

function alreadyHolds(disk: Disk, path: string, files: Files): boolean {
  return [...files].every(([name, file]) =>
    disk.typeOf(`${path}/${name}`) === "file" &&
    sameBytes(disk.bytes(`${path}/${name}`) ?? new Uint8Array(), file.bytes)
  );
}

/** Brings our files in a folder to `wanted`, one by one, around whatever the user edited or added. */
function mergeFiles(
  space: Workspace,
  root: string,
  listed: FileHashes,
  wanted: Files,
  displaced: Record<string, SavedNode> = {},
): Effect & { listing: FileHashes } {
  const { draft } = space;
  const listing: FileHashes = new Map();
  const files: NonNullable<Change["files"]> = [];
  let loss = false;
  const dropped = [...listed.keys()].filter((name) => !wanted.has(name));
  for (const name of [...dropped, ...wanted.keys()]) {
    const path = `${root}/${name}`;
    const [node, file, written] = [draft.read(path), wanted.get(name), listed.get(name)];
    const bytes = node?.type === "file" ? node.bytes : undefined;
    const equal = bytes && file && (sameBytes(bytes, file.bytes) || hasHash(bytes, hash(file.bytes)));
    if (equal && written === undefined && listed.size > 0) continue;
    if (node && !equal && !(bytes && (bytes.length === 0 || hasHash(bytes, written)))) {
      const state = canonicalJson(describeNode(node));
      if (!space.force && !space.isAgreed(path, state)) {
        if (written === undefined) space.conflict(path);
        else {
          space.keptEdit(path, state);
          listing.set(name, written);
        }
        continue;
      }
      const saved = draft.evict(path, `/${name}`);
      if (written === undefined) Object.assign(displaced, saved);
      loss = true;
    }
    if (file) {
      listing.set(name, hash(file.bytes));
      if (equal && node?.type === "file" && isExecutable(node.mode) === Boolean(file.executable)) continue;
      draft.write(path, { type: "file", bytes: file.bytes, mode: defaultMode(file.executable) });
      files.push({ action: node ? "update" : "create", path });
    } else {
      if (node) files.push({ action: "remove", path });
      draft.write(path, null);
      for (let folder = dirname(path); folder !== root && draft.removeIfEmpty(folder);) folder = dirname(folder);
    }
  }
  return { listing, files, ...loss && { loss } };
}

/** Whether the folder is known to hold just these files, under a marker that says so. */
export function isKnownIntact(disk: Disk, path: string, digest: string): boolean {
  return recallFolder(disk, path, ["intact", digest]) === true;
}

function rememberIfIntact(disk: Disk, path: string, wanted: Files, digest: string): void {
  rememberFolder(disk, path, ["intact", digest], (files) => {
    const isKnown = (name: string): boolean =>
      wanted.has(name) || name === FOLDER_MARKER || basename(name) === FINDER_FILE;
    return files.every(isKnown) && alreadyHolds(disk, path, wanted) || undefined;
  });
}

/** A copied tree. Its marker, not a receipt, says which files are ours. */
export function folderTarget(
  space: Workspace,
  path: string,
  artifact: FolderArtifact | undefined,
  receipt: Receipt | undefined,
): Target {
  const { draft } = space;
  const markerPath = `${path}/${FOLDER_MARKER}`;
  const node = draft.read(path);
  const digest = artifact && folderDigest(artifact.files);
  const isIntact = (): boolean =>
    digest !== undefined && node?.type === "folder" && !draft.touched.has(path) &&
    isKnownIntact(draft.disk, path, digest);
  let marker = artifact && digest && isIntact()
    ? { digest, listing: new Map(summaryOf(artifact.files).map(([name, hash]) => [name, hash])) }
    : readMarker(draft.read(markerPath), markerPath);
  let present: Present | undefined = marker && { digest: marker.digest, intact: true };
  if (node && !marker && (node.type !== "folder" || draft.list(path).some((name) => name !== FINDER_FILE))) {
    present = { digest: artifact && digest && alreadyHolds(draft.disk, path, artifact.files) ? digest : "foreign" };
  }
  const writeMarker = (listing: FileHashes, of: string): void => {
    const text = storedText("marker", { digest: of, files: Object.fromEntries(listing) }, sortedJson);
    const unchanged = marker?.digest === of &&
      canonicalJson([...marker.listing].sort()) === canonicalJson([...listing].sort());
    if (!unchanged) draft.write(markerPath, { type: "file", bytes: encode(text), mode: defaultMode() });
  };
  const displaced: Record<string, SavedNode> = {};
  return {
    digest,
    present,
    displaced,
    underlay: node && !present ? { "": describeNode(node) } : undefined,
    disowned: present !== undefined && !marker,
    needsRepair: true,
    save() {
      if (!marker) return draft.evict(path);
      // A teammate's copy: save what the marker lists, and leave it to be merged, since they may have added files.
      const saved = [FOLDER_MARKER, ...marker.listing.keys()].map((name) => draft.keep(`${path}/${name}`, `/${name}`));
      return Object.assign({}, ...saved);
    },
    write() {
      if (!artifact || digest === undefined) return {};
      if (isIntact()) return { files: [] };
      if (!draft.read(path)) {
        marker = undefined;
        space.put(path, { type: "folder" });
      }
      const { listing, ...effect } = mergeFiles(space, path, marker?.listing ?? new Map(), artifact.files, displaced);
      writeMarker(listing, digest);
      if (!draft.touched.has(path) && listing.size === artifact.files.size) {
        rememberIfIntact(draft.disk, path, artifact.files, digest);
      }
      return effect;
    },
    revert(replaced) {
      const { listing, ...effect } = mergeFiles(space, path, marker?.listing ?? new Map(), new Map());
      if (listing.size > 0) {
        writeMarker(listing, receipt?.digest ?? "");
        return undefined;
      }
      space.put(markerPath, null);
      draft.removeIfEmpty(path);
      restoreNodes(space, path, replaced);
      return effect;
    },
  };
}
