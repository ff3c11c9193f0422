// SHA-256, as FIPS 180-4 defines it. `crypto.subtle` is async, which the planner is not, and loading `node:crypto` takes
// a fifth of a usual run. So a run hashes in JavaScript until it has enough bytes to repay that load.
import { encode } from "./text.ts";

const NATIVE_AFTER_BYTES = 1024 * 1024;
const BLOCK_BYTES = 64;

function firstPrimes(count: number): number[] {
  const primes: number[] = [];
  for (let candidate = 2; primes.length < count; candidate++) {
    if (primes.every((prime) => candidate % prime !== 0)) primes.push(candidate);
  }
  return primes;
}

const fractionBits = (root: number): number => (root % 1) * 2 ** 32;
const PRIMES = firstPrimes(64);
const INITIAL_STATE = Int32Array.from(PRIMES.slice(0, 8), (prime) => fractionBits(Math.sqrt(prime)));
const ROUND_CONSTANTS = Int32Array.from(PRIMES, (prime) => fractionBits(Math.cbrt(prime)));

const schedule = new Int32Array(64);
let hashedBytes = 0;

/** Mixes the block at `offset` into `state`. Rotations are spelt out, since calls are slow until V8 has optimised this. */
function compress(state: Int32Array, message: DataView, offset: number): void {
  for (let round = 0; round < 16; round++) schedule[round] = message.getInt32(offset + round * 4);
  for (let round = 16; round < 64; round++) {
    const far = schedule[round - 15]!;
    const near = schedule[round - 2]!;
    const sigma0 = (far >>> 7 | far << 25) ^ (far >>> 18 | far << 14) ^ far >>> 3;
    const sigma1 = (near >>> 17 | near << 15) ^ (near >>> 19 | near << 13) ^ near >>> 10;
    schedule[round] = schedule[round - 16]! + sigma0 + schedule[round - 7]! + sigma1;
  }
  let a = state[0]!, b = state[1]!, c = state[2]!, d = state[3]!;
  let e = state[4]!, f = state[5]!, g = state[6]!, h = state[7]!;
  for (let round = 0; round < 64; round++) {
    const sum0 = (a >>> 2 | a << 30) ^ (a >>> 13 | a << 19) ^ (a >>> 22 | a << 10);
    const sum1 = (e >>> 6 | e << 26) ^ (e >>> 11 | e << 21) ^ (e >>> 25 | e << 7);
    const choice = e & f ^ ~e & g;
    const majority = a & b ^ a & c ^ b & c;
    const mixed = h + sum1 + choice + ROUND_CONSTANTS[round]! + schedule[round]! | 0;
    h = g;
    g = f;
    f = e;
    e = d + mixed | 0;
    d = c;
    c = b;
    b = a;
    a = mixed + sum0 + majority | 0;
  }
  const words = [a, b, c, d, e, f, g, h];
  for (let index = 0; index < 8; index++) state[index] = state[index]! + words[index]!;
}

function digestInScript(bytes: Uint8Array): string {
  // The message ends in a set bit, zeros, and eight bytes that hold its length in bits.
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / BLOCK_BYTES) * BLOCK_BYTES);
  const message = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  message.setUint32(padded.length - 4, bytes.length * 8);

  const state = INITIAL_STATE.slice();
  for (let offset = 0; offset < padded.length; offset += BLOCK_BYTES) compress(state, message, offset);
  let hex = "";
  for (const word of state) hex += (word >>> 0).toString(16).padStart(8, "0");
  return hex;
}

/** Returns the SHA-256 of bytes, or of a text's UTF-8, in hex. */
export function sha256(content: string | Uint8Array): string {
  hashedBytes += content.length;
  if (hashedBytes > NATIVE_AFTER_BYTES) {
    return globalThis.process.getBuiltinModule("node:crypto").hash("sha256", content);
  }
  return digestInScript(encode(content));
}
