import type { Node } from "../../base/disk.ts";
import { orElse, withFlags } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { sameJson } from "../../base/json.ts";
import { dirname, resolve } from "../../base/path.ts";
import { byText, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, toLf, tryDecode } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import { isSealIntact, isStampIntact, sealed, unsealed } from "../../formats/markers.ts";
import type { FileArtifact, LinkArtifact } from "../artifact.ts";
import { describeNode, type SavedNode } from "../draft.ts";
import { backupPath, loadNode } from "../journal/mod.ts";
import { isOwn } from "../origin.ts";
import type { Receipt } from "../receipts.ts";
import { UNKNOWN } from "./compare.ts";
import type { Target, Workspace } from "./target.ts";
import type { Present } from "./verdict.ts";

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
}

export function usualMode(executable: boolean | undefined): number {
  return executable ? 0o755 : 0o644;
}

/** Whether the bytes have this hash, as they are or with LF for CRLF, since git may convert a committed copy. */
export function hasHash(bytes: Uint8Array, expected: string | undefined): boolean {
  if (hash(bytes) === expected) return true;
  const text = bytes.includes(13) ? tryDecode(bytes) : undefined;
  return text !== undefined && hash(toLf(text)) === expected;
}

function nodeOf(artifact: FileArtifact | LinkArtifact): Node {
  if (artifact.kind === "link") return { type: "link", target: artifact.target };
  const bytes = encode(artifact.sealed ? sealed(decodeLossily(encode(artifact.content))) : artifact.content);
  return { type: "file", bytes, mode: artifact.mode ?? defaultMode(artifact.executable) & ~(artifact.umask ?? 0) };
}

function inspect(node: Node, isShared: boolean): Present {
  if (node.type === "link") return { digest: hash(`link ${node.target}`), isLink: true };
  if (node.type === "folder") return { digest: "folder" };
  const text = tryDecode(node.bytes) ?? "";
  const intact = isSealIntact(text);
  if (intact !== undefined) return { digest: hash(unsealed(text)), intact };
  const isAsStamped = isShared ? isStampIntact(text) : undefined;
  return isAsStamped === undefined ? { digest: hash(node.bytes) } : { digest: hash(toLf(text)), intact: isAsStamped };
}

/** Loads what the user had at `path`. With force, a missing backup is named, and gives nothing. */
export function loadUnlessLost(
  { draft, force, warn }: Pick<Workspace, "draft" | "force" | "warn">,
  path: string,
  saved: SavedNode,
): Node | undefined {
  return orElse(() => loadNode(draft.home, saved), (error) => {
    if (!force) {
      throw error.with({ remedy: [...error.remedies, withFlags(`--force goes on without ${path}.`, "force")] });
    }
    return void warn(path, `what you had here cannot come back: ${error.located}`);
  });
}

/** Puts back what `Draft.evict` took. */
export function restoreNodes(space: Workspace, path: string, replaced: Receipt["replaced"]): void {
  if (typeof replaced !== "object") return;
  const blocked: string[] = [];
  for (const [relative, saved] of Object.entries(replaced).sort(([a], [b]) => byText(a, b))) {
    const [place, present] = [path + relative, space.draft.read(path + relative)];
    const isBlocked = present || blocked.some((folder) => isWithin(folder, place));
    if (!isBlocked) {
      const node = loadUnlessLost(space, place, saved);
      if (node) space.put(place, node, { durable: true });
    } else if (saved.type === "folder") {
      if (present?.type !== "folder") blocked.push(place);
    } else if (!present || !sameJson(describeNode(present), saved)) {
      const was = saved.type === "file"
        ? `is kept as ${backupPath(space.draft.home, saved.hash)}`
        : `was a link to ${saved.target}`;
      space.warn(place, `something newer is in the way of what you had here, which ${was}`);
    }
  }
}

/** Write access for others is the umask's doing, and does not travel. */
const TRAVELLING_BITS = 0o755;

interface Modes {
  /** As the kit gives it, and as the disk has it or will have it. */
  kit: number;
  disk: number;
  /** What the file is to be written with. */
  written: number;
  /** The user has changed it since the receipt. */
  isLocal: boolean;
}

/** Works out a file's permissions. In the user's scope, the side that changed them has its way. */
function modesOf(
  space: Workspace,
  artifact: FileArtifact,
  fresh: number,
  here: number | undefined,
  receipt: Receipt | undefined,
): Modes {
  const kit = artifact.mode ?? usualMode(artifact.executable);
  const repaired = here !== undefined && artifact.mode === undefined && isExecutable(here) === isExecutable(kit)
    ? here
    : fresh;
  const settled = (written: number): Modes => ({ kit, disk: written & TRAVELLING_BITS, written, isLocal: false });
  if (here === undefined || !space.keepsLocal || !receipt) return settled(repaired);
  // Only a file that the manifest lists has a place there for its mode.
  if (artifact.origin.via !== "copy" || !artifact.origin.declared) return settled(here);
  const disk = here & TRAVELLING_BITS;
  const hasKitsExecBit = isExecutable(here) === isExecutable(kit);
  // Until a mode is on record, only the exec bit tells a change from another umask. At a first meeting the kit's counts.
  const isLocal = receipt.mode === undefined
    ? !hasKitsExecBit && receipt.digest === hash(artifact.content) && !receipt.takenOn
    : disk !== (receipt.modeHere ?? receipt.mode) && disk !== kit;
  if (isLocal && !space.givesUp(undefined, "")) return { kit, disk, written: here, isLocal };
  const hasKitChanged = receipt.mode === undefined ? !hasKitsExecBit : kit !== receipt.mode;
  return settled(isLocal || hasKitChanged ? fresh : here);
}

