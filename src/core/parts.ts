import { Exit } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { canonicalJson, type Json } from "../base/json.ts";
import { maskJson, maskText } from "../base/secrets.ts";
import { decode, encode, toLf } from "../base/text.ts";
import {
  blockContent,
  placeBlock,
  readBlock,
  readOutsideBlocks,
  removeBlock,
  writeBlock,
  writeOutsideBlocks,
} from "../formats/block.ts";
import type { EntryAddress, EntryEditor, EntryFormat, LayoutNotes } from "../formats/editor.ts";
import { envEditor } from "../formats/env.ts";
import { abridge, type Abridged } from "../formats/json/abridge.ts";
import { jsoncEditor, jsonEditor } from "../formats/json/mod.ts";
import { respellToml, tomlEditor } from "../formats/toml/mod.ts";
import type { Part, PartArtifact } from "./artifact.ts";

const EDITORS: Record<EntryFormat, EntryEditor> = {
  json: jsonEditor,
  jsonc: jsoncEditor,
  toml: tomlEditor,
  env: envEditor,
};

type Unplaced<T> = T extends unknown ? Omit<T, "path" | "origin"> : never;

export interface FoundPart {
  digest: string;
  /** Like `digest`, but it also tells of comments inside an entry. */
  fingerprint: string;
  raw: string;
  /** For a part that carries its own hash: whether it still matches. */
  intact?: boolean;
  /** What the digest is of. */
  content(): string;
  value?: Json;
  /** For a diff, with credentials masked. */
  shown(): string;
}

/** A memo is keyed by the slot, which must therefore be the same from an artifact and from its receipt. */
function addressOf({ key, item }: EntryAddress): EntryAddress {
  return { key, item };
}

/** Returns the text that a part's digest is of. */
export function partContent(artifact: PartArtifact): string {
  if (artifact.kind === "entry") return canonicalJson(artifact.value);
  return artifact.kind === "block" ? blockContent(artifact.text, artifact.comment) : artifact.text;
}

export function partDigest(artifact: PartArtifact): string {
  return hash(partContent(artifact));
}

export function partName(part: Part): string {
  if (part.kind === "entry") return part.key.join(".") + (part.item ? "[]" : "");
  return part.kind === "block" ? `block ${part.name}` : "its text";
}

const texts = new WeakMap<Uint8Array, string>();

/** A file as the text in which to read or edit these parts, and the way back from an edit of it to bytes. */
export function openForParts(
  bytes: Uint8Array,
  path: string,
  parts: readonly Part[],
): Pick<Abridged, "text" | "bytesOf"> {
  const names = parts.map((part) => part.kind === "entry" && part.format === "json" ? part.key[0] : undefined);
  const short = names.includes(undefined) ? undefined : abridge(bytes);
  if (short && !short.omitted.some((name) => names.includes(name))) return short;
  return { text: texts.getOrInsertComputed(bytes, () => decode(bytes, path, Exit.badTarget)), bytesOf: encode };
}

function foundText(content: string, raw: string, intact?: boolean): FoundPart {
  const digest = hash(content);
  return { digest, fingerprint: digest, raw, intact, content: () => content, shown: () => maskText(toLf(raw)) };
}

export function shownEntry(part: Part & EntryAddress, value: Json): string {
  return `${partName(part)} = ${JSON.stringify(maskJson(value, part.key.at(-1)), null, 2)}\n`;
}

export function readPart(text: string, part: Part): FoundPart | undefined {
  if (part.kind === "document") {
    const document = readOutsideBlocks(text);
    return document === undefined ? undefined : foundText(document, document);
  }
  if (part.kind === "block") {
    const block = readBlock(text, part);
    return block && foundText(block.content, block.raw, block.intact);
  }
  const entry = EDITORS[part.format].read(text, part);
  if (!entry) return undefined;
  const { value, raw } = entry;
  const digest = hash(canonicalJson(value));
  const comments = part.format === "json" ? [] : EDITORS[part.format].comments(raw);
  return {
    digest,
    fingerprint: comments.length > 0 ? hash(digest + comments.join("\n")) : digest,
    raw,
    value,
    content: () => canonicalJson(value),
    shown: () => shownEntry(part, value),
  };
}

export function writePart(text: string, artifact: Unplaced<PartArtifact>, layout: LayoutNotes): string {
  if (artifact.kind === "document") return writeOutsideBlocks(text, artifact.text);
  if (artifact.kind === "block") return writeBlock(text, artifact, artifact.text);
  const { format, key, value, spelling } = artifact;
  const written = EDITORS[format].write(text, addressOf(artifact), value, layout);
  return format === "toml" && spelling !== undefined && written !== text
    ? respellToml(written, key, spelling)
    : written;
}

/** Gives a part an earlier spelling, or removes it if it had none. */
export function revertPart(text: string, part: Part, raw: string | undefined, layout: LayoutNotes): string {
  if (part.kind === "document") return writeOutsideBlocks(text, raw ?? "");
  if (part.kind === "block") return raw === undefined ? removeBlock(text, part) : placeBlock(text, part, raw);
  const editor = EDITORS[part.format];
  return raw === undefined
    ? editor.remove(text, addressOf(part), layout)
    : editor.restore(text, addressOf(part), raw, layout);
}
