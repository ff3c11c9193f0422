import { sha256 } from "./sha256.ts";

const known = new WeakMap<Uint8Array, string>();
/** A list's item, or a block, is hashed several times in each plan of a run. */
const knownTexts = new Map<string, string>();

function digest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 32);
}

/** 128 bits of SHA-256, in hex. Bytes are hashed once, however many agents get them. */
export function hash(content: string | Uint8Array): string {
  return typeof content === "string"
    ? knownTexts.getOrInsertComputed(content, digest)
    : known.getOrInsertComputed(content, digest);
}
