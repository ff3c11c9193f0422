// Joins two Markdown texts that have no common past. A line stays under its heading, and a code fence stays whole.
import { diffArrays } from "diff";
import { Fences, linesOf } from "./markdown.ts";

/** One line, or one fenced block, with the blank lines above it. */
type Piece = string;

function piecesOf(text: string): Piece[] {
  const fences = new Fences();
  const pieces = [""];
  for (const line of linesOf(text.trim() === "" ? "" : text.replace(/\n?$/, "\n"))) {
    fences.next(line);
    pieces[pieces.length - 1] += line;
    if (fences.open === undefined && line.trim() !== "") pieces.push("");
  }
  return pieces.filter(Boolean);
}

function isHeading(piece: Piece): boolean {
  return /^\s*#{1,6} /.test(piece);
}

/** Each starts with its heading. The first may have none. */
function sectionsOf(text: string): Piece[][] {
  const sections: Piece[][] = [];
  for (const piece of piecesOf(text)) {
    if (isHeading(piece) || sections.length === 0) sections.push([]);
    sections.at(-1)?.push(piece);
  }
  return sections;
}

/** Returns both lists in one order. `join` gets each member of ours, with the one of theirs that has its key. */
function interleaved<T>(
  ours: T[],
  theirs: T[],
  keyOf: (member: T) => string,
  join: (own: T, other: T | undefined) => T | undefined,
): T[] {
  const [ownRest, otherRest] = [[...ours], [...theirs]];
  return diffArrays(theirs.map(keyOf), ours.map(keyOf)).flatMap(({ added, removed, count }) => {
    const others = added ? [] : otherRest.splice(0, count);
    if (removed) return others;
    return ownRest.splice(0, count).map((own, index) => join(own, others[index])).filter((each) => each !== undefined);
  });
}

/** Returns one text with all lines of both. The lines that they share stand once. */
export function unionOfLines(ours: string, theirs: string): string {
  const keyOf = (piece: Piece): string => piece.trim();
  const known = new Set(piecesOf(theirs).filter((piece) => /\p{L}/u.test(piece) && !isHeading(piece)).map(keyOf));
  const titleOf = ([first = ""]: Piece[]): string => isHeading(first) ? keyOf(first) : "";
  const joinPieces = (own: Piece[], other: Piece[] = []): Piece[] =>
    interleaved(own, other, keyOf, (piece, same) => same ?? (known.has(keyOf(piece)) ? undefined : piece));

  const [ownSections, otherSections] = [sectionsOf(ours), sectionsOf(theirs)];
  // Text above the first heading belongs to whatever stands above both texts.
  for (const sections of [ownSections, otherSections]) if (titleOf(sections[0] ?? ["# "]) !== "") sections.unshift([]);
  return interleaved(ownSections, otherSections, titleOf, (own, other) => {
    const joined = joinPieces(own, other);
    const hasOnlyItsHeading = !other && own.length > 1 && joined.length === 1;
    return hasOnlyItsHeading ? undefined : joined;
  }).flat().join("");
}
