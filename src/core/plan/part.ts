import { inTheWay } from "../../base/disk.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import { defaultMode } from "../../base/write.ts";
import type { LayoutNotes } from "../../formats/editor.ts";
import { type BlockArtifact, type EntryArtifact, isRecognised, type Part } from "../artifact.ts";
import { openForParts, partDigest, readPart, revertPart, writePart } from "../parts.ts";
import type { Receipt } from "../receipts.ts";
import type { Effect, Target, Workspace } from "./target.ts";

/** A block or an entry, in a file that stays the user's. `path` is the file's real path. */
export function partTarget(
  space: Workspace,
  path: string,
  part: Part,
  artifact: BlockArtifact | EntryArtifact | undefined,
  receipt: Receipt | undefined,
): Target {
  const { draft, recorded } = space;
  const node = draft.read(path);
  if (node && node.type !== "file") throw inTheWay(path, `is a ${node.type}, not a file`);
  const { text, bytesOf } = openForParts(node?.bytes ?? new Uint8Array(), path, [part]);
  const found = inFile(path, () => readPart(text, part));

  function edit(change: (memo: LayoutNotes) => string): Effect {
    const file = recorded.files[path] = node ? recorded.files[path] ?? { memo: {} } : { made: true, memo: {} };
    const edited = inFile(path, () => change(file.memo));
    if (edited === text) return {};
    if (node?.type === "file" && (node.mode & 0o222) === 0) {
      const via = artifact?.path ?? receipt?.via ?? receipt?.path ?? path;
      const remedy = draft.disk.ownPath(via) === path
        ? "Make it writable with chmod u+w."
        : `Make it writable, or replace the link ${via} with a copy that you can write.`;
      throw new KitbagError(Exit.badTarget, "is read-only", { path, remedy });
    }
    if (!node && artifact && draft.disk.ownPath(artifact.path) !== path && !draft.read(dirname(path))) {
      throw new KitbagError(Exit.badTarget, `links to ${path}, whose folder is missing`, {
        path: artifact.path,
        remedy: "Bring that folder back, or remove the link.",
      });
    }
    const mode = node?.type === "file" ? node.mode : (artifact?.kind === "entry" && artifact.mode) || defaultMode();
    const after = edited === "" && (file.made || receipt?.inherited)
      ? null
      : { type: "file" as const, bytes: bytesOf(edited), mode };
    space.put(path, after, { durable: true, parts: [part], memo: { ...file.memo } });
    return { diff: { before: found?.shown ?? "", after: readPart(edited, part)?.shown ?? "" } };
  }

  // An item that is recognised by its content, such as a hook's command, is ours on that proof alone. Only a receipt
  // can tell whether it was edited.
  const recognised = isRecognised(part);
  return {
    digest: artifact && partDigest(artifact),
    present: found && {
      digest: found.digest,
      fingerprint: found.fingerprint,
      intact: recognised && !receipt ? true : found.intact,
      // The comments that an adopted entry came with are saved, and come back with it.
      annotated: found.fingerprint !== found.digest && found.raw !== receipt?.replaced,
    },
    save() {
      draft.keep(path);
      return found?.raw;
    },
    write() {
      if (recognised && found && !receipt) draft.keep(path);
      return artifact ? edit((memo) => writePart(text, artifact, memo)) : {};
    },
    revert(replaced) {
      const raw = typeof replaced === "string" ? replaced : undefined;
      // Even when the part is gone, the containers that we made for it may be left.
      return node ? edit((memo) => revertPart(text, part, raw, memo)) : {};
    },
  };
}
