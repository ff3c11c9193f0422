import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, messageOf, orElse } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { distinct } from "../../base/lists.ts";
import { dirname, isAbsolute, normalize, resolve } from "../../base/path.ts";
import { FOLDER_MARKER, isWithin, staysBelow } from "../../base/paths.ts";
import { type Artifact, isRecognised, type Part, partOf } from "../artifact.ts";
import { folderDigest } from "../folder_files.ts";
import { pathsOf } from "../origin.ts";
import { partDigest } from "../parts.ts";
import type { Receipt } from "../receipts.ts";

/** One place on the disk, with what is wanted there and what we last wrote there. */
export interface Claim {
  id: string;
  /** Real: a part's file is reached through every link, while a whole artifact owns the link at its path. */
  path: string;
  part: Part | undefined;
  /** For a list's item that the kit and the user have each replaced, the user's version. */
  editedAs?: Part;
  artifact?: Artifact;
  receipt?: Receipt;
}

/** Returns the claim of a place, without an artifact or a receipt. */
export function locate(disk: Disk, path: string, part: Part | undefined): Claim {
  // A path that cannot be followed fails its own claim, when that is read.
  const real = orElse(() => part ? disk.real(path) : disk.ownPath(path)) ?? path;
  if (!part) return { id: real, path: real, part };
  return { id: `${real}#${partId(part)}`, path: real, part };
}

/** Tells one part from the others of its file. */
export function partId(part: Part): string {
  if (part.kind === "document") return "";
  if (part.kind === "block") return part.name + (part.comment ? ` ${part.comment.open}` : "");
  const { key, item } = part;
  return canonicalJson(key) + (item ? hash(canonicalJson("matches" in item ? item.matches : item.equals)) : "");
}

/** The ids of what would have this part inside it: the whole file, and each outer key. */
function holdersOf(path: string, part: Part): string[] {
  if (part.kind !== "entry") return [path];
  const outer = part.item ? part.key : part.key.slice(0, -1);
  return [path, ...outer.map((_, index) => `${path}#${canonicalJson(outer.slice(0, index + 1))}`)];
}

function contentOf(artifact: Artifact): string {
  switch (artifact.kind) {
    case "file":
      return hash(artifact.content);
    case "folder":
      return folderDigest(artifact.files);
    case "link":
      return hash(`link ${artifact.target}`);
    default:
      return partDigest(artifact);
  }
}

function check(artifact: Artifact): void {
  if (!isAbsolute(artifact.path)) throw new KitbagError(Exit.usage, `the path "${artifact.path}" is not absolute`);
  if (artifact.kind === "entry" && artifact.key.length === 0) {
    throw new KitbagError(Exit.usage, "an entry needs a key", { path: artifact.path });
  }
  if (artifact.kind === "block" && artifact.above !== undefined) {
    try {
      new RegExp(artifact.above);
    } catch (error) {
      throw new KitbagError(Exit.usage, messageOf(error), { path: artifact.path });
    }
  }
  if (artifact.kind !== "folder") return;
  for (const name of artifact.files.keys()) {
    if (staysBelow(name) && name !== FOLDER_MARKER) continue;
    throw new KitbagError(Exit.refused, `"${name}" cannot name a file in this folder`, { path: artifact.path });
  }
}

function wantedTwice(first: Artifact, second: Artifact): KitbagError {
  const pathOf = ({ origin }: Artifact): string | undefined => pathsOf(origin)[0];
  const areTwoFiles = pathOf(first) && pathOf(second) && pathOf(first) !== pathOf(second);
  const nameOf = (artifact: Artifact): string => (areTwoFiles ? pathOf(artifact) : artifact.label) ?? artifact.kind;
  const [a, b] = [first, second].map(nameOf);
  return new KitbagError(Exit.conflict, `is wanted with different content by ${a} and by ${b}`, {
    path: second.path,
    remedy: second.remedy ?? "Keep one of the two.",
  });
}

