import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { isObject } from "../../base/json.ts";
import { FOLDER_MARKER, isWithin } from "../../base/paths.ts";
import { decodeLossily, encode, sameBytes, tryDecode } from "../../base/text.ts";
import type { Artifact, FolderArtifact, Report } from "../../core/artifact.ts";
import { partDigest } from "../../core/parts.ts";
import { readReceipts } from "../../core/receipts.ts";
import { kitsInUse } from "../../engine/kit_pulls.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { blockContent, readBlock } from "../../formats/block.ts";
import { unsealed } from "../../formats/markers.ts";
import { parseStored } from "../../formats/stored.ts";
import { notSecretIn } from "../../kit/not_secrets.ts";
import { SourceTree } from "../../sources/tree.ts";
import { carryBack } from "./carry_back.ts";
import { isDotfile, refuseCredential } from "./dotfiles.ts";

class HandEdit {
  /** Whether anything differed from what is installed. */
  found = false;
  /** The dotfiles whose edit was carried back. */
  readonly dotfiles: Artifact[] = [];

  constructor(readonly machine: MachineDraft, readonly path: string) {}

  /** Compares digests. The kit may have changed since the last sync, and the older text must not be carried over that. */
  #isEdited(written: unknown, wanted: string | undefined, present: string, origins: readonly string[]): boolean {
    if (present === written || present === wanted) return false;
    if (written === undefined || written === wanted) return true;
    throw new KitbagError(Exit.conflict, "was edited, and the kit has changed too since this was installed", {
      path: this.path,
      remedy: `Make your edit in ${origins.join(" or ") || "the kit"}, then run \`kitbag sync --force\`.`,
    });
  }

  #writtenDigest(artifact: Artifact): string | undefined {
    const { disk, draft } = this.machine;
    const [path, name] = artifact.kind === "block"
      ? [disk.real(artifact.path), artifact.name]
      : [disk.ownPath(artifact.path)];
    return Object.values(readReceipts(draft)).flatMap(({ artifacts }) => Object.values(artifacts)).find((receipt) =>
      receipt.path === path && (receipt.part?.kind === "block" ? receipt.part.name : undefined) === name
    )?.digest;
  }

  #write(origin: string, bytes: Uint8Array, executable?: boolean): void {
    const { disk } = this.machine;
    const kit = kitsInUse(this.machine).find((each) => isWithin(each, origin));
    if (!kit) {
      throw new KitbagError(Exit.refused, `comes from ${origin}, which is not in a kit of yours`, {
        path: this.path,
        remedy: "Make the change there. To have the starter's files as your own, run `kitbag init`.",
      });
    }
    const text = disk.typeOf(this.path) === "file" ? decodeLossily(disk.bytes(this.path)) : "";
    refuseCredential(origin, bytes, notSecretIn(disk, kit), { path: this.path, text });
    this.machine.write(origin, bytes, { label: "your edit", executable });
  }

  text(origins: readonly string[], installed: string, edited: string, isTemplate = false): void {
    if (installed === edited) return;
    this.found = true;
    const sources = origins.map((origin) => origin.startsWith("/") ? this.machine.disk.text(origin) : undefined);
    const missing = origins.find((_, index) => sources[index] === undefined);
    if (missing !== undefined) this.#write(missing, new Uint8Array());
    const carried = carryBack(sources.map((text) => text ?? ""), installed, edited, isTemplate);
    if (!carried) {
      const orEdge = isTemplate ? ", or the edge of a tag's body" : "";
      const message = `your edit touches a line that kitbag generated${orEdge}, so it has no one place in the kit`;
      const remedy = `Make it in ${origins.join(" or ") || "the kit"}, then run \`kitbag sync --force\`.`;
      throw new KitbagError(Exit.refused, message, { path: this.path, remedy });
    }
    for (const [index, origin] of origins.entries()) {
      if (carried[index] !== sources[index]) this.#write(origin, encode(carried[index] ?? ""));
    }
  }

  file(
    origin: string,
    installed: Uint8Array | undefined,
    edited: Uint8Array,
    { executable, mayBeTemplate }: { executable?: boolean; mayBeTemplate?: boolean },
  ): void {
    if (installed && sameBytes(installed, edited)) return;
    const source = origin.startsWith("/") ? this.machine.disk.bytes(origin) : undefined;
    const [before, after] = [installed && tryDecode(installed), tryDecode(edited)];
    if (source && installed && !sameBytes(source, installed) && before !== undefined && after !== undefined) {
      return this.text([origin], before, after, mayBeTemplate);
    }
    this.found = true;
    this.#write(origin, edited, executable);
  }

  folder({ path, files, origin = "" }: FolderArtifact): void {
    const root = this.machine.disk.real(path);
    const marker = `${root}/${FOLDER_MARKER}`;
    const text = this.machine.disk.text(marker);
    const written = text ? parseStored(text, marker).files : undefined;
    for (const [name, { bytes, executable }] of new SourceTree(this.machine.disk, root, true).files(root)) {
      if (name === FOLDER_MARKER || !isWithin(this.path, `${root}/${name}`)) continue;
      const [wanted, inKit] = [files.get(name)?.bytes, `${origin}/${name}`];
      const before = isObject(written) ? written[name] : undefined;
      if (this.#isEdited(before, wanted && hash(wanted), hash(bytes), [inKit])) {
        this.file(inKit, wanted, bytes, { executable });
      }
    }
  }

  artifact(artifact: Artifact): void {
    const { disk } = this.machine;
    const origins = artifact.origins ?? [artifact.origin ?? []].flat();
    const isEdited = (wanted: string, present: string): boolean =>
      this.#isEdited(this.#writtenDigest(artifact), wanted, present, origins);
    if (artifact.kind === "folder") this.folder(artifact);
    else if (artifact.kind === "block") {
      const block = inFile(this.path, () => readBlock(disk.text(artifact.path) ?? "", artifact));
      if (block && !block.intact && isEdited(partDigest(artifact), partDigest({ ...artifact, text: block.content }))) {
        this.text(origins, blockContent(artifact.text, artifact.comment), block.content);
      }
    } else if (artifact.kind === "file" && disk.typeOf(artifact.path) === "file") {
      if (artifact.sealed) {
        const [wanted, present] = [unsealed(String(artifact.content)), unsealed(disk.text(artifact.path) ?? "")];
        if (isEdited(hash(wanted), hash(present))) this.text(origins, wanted, present);
      } else {
        const [wanted, present] = [encode(artifact.content), disk.bytes(artifact.path) ?? new Uint8Array()];
        if (!isEdited(hash(wanted), hash(present))) return;
        this.file(origins[0] ?? "", wanted, present, { mayBeTemplate: isDotfile(artifact) });
        if (isDotfile(artifact)) this.dotfiles.push(artifact);
      }
    }
  }
}

