import { withoutFrontmatter } from "../../agents/loading/scoping.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { FOLDER_MARKER, isWithin } from "../../base/paths.ts";
import { decode, encode, sameBytes, tryDecode } from "../../base/text.ts";
import type { Artifact, FolderArtifact, Report } from "../../core/artifact.ts";
import { folderDigest } from "../../core/folder_files.ts";
import { listedFiles } from "../../core/folder_marker.ts";
import { isKnownIntact } from "../../core/plan/folder.ts";
import { hasHash } from "../../core/plan/whole.ts";
import { readReceipts, type Receipt } from "../../core/receipts.ts";
import { editableKits } from "../../engine/kit_pulls.ts";
import type { LoadedSource } from "../../engine/load_sources.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { blockContent, readBlock, writeBlock } from "../../formats/block.ts";
import { unsealed } from "../../formats/markers.ts";
import { packageFolderOf } from "../../gate/skill_files.ts";
import { withHomePlaceholder } from "../../kit/placeholders.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import { carryBack } from "./carry_back.ts";
import { isDotfile } from "./dotfiles.ts";
import { LITTER } from "./find_content.ts";
import { earlierArtifacts } from "./kit_versions.ts";
import { mergeTexts } from "./merge_text.ts";
import type { ImportScan } from "./scan.ts";
import { SourceFile } from "./source_edits.ts";
import { admitsSkillFile } from "./vet.ts";
import { removeFromKit } from "./write_content.ts";

/** One installed text that is neither what kitbag wrote nor what the kit gives now. */
export interface HandEdit {
  artifact: Artifact;
  /** In a folder, the file's name. */
  name?: string;
  path: string;
  origins: readonly string[];
  /** The digest of what kitbag wrote. */
  written?: string;
  wanted?: Uint8Array;
  /** Nothing for a file that was deleted from a folder. */
  present?: Uint8Array;
  executable?: boolean;
}

/** What a hand edit does to the kit. */
export interface Carried {
  edit: HandEdit;
  /** By file of the kit, its new bytes, or nothing if it goes. */
  writes: Map<string, Uint8Array | undefined>;
  /** The text that kitbag wrote, if the kit has changed since. */
  base?: Uint8Array;
}

/** What an artifact puts in one file or block, in the form that its receipt has the digest of. */
export function wantedBytes(artifact: Artifact, name = ""): Uint8Array | undefined {
  if (artifact.kind === "folder") return artifact.files.get(name)?.bytes;
  if (artifact.kind === "block") return encode(blockContent(artifact.text, artifact.comment));
  if (artifact.kind === "file") return encode(artifact.sealed ? unsealed(String(artifact.content)) : artifact.content);
}

function blockName(artifact: Artifact): string | undefined {
  return artifact.kind === "block" ? artifact.name : undefined;
}

export function originsOf({ origins, origin }: Artifact): readonly string[] {
  return origins ?? [origin ?? []].flat();
}

export function isInOwnKit(machine: MachineDraft, origin: string): boolean {
  return editableKits(machine).some((kit) => isWithin(kit, origin));
}

/** Finds hand edits, and carries them back to the kit. */
export class HandEdits {
  readonly #receipts: Map<string, Receipt & { scope: string }>;

