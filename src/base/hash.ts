import { hash as digest } from "node:crypto";

const known = new WeakMap<Uint8Array, string>();

/** 128 bits of SHA-256, in hex. Bytes are hashed once, however many agents get them. */
export function hash(content: string | Uint8Array): string {
  if (typeof content === "string") return digest("sha256", content).slice(0, 32);
  let result = known.get(content);
  if (result === undefined) known.set(content, result = digest("sha256", content).slice(0, 32));
  return result;
}
