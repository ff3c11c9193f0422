// Counts the tool calls in Claude Code's transcript: a JSON entry a line, and at times hundreds of megabytes.
import { attempt, fieldsOf } from "../entry.ts";

const CHUNK_BYTES = 256 * 1024;
/** Far more than a model writes in one reply. A longer line is a tool's result or an image, and is passed over. */
const MAX_LINE_LENGTH = 4 * 1024 * 1024;

function* linesOf(path: string): Generator<string> {
  using file = Deno.openSync(path);
  const [decoder, buffer] = [new TextDecoder(), new Uint8Array(CHUNK_BYTES)];
  let line: string | undefined = "";
  for (let count; (count = file.readSync(buffer));) {
    const pieces = decoder.decode(buffer.subarray(0, count), { stream: true }).split("\n");
    for (const [at, piece] of pieces.entries()) {
      if (at > 0) {
        if (line) yield line;
        line = "";
      }
      line = line === undefined || line.length > MAX_LINE_LENGTH ? undefined : line + piece;
    }
  }
  if (line) yield line;
}

/** The ids of the calls that the main agent makes in one entry. */
function callIds(line: string): unknown[] {
  if (!line.includes('"tool_use"')) return [];
  // The client may be halfway through a line.
  const { type, isSidechain, message } = fieldsOf(attempt(() => JSON.parse(line)));
  const { content } = fieldsOf(message);
  if (type !== "assistant" || isSidechain || !Array.isArray(content)) return [];
  return content.map(fieldsOf).filter((block) => block.type === "tool_use").map((block) => block.id ?? Symbol());
}

/** Reads no further than it must. A call that is recorded twice counts once. */
export function hasToolCalls(path: string, wanted: number): boolean {
  // Opening a named pipe would wait for a writer.
  if (!Deno.statSync(path).isFile) return false;
  const ids = new Set<unknown>();
  for (const line of linesOf(path)) {
    for (const id of callIds(line)) ids.add(id);
    if (ids.size >= wanted) return true;
  }
  return false;
}