/** The installed artifacts that `path` is, holds, or lies in. */
export function artifactsAt(machine: MachineDraft, artifacts: readonly Artifact[], path: string): Artifact[] {
  const real = machine.disk.real(path);
  return artifacts.filter((artifact) => {
    const at = machine.disk.real(artifact.path);
    return isWithin(real, at) || (artifact.kind === "folder" && isWithin(at, real));
  });
}

/** A template that gives the edited text leaves no hand edit for the plan to keep. */
function refuseUnfaithful(machine: MachineDraft, dotfiles: readonly Artifact[], { notices }: Report): void {
  const kept = notices.filter(({ level }) => level === "edited").map(({ path }) => path);
  const unfaithful = dotfiles.find(({ path }) => kept.includes(machine.disk.ownPath(path)));
  if (!unfaithful) return;
  throw new KitbagError(Exit.refused, "with your edit in it, the template would not give this text", {
    path: unfaithful.path,
    remedy: `Make the edit in ${unfaithful.origin}, then run \`kitbag sync --force\`.`,
  });
}

/** Carries the hand edits of these artifacts back to the kit. If there were any, it gives a check for the plan. */
export function carryEditsBack(
  machine: MachineDraft,
  artifacts: readonly Artifact[],
  path: string,
): Edit["verifyPlan"] {
  const edit = new HandEdit(machine, machine.disk.real(path));
  for (const artifact of artifacts) edit.artifact(artifact);
  machine.settle();
  return edit.found ? (report) => refuseUnfaithful(machine, edit.dotfiles, report) : undefined;
}