  /** With `sources`, an edit of their items becomes a patch. */
  constructor(readonly machine: MachineDraft, readonly sources: readonly LoadedSource[] = []) {
    this.#receipts = new Map(
      Object.entries(readReceipts(machine.draft)).flatMap(([scope, { artifacts }]) =>
        Object.values(artifacts).map((receipt) =>
          [`${receipt.path}\0${receipt.part?.kind === "block" ? receipt.part.name : undefined}`, {
            ...receipt,
            scope,
          }] as const
        )
      ),
    );
  }

  #originBytes(origin: string): Uint8Array | undefined {
    const fetched = SourceFile.at(this.sources, origin);
    if (fetched) return fetched.bytes();
    return origin.startsWith("/") && this.machine.disk.typeOf(origin) ? this.machine.disk.bytes(origin) : undefined;
  }

  receiptOf(artifact: Artifact): (Receipt & { scope: string }) | undefined {
    const { disk } = this.machine;
    const path = artifact.kind === "block" ? disk.real(artifact.path) : disk.ownPath(artifact.path);
    return this.#receipts.get(`${path}\0${blockName(artifact)}`);
  }

  #inFolder(artifact: FolderArtifact): HandEdit[] {
    const { disk } = this.machine;
    const root = disk.real(artifact.path);
    if (isKnownIntact(disk, root, folderDigest(artifact.files))) return [];
    const listed = listedFiles(disk, root);
    const files = new SourceTree(disk, root, true).files(root);
    return [...new Set([...files.keys(), ...listed.keys()])].flatMap((name): HandEdit[] => {
      const [file, origin, path] = [files.get(name), `${artifact.origin ?? ""}/${name}`, `${root}/${name}`];
      const written = listed.get(name);
      if (name === FOLDER_MARKER || (!written && (LITTER.test(name) || packageFolderOf(disk, root, path)))) return [];
      // A file that kitbag made has nothing in the kit to delete, and a skill cannot do without its main one.
      if (!file && (name === SKILL_FILE || disk.typeOf(path) || !this.#originBytes(origin))) {
        return [];
      }
      const wanted = wantedBytes(artifact, name);
      return [{
        artifact,
        name,
        path,
        origins: [origin],
        written,
        wanted,
        present: file?.bytes,
        executable: file?.executable,
      }];
    });
  }

  #inFile(artifact: Artifact): HandEdit[] {
    const { disk } = this.machine;
    const { path } = artifact;
    if (disk.typeOf(path) !== "file") return [];
    const written = this.receiptOf(artifact)?.digest;
    const edit = { artifact, path, origins: originsOf(artifact), written, wanted: wantedBytes(artifact) };
    if (artifact.kind === "file") {
      return [{ ...edit, present: artifact.sealed ? encode(unsealed(disk.text(path) ?? "")) : disk.bytes(path) }];
    }
    const block = artifact.kind === "block" && inFile(path, () => readBlock(disk.text(path) ?? "", artifact));
    return block && !block.intact ? [{ ...edit, present: encode(block.content) }] : [];
  }

  /** Compares digests. The kit may have changed since the last sync, and an older text is no edit. */
  in(artifact: Artifact): HandEdit[] {
    return (artifact.kind === "folder" ? this.#inFolder(artifact) : this.#inFile(artifact))
      .filter(({ written, wanted, present }) =>
        present ? !hasHash(present, written) && !hasHash(present, wanted && hash(wanted)) : wanted
      );
  }

  #base({ artifact, name, origins, written }: HandEdit): Uint8Array | undefined {
    const fetched = origins.flatMap((origin) => SourceFile.at(this.sources, origin) ?? []);
    if (fetched.length > 0) return fetched[0]?.earlier(written);
    for (const artifacts of earlierArtifacts(this.machine, origins)) {
      const earlier = artifacts.find((each) => each.path === artifact.path && blockName(each) === blockName(artifact));
      const bytes = earlier && wantedBytes(earlier, name);
      if (bytes && hash(bytes) === written) return bytes;
    }
  }

  /** The edited text with the kit's own change in it too. */
  #merged(edit: HandEdit): { base: Uint8Array; edited: Uint8Array } {
    const { present, wanted, origins, path } = edit;
    const base = present && wanted && this.#base(edit);
    const [before, ours, theirs] = [base, present, wanted].map((bytes) => bytes && tryDecode(bytes));
    const merged = before !== undefined && ours !== undefined && theirs !== undefined
      ? mergeTexts(before, ours, theirs)
      : undefined;
    if (base && merged !== undefined) return { base, edited: encode(merged) };
    throw new KitbagError(Exit.conflict, "was edited, and the kit has changed too since this was installed", {
      path,
      remedy: `Make your edit in ${origins.join(" or ") || "the kit"}, then run \`kitbag sync --force\`.`,
    });
  }

  #writesFor({ artifact, origins, wanted, path }: HandEdit, edited: Uint8Array | undefined): Carried["writes"] {
    const { home } = this.machine.context;
    const isFilledIn = !isDotfile(artifact) && !origins.some((origin) => SourceFile.at(this.sources, origin)) &&
      this.receiptOf(artifact)?.scope === USER;
    const portable = (text: string): string => isFilledIn ? withHomePlaceholder(text, home) : text;
    const [before, after] = [wanted && tryDecode(wanted), edited && tryDecode(edited)];
    const sources = origins.map((origin) => this.#originBytes(origin));
    const isJoined = artifact.kind === "block" || (artifact.kind === "file" && artifact.sealed);
    const isCopy = !isJoined && (!sources[0] || !wanted || sameBytes(sources[0], wanted));
    if (isCopy || before === undefined || after === undefined) {
      return new Map(
        origins.slice(0, 1).map((origin) => [origin, after === undefined ? edited : encode(portable(after))]),
      );
    }
    const texts = sources.map((bytes, index) => bytes ? decode(bytes, origins[index] ?? "", Exit.badTarget) : "");
    const carried = carryBack(texts, before, after, isDotfile(artifact), portable);
    if (!carried) {
      const orEdge = isDotfile(artifact) ? ", or the edge of a tag's body" : "";
      const message = `your edit touches a line that kitbag generated${orEdge}, so it has no one place in the kit`;
      const remedy = `Make it in ${origins.join(" or ") || "the kit"}, then run \`kitbag sync --force\`.`;
      throw new KitbagError(Exit.refused, message, { path, remedy });
    }
    return new Map(origins.flatMap((origin, index) => {
      const text = carried[index] ?? "";
      const isEmptied = isJoined && withoutFrontmatter(text).trim() === "";
      return text === texts[index] ? [] : [[origin, isEmptied ? undefined : encode(text)]];
    }));
  }

  /** Works out what an edit does to the kit, and writes nothing. Throws if it cannot be carried. */
  carried(edit: HandEdit): Carried {
    const { origins, written, wanted, present, path } = edit;
    const refuseForeign = (origin: string): void => {
      if (isInOwnKit(this.machine, origin) || SourceFile.at(this.sources, origin)) return;
      throw new KitbagError(Exit.refused, `comes from ${origin}, which is not in a kit of yours`, {
        path,
        remedy:
          "`kitbag import PATH` keeps an edit of a fetched source as a patch. Else make the change there. To have the starter's files as your own, run `kitbag init`.",
      });
    };
    origins.filter((origin) => !origin.startsWith("/")).forEach(refuseForeign);
    const isKitAsWritten = written === undefined || written === (wanted && hash(wanted));
    const { base, edited } = isKitAsWritten ? { base: undefined, edited: present } : this.#merged(edit);
    const writes = this.#writesFor(edit, edited);
    [...writes.keys()].forEach(refuseForeign);
    const kept = [...writes].map(([origin, bytes]) =>
      SourceFile.at(this.sources, origin)?.patchFor(bytes, edit.executable, path) ?? [origin, bytes] as const
    );
    return { edit, writes: new Map(kept), base };
  }

  /** Takes an edit that the kit now has off the disk, into a backup, so that the plan may write the kit's text there. */
  release({ edit: { artifact, path, wanted, present }, base = wanted }: Carried): void {
    const { disk, draft } = this.machine;
    if (artifact.kind !== "block") return void (present && draft.evict(disk.ownPath(path)));
    draft.keep(disk.real(path));
    this.machine.write(path, writeBlock(disk.text(path) ?? "", artifact, (base && tryDecode(base)) ?? ""));
  }

  write(carried: Carried, label = "your edit"): void {
    const { machine } = this;
    const { edit: { executable, artifact, written }, writes, base } = carried;
    for (const [origin, bytes] of writes) {
      if (!bytes) removeFromKit(machine, origin, label);
      else machine.write(origin, bytes, { label, executable });
    }
    // A file that was added to a folder becomes ours only when the plan writes it.
    if (base || (artifact.kind === "folder" && written === undefined)) this.release(carried);
    machine.settle();
  }
}