/** One receipt for each place: the last. */
export function distinctReceipts(disk: Disk, receipts: readonly Receipt[]): Receipt[] {
  const idOf = ({ path, part }: Receipt): string => locate(disk, path, part).id;
  return distinct(receipts, idOf);
}

/** Pairs artifacts with receipts by real path, so that two ways to one file become one edit. */
export function claimsOf(disk: Disk, artifacts: readonly Artifact[], receipts: readonly Receipt[]): Claim[] {
  const claims = new Map<string, Claim>();
  for (const artifact of artifacts) {
    check(artifact);
    const claim = locate(disk, normalize(artifact.path), partOf(artifact));
    const earlier = claims.get(claim.id)?.artifact;
    if (earlier && (earlier.kind !== artifact.kind || contentOf(earlier) !== contentOf(artifact))) {
      throw wantedTwice(earlier, artifact);
    }
    const owners = [...new Set([...earlier?.owners ?? [], ...artifact.owners ?? []])];
    claims.set(claim.id, { ...claim, artifact: { ...earlier ?? artifact, owners } });
  }
  for (const { path, part, artifact } of claims.values()) {
    const holder = part && holdersOf(path, part).map((id) => claims.get(id)?.artifact).find(Boolean);
    if (holder && artifact) throw wantedTwice(holder, artifact);
  }
  // What goes is handled first, and newest first, so that removals mirror the order of installation.
  const gone: Claim[] = [];
  for (const receipt of receipts) {
    const claim = locate(disk, receipt.path, receipt.part);
    const wanted = claims.get(claim.id);
    const changesShape = (wanted?.artifact?.kind === "folder") !== (receipt.kind === "folder");
    const found: Receipt = claim.path === receipt.path ? receipt : { ...receipt, followed: true };
    if (wanted && !changesShape) wanted.receipt = found;
    else gone.unshift({ ...claim, receipt: found });
  }
  // When a copy has taken a link's place, the old receipt still tells whether a hook in it was edited.
  for (const { receipt } of gone.filter(({ part }) => isRecognised(part))) {
    const copy = receipt?.via === undefined ? undefined : claims.get(locate(disk, receipt.via, receipt.part).id);
    if (copy && receipt) copy.receipt ??= { ...receipt, path: copy.path, followed: undefined };
  }
  return [...gone, ...claims.values()];
}

/** Whether the artifact is other than what we last wrote. */
export function isChanging({ artifact, receipt }: Claim): boolean {
  return !artifact || contentOf(artifact) !== receipt?.digest;
}

export function isOwnOrigin(disk: Disk, { path, artifact }: Claim): boolean {
  if (artifact?.kind === "link" && disk.ownPath(resolve(dirname(path), artifact.target)) === path) return true;
  return pathsOf(artifact?.origin).some((origin) => isAbsolute(origin) && isWithin(disk.real(origin), path));
}

function foldersAbove(disk: Disk, artifacts: readonly Artifact[]): Set<string> {
  const folders = new Set<string>();
  for (const { path } of artifacts) {
    for (let folder = dirname(path); folder !== "/" && !folders.has(folder); folder = dirname(folder)) {
      folders.add(folder);
    }
  }
  return new Set([...folders].map((folder) => locate(disk, folder, undefined).path));
}

/** The claims that must be removed first: our link where a folder is now wanted, and our files where a link is. */
export function claimsInTheWay(disk: Disk, claims: readonly Claim[], artifacts: readonly Artifact[]): Claim[] {
  const gone = claims.filter(({ artifact }) => !artifact);
  if (gone.length === 0) return [];
  const links = artifacts.filter(({ kind }) => kind === "link").map(({ path }) => disk.ownPath(path));
  const folders = foldersAbove(disk, artifacts);
  return gone.filter(({ path, receipt }) =>
    (receipt?.kind === "link" && folders.has(path)) || links.some((link) => isWithin(link, dirname(path)))
  );
}
