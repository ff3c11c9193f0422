import { Exit, KitbagError } from "../base/errors.ts";
import { BOM, lineEndingOf, toLf, withoutBom } from "../base/text.ts";
import { Fences, linesOf } from "./markdown.ts";
import { type CommentSyntax, hasSeal, HTML_COMMENT, markedBlock, markerHash, markerPattern } from "./markers.ts";

export interface BlockPlace {
  name: string;
  comment?: CommentSyntax;
  above?: string;
}

export interface FoundBlock {
  content: string;
  /** The block as it stands, markers included. */
  raw: string;
  /** Whether the content still has the hash that its marker names. */
  intact: boolean;
  /** The text up to the end of the block. */
  through: string;
}

interface Marker {
  index: number;
  word: string;
  name: string | undefined;
  sha: string | undefined;
}

interface Span {
  name: string;
  sha: string | undefined;
  begin: number;
  end: number;
}

interface Scan {
  bom: string;
  lines: string[];
  spans: Span[];
  /** The line of a code fence that is never closed. */
  openFence: number | undefined;
}

function malformed(message: string, index: number): KitbagError {
  const remedy = "Mend or delete that marker line. Each kitbag:begin needs one kitbag:end of the same name below it.";
  return new KitbagError(Exit.badTarget, message, { line: index + 1, remedy });
}

/** The marker lines, balanced or not. */
function markersIn(lines: readonly string[], comment: CommentSyntax): { markers: Marker[] } & Pick<Scan, "openFence"> {
  const pattern = markerPattern(comment);
  const fences = comment.open === HTML_COMMENT.open ? new Fences() : undefined;
  const markers: Marker[] = [];
  let fenceStart = 0;
  for (const [index, line] of lines.entries()) {
    // Fences count only outside a block, so that a stray one in our text cannot hide the end marker.
    if (fences && markers.at(-1)?.word !== "begin") {
      if (fences.open === undefined) fenceStart = index;
      if (fences.next(line)) continue;
    }
    const [, word, name, sha] = pattern.exec(line) ?? [];
    if (word !== undefined) markers.push({ index, word, name, sha });
  }
  return { markers, openFence: fences?.open === undefined ? undefined : fenceStart };
}

function scan(text: string, comment: CommentSyntax = HTML_COMMENT): Scan {
  const lines = linesOf(withoutBom(text));
  const { markers, openFence } = markersIn(lines, comment);
  const spans: Span[] = [];
  let begun: Omit<Span, "end"> | undefined;
  for (const { index, word, name, sha } of markers) {
    if (name === undefined) throw malformed(`this kitbag:${word} marker is malformed`, index);
    if (word === "begin") {
      if (begun) throw malformed(`block "${begun.name}" has no end before the begin on line ${index + 1}`, begun.begin);
      const earlier = spans.find((span) => span.name === name);
      if (earlier) throw malformed(`block "${name}" is already on line ${earlier.begin + 1}`, index);
      begun = { name, sha, begin: index };
    } else {
      if (begun?.name !== name) throw malformed(`block "${name}" ends here but has not begun`, index);
      spans.push({ ...begun, end: index });
      begun = undefined;
    }
  }
  if (begun) throw malformed(`block "${begun.name}" begins here but never ends`, begun.begin);
  return { bom: text.startsWith(BOM) ? BOM : "", lines, spans, openFence };
}

/** Content as it is compared and hashed: blind to line endings, and to blank lines that a formatter adds. */
function normal(content: string): string {
  return toLf(content).replace(/^\n+/, "").trimEnd();
}

/** What `readBlock` gives once `text` is written. A line that looks like a marker is indented, so that it is none. */
export function blockContent(text: string, comment: CommentSyntax = HTML_COMMENT): string {
  const pattern = markerPattern(comment);
  return normal(text).split("\n").map((line) => pattern.test(line) ? ` ${line}` : line).join("\n");
}

export function readBlock(text: string, place: BlockPlace): FoundBlock | undefined {
  const { bom, lines, spans } = scan(text, place.comment);
  const span = spans.find(({ name }) => name === place.name);
  if (!span) return undefined;
  const content = normal(lines.slice(span.begin + 1, span.end).join(""));
  return {
    content,
    raw: lines.slice(span.begin, span.end + 1).join(""),
    intact: span.sha ? markerHash(content) === span.sha : content === "",
    through: bom + lines.slice(0, span.end + 1).join(""),
  };
}

