import { type ExitCode, KitbagError } from "./errors.ts";

const encoder = new TextEncoder();
const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const BOM = "\uFEFF";

export function encode(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? encoder.encode(content) : content;
}

/** A stream may take fewer bytes than it is given. */
export function writeAll(stream: { writeSync(bytes: Uint8Array): number }, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length;) written += stream.writeSync(bytes.subarray(written));
}

export function byteLength(text: string): number {
  return encoder.encode(text).length;
}

/** The text, BOM included, or nothing when the bytes are not UTF-8 text. */
export function tryDecode(bytes: Uint8Array): string | undefined {
  try {
    const text = strictDecoder.decode(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

export function decode(bytes: Uint8Array, path: string, exit: ExitCode): string {
  const text = tryDecode(bytes);
  if (text !== undefined) return text;
  throw new KitbagError(exit, "not UTF-8 text", { path, remedy: "Save it as UTF-8." });
}

/** The text as an agent or a terminal takes it: a byte that is not UTF-8 becomes U+FFFD. */
export function decodeLossily(bytes: Uint8Array | undefined): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

export function toLf(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function lineEndingOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

/** `parse` with its last result kept, since an edit reads the same text many times. The result must not be changed. */
export function keepingLast<T>(parse: (text: string) => T): (text: string) => T {
  let last: { text: string; result: T } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: parse(text) };
    return last.result;
  };
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, Math.max(offset, 0)).split("\n").length;
}
