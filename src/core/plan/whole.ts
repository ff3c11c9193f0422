import type { Node } from "../../base/disk.ts";
import { orElse, withFlags } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { sameJson } from "../../base/json.ts";
import { byText, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, toLf, tryDecode } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import { isSealIntact, sealed, unsealed } from "../../formats/markers.ts";
import type { FileArtifact, LinkArtifact } from "../artifact.ts";
import { describeNode, type SavedNode } from "../draft.ts";
import { backupPath, loadNode } from "../journal/mod.ts";
import type { Receipt } from "../receipts.ts";
import type { Target, Workspace } from "./target.ts";
import type { Present } from "./verdict.ts";

export function isExecutable(mode: number): boolean {
  return (mode & 0o100) !== 0;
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

function inspect(node: Node): Present {
  if (node.type !== "file") return { digest: node.type === "link" ? hash(`link ${node.target}`) : "folder" };
  const text = tryDecode(node.bytes) ?? "";
  const intact = isSealIntact(text);
  return intact === undefined ? { digest: hash(node.bytes) } : { digest: hash(unsealed(text)), intact };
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

/** A file or a link, which owns its own path. */
export function wholeTarget(
  space: Workspace,
  path: string,
  artifact: FileArtifact | LinkArtifact | undefined,
  receipt: Receipt | undefined,
): Target {
  const { draft } = space;
  const wanted = artifact && nodeOf(artifact);
  const digest = wanted && inspect(wanted).digest;
  const node = draft.read(path);
  let present = node ? inspect(node) : undefined;
  if (node?.type === "link" && wanted?.type === "file" && !receipt && draft.disk.typeOf(path) === "file") {
    // The user's link to an equal file already gives what we want.
    if (hash(draft.disk.bytes(path) ?? "") === hash(wanted.bytes)) present = { digest: inspect(wanted).digest };
  }
  if (space.shared && node?.type === "file" && present?.intact === undefined && node.bytes.includes(13)) {
    const asWritten = [digest, receipt?.digest].find((each) => hasHash(node.bytes, each));
    if (asWritten) present = { digest: asWritten };
  }
  // A power cut can leave an unflushed copy empty.
  if (receipt && node?.type === "file" && node.bytes.length === 0 && present?.digest !== digest) present = undefined;
  const exact = artifact?.kind === "file" && artifact.mode !== undefined;
  return {
    digest,
    present,
    needsRepair: node?.type === "file" && wanted?.type === "file" &&
      (exact ? node.mode !== wanted.mode : isExecutable(node.mode) !== isExecutable(wanted.mode)),
    save: () => draft.evict(path),
    write() {
      const keepsMode = !exact && node?.type === "file" && wanted?.type === "file" &&
        isExecutable(node.mode) === isExecutable(wanted.mode);
      if (wanted) space.put(path, keepsMode ? { ...wanted, mode: node.mode } : wanted);
      for (const [folder, mode] of Object.entries(artifact?.kind === "file" && artifact.folderModes || {})) {
        draft.limitNewFolder(draft.disk.real(folder), mode);
      }
      return {};
    },
    revert(replaced) {
      space.put(path, null);
      restoreNodes(space, path, replaced);
      return {};
    },
  };
}