export function writeBlock(text: string, place: BlockPlace, wanted: string): string {
  if (!/^[\w.@/+-]+$/.test(place.name) || place.name.includes("--")) {
    const remedy = "Use letters, digits and single - . _ / characters.";
    throw new KitbagError(Exit.usage, `"${place.name}" cannot name a block`, { remedy });
  }
  const block = markedBlock(place.name, blockContent(wanted, place.comment), place.comment);
  // After a lone CR, an LF would make one line ending of the user's byte and ours.
  const lastEnding = text.endsWith("\r") || text[text.lastIndexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const eol = lineEndingOf(readBlock(text, place)?.raw ?? lastEnding);
  return placeBlock(text, place, block.replaceAll("\n", eol));
}

/** Puts a block, markers included, where the old one stands, or else at its place. */
export function placeBlock(text: string, place: BlockPlace, block: string): string {
  const { bom, lines, spans, openFence } = scan(text, place.comment);
  const eol = lineEndingOf(block);
  const span = spans.find(({ name }) => name === place.name);
  const ended = block.endsWith("\n") ? block : block + eol;
  if (span) {
    const fitted = lines[span.end]?.endsWith("\n") ? ended : ended.replace(/\r?\n$/, "");
    return bom + lines.toSpliced(span.begin, span.end - span.begin + 1, fitted).join("");
  }
  const above = place.above === undefined ? undefined : new RegExp(place.above);
  const anchor = lines.findLastIndex((line) => above?.test(line));
  const at = anchor >= 0 ? anchor : openFence ?? lines.length;
  const head = lines.slice(0, at).join("");
  // One line ending goes before the block, and removal takes it back. It makes a blank line, or ends an unfinished one.
  // The block always ends its own line, so that `echo >>` cannot break the marker.
  return bom + head + (head && eol) + ended + lines.slice(at).join("");
}

export function removeBlock(text: string, place: BlockPlace): string {
  const { bom, lines, spans } = scan(text, place.comment);
  const span = spans.find(({ name }) => name === place.name);
  if (!span) return text;
  const [head, tail] = [lines.slice(0, span.begin), lines.slice(span.end + 1)];
  const eol = lineEndingOf(lines[span.begin] ?? "");
  const isBlank = (line: string | undefined): boolean => line === "\n" || line === "\r\n";
  if (head.at(-1) === eol) head.pop();
  else if (isBlank(tail[0]) && spans.some(({ begin }) => begin === span.end + 2)) tail.shift();
  else if (tail.length === 0 && head.at(-1)?.endsWith(eol)) return bom + head.join("").slice(0, -eol.length);
  return bom + head.join("") + tail.join("");
}

/** The user's own text: the file less every block of ours. */
export function outsideBlocks(text: string, comment?: CommentSyntax): string {
  return scan(text, comment).spans.reduce((rest, { name }) => removeBlock(rest, { name, comment }), text);
}

/** The names of the blocks in Markdown, whether or not their markers are balanced. */
export function blockNamesIn(text: string): string[] {
  const { markers } = markersIn(linesOf(withoutBom(text)), HTML_COMMENT);
  return markers.flatMap(({ word, name }) => word === "begin" ? name ?? [] : []);
}

/** Markdown less what kitbag wrote. Unlike `outsideBlocks` it takes unbalanced markers, as an agent does. */
export function usersPart(text: string): string {
  if (hasSeal(text)) return "";
  const lines = linesOf(withoutBom(text));
  const { markers } = markersIn(lines, HTML_COMMENT);
  for (const [at, { word, index }] of markers.entries()) {
    if (word === "begin") lines.fill("", index, (markers[at + 1]?.index ?? lines.length) + 1);
  }
  return markers.length > 0 ? lines.join("") : text;
}

/** Returns the text outside our blocks, or nothing if it is blank. */
export function readOutsideBlocks(text: string): string | undefined {
  const outside = outsideBlocks(text);
  return outside.trim() === "" ? undefined : outside;
}

/** Returns the file with `document` as its text outside our blocks, which follow it. */
export function writeOutsideBlocks(text: string, document: string): string {
  if (outsideBlocks(text) === document) return text;
  return blockNamesIn(text).reduce(
    (file, name) => placeBlock(file, { name }, readBlock(text, { name })?.raw ?? ""),
    document,
  );
}
