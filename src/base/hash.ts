import { sha256 } from "./sha256.ts";

const known = new WeakMap<Uint8Array, string>();
/** A list's item is hashed for its id and for each of its versions, in each plan of a run. */
const knownShort = new Map<string, string>();
const SHORT = 200;

function digest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 32);
}

/** 128 bits of SHA-256, in hex. Bytes are hashed once, however many agents get them. */
export function hash(content: string | Uint8Array): string {
  if (typeof content !== "string") return known.getOrInsertComputed(content, digest);
  return content.length < SHORT ? knownShort.getOrInsertComputed(content, digest) : digest(content);
}
