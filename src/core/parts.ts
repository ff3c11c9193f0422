import { Exit } from "../base/errors.ts";
import { hash } from "../base/hash.ts";
import { canonicalJson, type Json } from "../base/json.ts";
import { maskJson, maskText } from "../base/secrets.ts";
import { decode, encode, toLf } from "../base/text.ts";
import { blockContent, placeBlock, readBlock, removeBlock, writeBlock } from "../formats/block.ts";
import type { EntryAddress, EntryEditor, EntryFormat, LayoutNotes } from "../formats/editor.ts";
import { envEditor } from "../formats/env.ts";
import { abridge, type Abridged } from "../formats/json/abridge.ts";
import { jsoncEditor, jsonEditor } from "../formats/json/mod.ts";
import { respellToml, tomlEditor } from "../formats/toml/mod.ts";
import type { BlockArtifact, EntryArtifact, Part } from "./artifact.ts";

const EDITORS: Record<EntryFormat, EntryEditor> = {
  json: jsonEditor,
  jsonc: jsoncEditor,
  toml: tomlEditor,
  env: envEditor,
};

export interface FoundPart {
  digest: string;
  /** Like `digest`, but it also tells of comments inside an entry. */
  fingerprint: string;
  raw: string;
  /** For a part that carries its own hash: whether it still matches. */
  intact?: boolean;
  /** For a diff, with credentials masked. */
  shown: string;
}

/** A memo is keyed by the slot, which must therefore be the same from an artifact and from its receipt. */
function addressOf({ key, item }: EntryAddress): EntryAddress {
  return { key, item };
}

function entryDigest(value: Json): string {
  return hash(canonicalJson(value));
}

export function partDigest(artifact: BlockArtifact | EntryArtifact): string {
  return artifact.kind === "block" ? hash(blockContent(artifact.text, artifact.comment)) : entryDigest(artifact.value);
}

export function partName(part: Part): string {
  return part.kind === "block" ? `block ${part.name}` : part.key.join(".") + (part.item ? "[]" : "");
}

/** A file as the text in which to read or edit these parts, and the way back from an edit of it to bytes. */
export function openForParts(
  bytes: Uint8Array,
  path: string,
  parts: readonly Part[],
): Pick<Abridged, "text" | "bytesOf"> {
  const names = parts.map((part) => part.kind === "entry" && part.format === "json" ? part.key[0] : undefined);
  const short = names.includes(undefined) ? undefined : abridge(bytes);
  if (short && !short.omitted.some((name) => names.includes(name))) return short;
  return { text: decode(bytes, path, Exit.badTarget), bytesOf: encode };
}

export function readPart(text: string, part: Part): FoundPart | undefined {
  if (part.kind === "block") {
    const block = readBlock(text, part);
    if (!block) return undefined;
    const digest = hash(block.content);
    return { digest, fingerprint: digest, raw: block.raw, intact: block.intact, shown: maskText(toLf(block.raw)) };
  }
  const entry = EDITORS[part.format].read(text, part);
  if (!entry) return undefined;
  const shown = `${partName(part)} = ${JSON.stringify(maskJson(entry.value, part.key.at(-1)), null, 2)}\n`;
  const digest = entryDigest(entry.value);
  const comments = part.format === "json" ? [] : EDITORS[part.format].comments(entry.raw);
  return {
    digest,
    fingerprint: comments.length > 0 ? hash(digest + comments.join("\n")) : digest,
    raw: entry.raw,
    shown,
  };
}

export function writePart(text: string, artifact: BlockArtifact | EntryArtifact, layout: LayoutNotes): string {
  if (artifact.kind === "block") return writeBlock(text, artifact, artifact.text);
  const { format, key, value, spelling } = artifact;
  const written = EDITORS[format].write(text, addressOf(artifact), value, layout);
  return format === "toml" && spelling !== undefined && written !== text
    ? respellToml(written, key, spelling)
    : written;
}

/** Gives a part an earlier spelling, or removes it if it had none. */
export function revertPart(text: string, part: Part, raw: string | undefined, layout: LayoutNotes): string {
  if (part.kind === "block") return raw === undefined ? removeBlock(text, part) : placeBlock(text, part, raw);
  const editor = EDITORS[part.format];
  return raw === undefined
    ? editor.remove(text, addressOf(part), layout)
    : editor.restore(text, addressOf(part), raw, layout);
}
