const PATIENCE_MS = 500;

/** What arrives on stdin. A terminal is not read, and a pipe that stays open is not waited for. */
export async function readInput(): Promise<string> {
  if (Deno.stdin.isTerminal()) return "";
  // The first setTimeout of a process costs about 10 ms. This timer does not.
  const deadline = AbortSignal.timeout(PATIENCE_MS);
  const patience = new Promise<null>((resolve) => deadline.onabort = () => resolve(null));
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(16384)];
  let text = "";
  try {
    for (let count; (count = await Promise.race([Deno.stdin.read(buffer), patience]));) {
      text += decoder.decode(buffer.subarray(0, count), { stream: true });
    }
  } catch {
    // What cannot be read counts as no input.
  }
  return text;
}
