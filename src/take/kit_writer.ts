import { Exit, KitbagError } from "../base/errors.ts";
import { type Json, sameJson, valueAt, withValueAt } from "../base/json.ts";
import { isLitter } from "../base/litter.ts";
import { basename, dirname } from "../base/path.ts";
import { sameBytes, tryDecode } from "../base/text.ts";
import type { ManifestPlace } from "../core/origin.ts";
import { ManifestEditor } from "../edit/kit/manifest_editor.ts";
import { contentFolder, openManifest } from "../edit/kit/own_kit.ts";
import { MachineDraft } from "../engine/machine.ts";
import { mergeTexts } from "../formats/merge.ts";
import type { Profile } from "../kit/profile.ts";

// Gathers what the offers of one run write to a kit, and adds it to the plan.

/** Edits of one thing that are quicker, or only right, when they are made together. */
export interface Batch {
  flush(): void;
}

/** The first release that reads `installAt`, `inPlace`, `ID.instructions` and `ID.links`. */
export const IN_PLACE_RELEASE = "0.2.0";

function memberAt(data: Json | undefined, key: readonly string[]): Json | undefined {
  return key.reduce((value, name) => Array.isArray(value) ? value[Number(name)] : valueAt(value, [name]), data);
}

/** One manifest's keys, as the offers have left them so far. */
class ManifestDraft implements Batch {
  readonly #values = new Map<string, Json | undefined>();

  constructor(readonly editor: ManifestEditor) {}

  top(name: string): Json | undefined {
    return this.#values.getOrInsertComputed(name, () => this.editor.get(name));
  }

  set([name = "", ...below]: readonly string[], value: Json | undefined): void {
    this.#values.set(name, withValueAt(this.top(name), below, value));
  }

  flush(): void {
    for (const [name, value] of this.#values) if (!sameJson(value, this.editor.get(name))) this.editor.set(name, value);
  }
}

export class KitWriter {
  readonly #batches = new Map<string, Batch>();
  readonly #manifests = new Map<string, ManifestDraft>();
  readonly #contentFolders = new Map<string, string>();

  constructor(readonly machine: MachineDraft, readonly kit: string) {}

  /** Returns a key of a profile's manifest in this kit. */
  at(profile: string, ...key: string[]): ManifestPlace {
    return { kit: this.kit, profile, key };
  }

  #manifest({ kit, profile }: ManifestPlace): ManifestDraft {
    const open = (): ManifestDraft => new ManifestDraft(openManifest(this.machine, kit, profile));
    return this.#manifests.getOrInsertComputed(`${kit}\0${profile}`, open);
  }

  /** Returns what the manifest itself has there, without what it inherits. */
  get(place: ManifestPlace): Json | undefined {
    const [name = "", ...below] = place.key;
    return memberAt(this.#manifest(place).top(name), below);
  }

  set(place: ManifestPlace, value: Json | undefined): void {
    this.#manifest(place).set(place.key, value);
  }

  /** Returns the profile that a manifest builds on. */
  parentOf(place: ManifestPlace): Profile | undefined {
    const parent = this.get({ ...place, key: ["extends"] });
    return typeof parent === "string" ? this.machine.profile(place.kit, parent) : undefined;
  }

  /** Takes a key out of a profile. One that it would then inherit is hidden by a null. */
  unset(place: ManifestPlace): void {
    const inherited = memberAt(this.parentOf(place) as Json | undefined, place.key);
    this.set(place, inherited === undefined ? undefined : null);
  }

  /** Stops the releases that would misread what is written in place. */
  requireInPlace(profile: string): void {
    this.#manifest(this.at(profile)).editor.needs(IN_PLACE_RELEASE);
  }

  contentFolder(profile: string): string {
    this.#manifest(this.at(profile));
    return this.#contentFolders.getOrInsertComputed(profile, () => contentFolder(this.machine, this.kit, profile));
  }

  batch<T extends Batch>(id: string, make: () => T): T {
    return this.#batches.getOrInsertComputed(id, make) as T;
  }

  /** Returns a file as this run has left it so far. */
  bytes(path: string): Uint8Array | undefined {
    const node = this.machine.draft.read(this.machine.disk.real(path));
    return node?.type === "file" ? node.bytes : undefined;
  }

  /** Whether a path is free, on a disk that ignores case too. */
  isFree(path: string): boolean {
    const names = this.machine.draft.list(this.machine.disk.real(dirname(path)));
    return !names.some((name) => name.toLowerCase() === basename(path).toLowerCase());
  }

  holdsFile(path: string): boolean {
    const { draft, disk } = this.machine;
    const type = draft.read(disk.real(path))?.type;
    if (type !== "folder") return type !== undefined;
    return draft.list(disk.real(path)).some((name) => !isLitter(name) && this.holdsFile(`${path}/${name}`));
  }

  /** With a `mode`, the kit's file is as open to others as the live one, and has its exec bit. */
  write(path: string, content: string | Uint8Array, label: string | undefined, mode?: number): void {
    const { machine, machine: { draft, disk, changes } } = this;
    machine.write(path, content, { label });
    const node = draft.read(disk.real(path));
    if (mode === undefined || node?.type !== "file" || node.mode === (mode | 0o600)) return;
    draft.write(disk.real(path), { ...node, mode: mode | 0o600 }, { durable: true });
    const isListed = changes.some((change) => change.path === path);
    if (label && !isListed) changes.push({ action: "update", kind: "file", path, label });
  }

  /** Changes a file from `before` to `after`. Another copy's edit, in this same run, is merged with it. */
  edit(path: string, before: Uint8Array | undefined, after: Uint8Array, label: string, mode?: number): void {
    const current = this.bytes(path);
    const isUntouched = !current || sameBytes(current, after) || (before !== undefined && sameBytes(current, before));
    if (isUntouched) return this.write(path, after, label, mode);
    const [base, ours, theirs] = [before, after, current].map((bytes) => bytes && tryDecode(bytes));
    const areTexts = base !== undefined && ours !== undefined && theirs !== undefined;
    const merged = areTexts ? mergeTexts(path, { base, ours, theirs }) : undefined;
    if (merged === undefined) throw new KitbagError(Exit.conflict, "Another agent's copy was changed in another way");
    this.write(path, merged, label, mode);
  }

  /** Takes a file or folder out of the kit, into a backup, with the folders that this leaves empty. */
  remove(path: string, label: string): void {
    const { draft, disk, changes } = this.machine;
    const own = disk.ownPath(path);
    const node = draft.read(own);
    if (!node) return;
    draft.evict(own);
    changes.push({ action: "remove", kind: node.type === "folder" ? "folder" : "file", path, label });
    for (let folder = dirname(own); draft.removeIfEmpty(folder);) folder = dirname(folder);
  }

  flush(): void {
    for (const batch of this.#batches.values()) batch.flush();
    this.machine.settle();
    for (const manifest of this.#manifests.values()) manifest.flush();
  }
}