/** Whether the gate lets all that an edit writes into the kit. */
export function admitsEdit(scan: ImportScan, { edit: { path, name, artifact, wanted }, writes }: Carried): boolean {
  const { gate, machine: { disk } } = scan;
  return [...writes].every(([origin, bytes]) => {
    if (!bytes) return true;
    const before = disk.bytes(origin) ?? wanted;
    if (name !== undefined) return admitsSkillFile(scan, disk.real(artifact.path), name, { bytes, before });
    return gate.admits(gate.doubtsAboutFile({ path, bytes, before }));
  });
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
  scan: ImportScan,
  artifacts: readonly Artifact[],
  path: string,
  sources: readonly LoadedSource[],
): Edit["verifyPlan"] {
  const { machine } = scan;
  const [handEdits, real] = [new HandEdits(machine, sources), machine.disk.real(path)];
  const edits = artifacts.flatMap((artifact) => handEdits.in(artifact))
    .filter((edit) => edit.name === undefined || isWithin(real, edit.path));
  const taken = edits.filter((edit) => {
    const carried = handEdits.carried(edit);
    if (!admitsEdit(scan, carried)) return false;
    handEdits.write(carried);
    return true;
  });
  const dotfiles = taken.map(({ artifact }) => artifact).filter(isDotfile);
  return taken.length > 0 ? (report) => refuseUnfaithful(machine, dotfiles, report) : undefined;
}
