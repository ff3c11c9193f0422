import type { Node } from "../../base/disk.ts";
import { Exit, inFile, KitbagError } from "../../base/errors.ts";
import { isObject, type JsonObject, sameJson } from "../../base/json.ts";
import { basename, dirname } from "../../base/path.ts";
import { decode, encode } from "../../base/text.ts";
import { describeNode, type Draft, type SavedNode } from "../draft.ts";
import { readPart, revertPart } from "../parts.ts";
import { parseStored, storedText } from "../stored/mod.ts";
import { afterMove, type Move } from "./location.ts";
import { loadNode, type SavedStep, type Transaction } from "./mod.ts";
import { recordAt, unmerge } from "./records.ts";

/**
 * What to do about a later edit to the same text: leave it, or back it up and overwrite it. A repair must `go on`,
 * which also leaves whatever else cannot be taken back, since no run can start until it has finished.
 */
export type OnLaterEdit = "leave" | "overwrite" | "go on";

/** A step at the place that its path leads to today. */
interface PlacedStep extends SavedStep {
  isMoved: boolean;
}

function matches(node: Node | null, saved: SavedNode | null): boolean {
  const present = node && describeNode(node);
  if (present?.type === "file" && saved?.type === "file") return present.hash === saved.hash;
  return present?.type === "folder" ? saved?.type === "folder" : sameJson(present, saved);
}

function textOf(node: Node | null, path: string): string {
  return node?.type === "file" ? decode(node.bytes, path, Exit.badTarget) : "";
}

class Reversal {
  /** The files whose later edit stood in the way. */
  readonly edited: string[] = [];

  constructor(readonly draft: Draft, readonly onLaterEdit: OnLaterEdit, readonly move: Move | undefined) {}

  #load(saved: SavedNode | null): Node | null {
    return saved && loadNode(this.draft.home, saved);
  }

  #mayOverwrite(path: string): boolean {
    this.edited.push(path);
    if (this.onLaterEdit === "overwrite") this.draft.keep(path);
    return this.onLaterEdit === "overwrite";
  }

  /** Whether the step is to be taken back whole. A file that changed since is handled here, as finely as it can be. */
  isWhole(step: PlacedStep): boolean {
    const { path, before, after } = step;
    const now = this.draft.read(path);
    // Behind a new link, an equal file may well be the source of our copy.
    const isUnproven = step.isMoved && !step.parts;
    if (isUnproven && (matches(now, before) || !this.#mayOverwrite(path))) return false;
    if (matches(now, after) || (!now && !step.parts)) return true;
    if (matches(now, before)) return false;
    if (step.parts && (!now || now.type === "file")) this.#reverseParts(step, now);
    else if (this.#mayOverwrite(path)) return Boolean(this.draft.evict(path));
    return false;
  }

  /** A record that was deleted since stays away, as the journal holds only a part of it. */
  reverseRecord({ path, before, after }: SavedStep): void {
    const now = this.draft.read(path);
    const { disk, home } = this.draft;
    const name = recordAt(disk, home, path);
    if (!name || (!now && after)) return;
    const parse = (node: Node | null): JsonObject => node ? parseStored(name, textOf(node, path), path, home) : {};
    const side = (saved: SavedNode | null): JsonObject => afterMove(this.move, parse(this.#load(saved)));
    const present = parse(now);
    const rest = unmerge(present, side(before), side(after), name === "config");
    const merged = isObject(rest) ? rest : {};
    if (!before && sameJson(merged, {})) this.draft.write(path, null, { record: true, durable: true });
    else if (!now || !sameJson(merged, present)) this.draft.writeRecord(path, storedText(name, merged));
  }

  #reverseParts({ path, before, parts = [], partDigests = [], memo = {} }: SavedStep, now: Node | null): void {
    const original = this.#load(before);
    const [oldText, remembered] = [textOf(original, path), { ...memo }];
    let text = textOf(now, path);
    for (const [index, part] of [...parts.entries()].reverse()) {
      const [old, present] = [readPart(oldText, part), inFile(path, () => readPart(text, part))];
      if (present?.digest === old?.digest) continue;
      if (present && present.fingerprint !== partDigests[index] && !this.#mayOverwrite(path)) continue;
      text = inFile(path, () => revertPart(text, part, old?.raw, remembered));
    }
    const file = now ?? original;
    if (file?.type !== "file") return;
    const after = text === "" && !(original && now) ? null : { ...file, bytes: encode(text) };
    this.draft.write(path, after, { durable: true, parts });
  }

  /** A power cut can damage the unflushed backup of a copy. A sync fills an empty copy, and knows no other for ours. */
  giveUp({ path, before, after, durable }: SavedStep): void {
    if (!durable && before?.type === "file" && after?.type === "file" && matches(this.draft.read(path), after)) {
      this.draft.write(path, { type: "file", bytes: new Uint8Array(), mode: before.mode });
    } else this.edited.push(path);
  }

  restore({ path, before, after, durable, parts }: SavedStep): void {
    const handling = { durable, parts };
    if (after?.type === "folder" && this.draft.read(path) && !this.draft.removeIfEmpty(path)) {
      // The user has added files, so the folder stays, unless something of theirs needs its place.
      if (!before || !this.#mayOverwrite(path)) return;
      this.draft.evict(path);
    }
    const [old, now] = [this.#load(before), this.draft.read(path)];
    const chmodded = old?.type === "file" && now?.type === "file" && after?.type === "file" && now.mode !== after.mode;
    this.draft.write(path, chmodded ? { ...old, mode: now.mode } : old, handling);
  }
}

/** Follows files that have since been moved behind a link, but never a link that the transaction itself made. */
function relocate(draft: Draft, steps: readonly SavedStep[]): PlacedStep[] {
  const moved = new Map<string, string>();
  return steps.map((step) => {
    const folder = moved.get(dirname(step.path));
    const path = folder !== undefined
      ? `${folder}/${basename(step.path)}`
      : step.parts || step.record
      ? draft.disk.real(step.path)
      : draft.disk.ownPath(step.path);
    moved.set(step.path, path);
    return { ...step, path, isMoved: path !== step.path };
  });
}

/**
 * Adds to the draft what takes a transaction back, however much of it was carried out. Undo, rollback and crash repair
 * are all this. Gives the files whose later edit stood in the way.
 */
export function reverse(draft: Draft, transaction: Transaction, onLaterEdit: OnLaterEdit): string[] {
  const reversal = new Reversal(draft, onLaterEdit, transaction.move);
  const steps = relocate(draft, transaction.steps);
  // What the transaction made goes first, from the inside out; then what it changed or removed, from the outside in.
  for (const step of [...steps.filter(({ before }) => !before).reverse(), ...steps.filter(({ before }) => before)]) {
    try {
      if (step.record) reversal.reverseRecord(step);
      else if (reversal.isWhole(step)) reversal.restore(step);
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      if (onLaterEdit === "go on") reversal.giveUp(step);
      // A file that has since become unparsable is one more later edit.
      else if (step.parts && onLaterEdit === "leave") reversal.edited.push(step.path);
      else throw error;
    }
  }
  return [...new Set(reversal.edited)];
}
