import { inTheWay } from "../../base/disk.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import { decodeLossily, encode } from "../../base/text.ts";
import { defaultMode } from "../../base/write.ts";
import type { LayoutNotes } from "../../formats/editor.ts";
import { appendStrings, removeStrings } from "../../formats/json/mod.ts";
import { isRecognised, type Part, type PartArtifact } from "../artifact.ts";
import {
  openForParts,
  partContent,
  partDigest,
  partName,
  readPart,
  revertPart,
  shownEntry,
  writePart,
} from "../parts.ts";
import type { Receipt } from "../receipts.ts";
import { isStringItem, type StringItem } from "./item_run.ts";
import type { Effect, Target, Workspace } from "./target.ts";

function editItems(
  { draft, recorded, put }: Workspace,
  path: string,
  items: StringItem[],
  change: typeof appendStrings,
): void {
  if (!items[0]) return;
  const node = draft.read(path);
  const memo = recorded.files[path]?.memo;
  if (node?.type !== "file" || !memo) throw new Error(`the run's first item is not in ${path}`);
  const { text, bytesOf } = openForParts(node.bytes, path, items);
  const edited = change(text, items[0].key, items.map(({ item }) => item.equals), memo);
  put(path, { ...node, bytes: bytesOf(edited) }, { durable: true, parts: items, memo });
}

/** A block, a document or an entry, in a file that stays the user's. `path` is the file's real path. */
export function partTarget(
  space: Workspace,
  path: string,
  part: Part,
  artifact: PartArtifact | undefined,
  receipt: Receipt | undefined,
  editedAs?: Part,
): Target {
  const { draft, recorded } = space;
  const node = draft.read(path);
  if (node && node.type !== "file") throw inTheWay(path, `is a ${node.type}, not a file`);
  const { text, bytesOf } = openForParts(node?.bytes ?? new Uint8Array(), path, [part]);
  const found = inFile(path, () => readPart(text, editedAs ?? part));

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
    const after = edited === "" && (file.made || receipt?.inherited || part.kind === "document")
      ? null
      : { type: "file" as const, bytes: bytesOf(edited), mode };
    space.put(path, after, { durable: true, parts: [part], memo: file.memo });
    return { diff: { before: found?.shown() ?? "", after: readPart(edited, part)?.shown() ?? "" } };
  }

  // An item that is recognised by its content, such as a hook's command, is ours on that proof alone. Only a receipt
  // can tell whether it was edited.
  const recognised = isRecognised(part);
  const digest = artifact && partDigest(artifact);
  const wantedContent = (): Uint8Array => encode(artifact ? partContent(artifact) : "");
  const value = artifact?.kind === "entry" ? artifact.value : undefined;
  // The file as this run found it, since another of our parts may have just been put back there.
  const before = draft.disk.status(path);
  const isEmptied = before !== null && before.size < 64 && decodeLossily(draft.disk.bytes(path)).trim() === "";
  return {
    digest,
    wasDeleted: !isEmptied && (before !== null || part.kind === "document"),
    versions: {
      kit: digest === undefined ? undefined : { digest, value, content: wantedContent },
      disk: found && { digest: found.digest, value: found.value, content: () => encode(found.content()) },
    },
    // A list's item is its own name, and a scalar merges with nothing.
    bases: () =>
      part.kind !== "entry" || (!part.item && typeof value === "object")
        ? [[`${path}#${partName(part)}`, wantedContent()]]
        : [],
    release() {
      if (part.kind === "block" && found) edit(() => text.replace(found.raw, () => `${found.content()}\n`));
    },
    present: found && {
      digest: found.digest,
      fingerprint: found.fingerprint,
      intact: recognised && !receipt ? true : found.intact,
      // The comments that an adopted entry came with are saved, and come back with it.
      annotated: found.fingerprint !== found.digest && found.raw !== receipt?.replaced && !receipt?.takenOn,
    },
    save() {
      draft.keep(path);
      return found?.raw;
    },
    write() {
      if (recognised && found && !receipt) draft.keep(path);
      if (!artifact) return {};
      const isNewItem = !found && isStringItem(part) && value === part.item.equals;
      if (isNewItem && space.itemRun.add(part)) {
        return { diff: { before: "", after: shownEntry(part, part.item.equals) } };
      }
      const outdated = editedAs ? [editedAs, receipt?.part ?? editedAs] : [];
      const effect = edit((memo) =>
        outdated.reduce((rest, old) => revertPart(rest, old, undefined, memo), writePart(text, artifact, memo))
      );
      if (isNewItem) space.itemRun.start(path, part, (items) => editItems(space, path, items, appendStrings));
      return effect;
    },
    revert(replaced) {
      if (receipt?.takenOn && part.kind === "document") draft.keep(path);
      const raw = typeof replaced === "string" ? replaced : undefined;
      const isOldItem = found && raw === undefined && isStringItem(part);
      if (isOldItem && space.itemRun.add(part)) return { diff: { before: found.shown(), after: "" } };
      // Even when the part is gone, the containers that we made for it may be left.
      const effect = node ? edit((memo) => revertPart(text, part, raw, memo)) : {};
      if (isOldItem) {
        space.itemRun.start(path, part, ([last = part, ...others]) => {
          editItems(space, path, others, removeStrings);
          // One goes the usual way, which also removes what is left empty.
          partTarget(space, path, last, undefined, receipt).revert(undefined);
        });
      }
      return effect;
    },
  };
}
