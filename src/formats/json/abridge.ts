// Claude's `.claude.json` grows to many megabytes, nearly all under one key that we never edit. As text, each edit would
// copy that several times at two bytes a character. So it stays bytes, and the editor gets a stand-in.
import { orElse } from "../../base/errors.ts";
import { decodeLossily, encode, lineEndingOf } from "../../base/text.ts";
import { Scanner } from "./scan.ts";

const LARGE_VALUE = 256 * 1024;

/** Returns Node's buffers. Only a large file repays the time that they take to load. */
const buffers = () => globalThis.process.getBuiltinModule("node:buffer");

export interface Abridged {
  /** The file, with a short stand-in for each large top-level value. Lines keep their numbers. */
  text: string;
  /** The names of those values. */
  omitted: readonly string[];
  /** The whole file for an edit of `text` that left the stand-ins alone. */
  bytesOf(edited: string): Uint8Array;
}

const known = new WeakMap<Uint8Array, Abridged | undefined>();

/** Nothing for a small file, or one that is not strict JSON. */
export function abridge(bytes: Uint8Array): Abridged | undefined {
  if (bytes.length < LARGE_VALUE) return undefined;
  if (!known.has(bytes)) known.set(bytes, buffers().isUtf8(bytes) ? orElse(() => cut(bytes)) : undefined);
  return known.get(bytes);
}

/** The line breaks of a value and the indentation of its last line, which is all that an editor asks of a neighbour. */
function layoutOf(value: string): string {
  let breaks = 0;
  for (let at = -1; (at = value.indexOf("\n", at + 1)) >= 0;) breaks++;
  if (breaks === 0) return "";
  return lineEndingOf(value).repeat(breaks) + /^[ \t]*/.exec(value.slice(value.lastIndexOf("\n") + 1))?.[0];
}

function cut(bytes: Uint8Array): Abridged {
  // One character for each byte, so that offsets are the same in both.
  const latin = buffers().Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const [mark, omitted, values]: [string, string[], Uint8Array[]] = [crypto.randomUUID(), [], []];
  let [text, done] = ["", 0];
  new Scanner(latin, "json").document(({ start, end }, name) => {
    if (!name || end - start < LARGE_VALUE) return;
    text += `${decodeLossily(bytes.subarray(done, start))}["${mark}"${layoutOf(latin.slice(start, end))}]`;
    omitted.push(JSON.parse(decodeLossily(bytes.subarray(name.start, name.end))));
    values.push(bytes.subarray(start, done = end));
  });
  return abridged(text + decodeLossily(bytes.subarray(done)), new RegExp(`\\["${mark}"\\s*\\]`), omitted, values);
}

function abridged(text: string, standIn: RegExp, omitted: readonly string[], values: readonly Uint8Array[]): Abridged {
  function bytesOf(edited: string): Uint8Array {
    const pieces = edited.split(standIn).flatMap((piece, index) => [encode(piece), ...values.slice(index, index + 1)]);
    const whole = buffers().Buffer.concat(pieces);
    const bytes = new Uint8Array(whole.buffer, whole.byteOffset, whole.length);
    known.set(bytes, abridged(edited, standIn, omitted, values));
    return bytes;
  }
  return { text, omitted, bytesOf };
}
