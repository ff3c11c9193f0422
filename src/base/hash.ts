import { sha256 } from "./sha256.ts";

const known = new WeakMap<Uint8Array, string>();

/** 128 bits of SHA-256, in hex. Bytes are hashed once, however many agents get them. */
export function hash(content: string | Uint8Array): string {
  if (typeof content === "string") return sha256(content).slice(0, 32);
  let result = known.get(content);
  if (result === undefined) known.set(content, result = sha256(content).slice(0, 32));
  return result;
}