function contentOf(node: Node | null | undefined): Uint8Array | undefined {
  if (node?.type !== "file") return node?.type === "link" ? encode(node.target) : undefined;
  const text = tryDecode(node.bytes) ?? "";
  return isSealIntact(text) === undefined ? node.bytes : encode(unsealed(text));
}

/** A file or a link, which owns its own path. */
export function wholeTarget(
  space: Workspace,
  path: string,
  artifact: FileArtifact | LinkArtifact | undefined,
  receipt: Receipt | undefined,
): Target {
  const { draft } = space;
  const wanted = artifact && nodeOf(artifact);
  const digest = wanted && inspect(wanted, space.shared).digest;
  const own = draft.read(path);
  // The user's link to a file gives that file, unless it has taken the place of our own copy.
  const isReadThrough = own?.type === "link" && (artifact ?? receipt)?.kind === "file" &&
    (!receipt || receipt.takenOn) &&
    draft.disk.typeOf(path) === "file";
  const node = isReadThrough ? draft.read(draft.disk.real(path)) : own;
  let present = node ? inspect(node, space.shared) : undefined;
  if (isReadThrough && present) present = { digest: present.digest };
  // A link carries no mark, and the project's lock vouches for it.
  if (present && own?.type === "link" && receipt?.digest === UNKNOWN && space.shared && !artifact) {
    present.intact = true;
  }
  if (space.shared && node?.type === "file" && present?.intact === undefined && node.bytes.includes(13)) {
    const asWritten = [digest, receipt?.digest].find((each) => hasHash(node.bytes, each));
    if (asWritten) present = { digest: asWritten };
  }
  // A power cut can leave an unflushed copy empty.
  const isEmptied = own?.type === "file" && own.bytes.length === 0 && present?.digest !== digest;
  if (receipt && isEmptied && !(artifact?.kind === "file" && artifact.mayBeEmpty)) present = undefined;
  const here = node?.type === "file" ? node.mode : undefined;
  const modes = artifact?.kind === "file" && wanted?.type === "file"
    ? modesOf(space, artifact, wanted.mode, here, receipt)
    : undefined;
  const ownMode = modes?.isLocal ? modes : undefined;
  return {
    digest,
    present,
    wasDeleted: own === null,
    hasOwnMode: ownMode !== undefined,
    versions: {
      base: receipt && { digest: receipt.digest, mode: ownMode && (receipt.mode ?? ownMode.kit) },
      kit: digest === undefined ? undefined : { digest, mode: ownMode?.kit, content: () => contentOf(wanted) },
      disk: present && { digest: present.digest, mode: ownMode?.disk, content: () => contentOf(node) },
    },
    needsRepair: here !== undefined && modes !== undefined && modes.written !== here && !receipt?.stays,
    save: () => draft.evict(path),
    write() {
      if (wanted) space.put(path, wanted.type === "file" && modes ? { ...wanted, mode: modes.written } : wanted);
      // A link into a folder that is missing would pass for one into a volume that is not mounted.
      const above = artifact?.kind === "link" && isOwn(artifact.origin) &&
        dirname(resolve(dirname(path), artifact.target));
      if (above && !draft.read(draft.disk.real(above))) space.put(draft.disk.real(above), { type: "folder" });
      for (const [folder, mode] of Object.entries(artifact?.kind === "file" && artifact.folderModes || {})) {
        draft.limitNewFolder(draft.disk.real(folder), mode);
      }
      return {};
    },
    recorded() {
      if (!modes || !space.keepsLocal) return {};
      if (modes.isLocal) return { mode: receipt?.mode, modeHere: receipt?.modeHere };
      const disk = receipt?.stays && here !== undefined ? here & TRAVELLING_BITS : modes.disk;
      return { mode: modes.kit, modeHere: disk === modes.kit ? undefined : disk };
    },
    bases: () => wanted?.type === "file" ? [[path, contentOf(wanted) ?? wanted.bytes]] : [],
    release() {
      const isSealed = own?.type === "file" && isSealIntact(decodeLossily(own.bytes)) !== undefined;
      if (isSealed) space.put(path, { ...own, bytes: encode(`${decodeLossily(contentOf(own))}\n`) });
    },
    revert(replaced) {
      if (receipt?.takenOn) draft.keep(path);
      space.put(path, null);
      restoreNodes(space, path, replaced);
      return {};
    },
  };
}
