// Merges what an agent has learned on two machines. It always gives one text, since nobody is there to settle a
// conflict, and a marker would reach the model.
import { basename } from "../base/path.ts";
import { FRONTMATTER } from "./markdown.ts";
import { endedLines, mergeLines, type Sides } from "./merge_lines.ts";
import { unionOfLines } from "./union.ts";

/** Lists the notes of its folder, one on each line. */
export const NOTE_INDEX = "MEMORY.md";

const NOTE_IN_KIT = /(?:^|\/)(?:projects\/.+\/memory|agent-memory)(?:-[\w.-]+)?\/(?!SKILL\.md).+\.md$/;

/** Whether a file of a kit is a note, or the index of some. */
export function isNote(path: string): boolean {
  return NOTE_IN_KIT.test(path);
}

/** Returns the note that a line of an index leads to. */
export function noteListedBy(line: string): string | undefined {
  return /^\s*(?:[-*+]|\d+\.)?\s*\[[^\n]*?\]\(<?(?:\.\/)?([^)>\n]+)>?\)/.exec(line)?.[1];
}

/** Returns an index with a line for the note `name`, whose text is `note`. */
export function withEntry(index: string, name: string, note: string): string {
  if (index.split("\n").some((line) => noteListedBy(line) === name)) return index;
  const description = /^description:\s*"?(.+?)"?\s*$/m.exec(FRONTMATTER.exec(note)?.[0] ?? "")?.[1];
  return `${index.replace(/(?<=[^\n])$/, "\n")}- [${basename(name, ".md")}](${name})${
    description ? ` — ${description}` : ""
  }\n`;
}

/** By key, each line with the blank lines above it. A key that comes again is numbered. */
function keyedLines(text: string, keyOf: (line: string) => string | undefined): Map<string, string> {
  const lines = new Map<string, string>();
  let blanks = "";
  for (const line of endedLines(text)) {
    if (line.trim() === "") {
      blanks += line;
      continue;
    }
    let key = keyOf(line) ?? line.trim();
    while (lines.has(key)) key += "\0";
    lines.set(key, blanks + line);
    blanks = "";
  }
  return lines;
}

function isHeading(key: string): boolean {
  return key.startsWith("#");
}

/** Returns the keys from the one at `start` up to the next heading. */
function restOfSection(keys: readonly string[], start: number): string[] {
  const end = keys.findIndex((key, index) => index > start && isHeading(key));
  return start < 0 ? [] : keys.slice(start, end < 0 ? undefined : end);
}

/** Returns the keys of `leading` in their order, with each further key of `other` after the one that it follows there. */
function woven(leading: readonly string[], other: readonly string[]): string[] {
  const known = new Set(leading);
  const followers = new Map<string | undefined, string[]>();
  let previous: string | undefined;
  for (const [index, key] of other.entries()) {
    // A whole new section must not split one of the leading side's.
    if (isHeading(key) && !restOfSection(other, index).some((each) => known.has(each))) {
      previous = restOfSection(leading, leading.indexOf(previous ?? "")).at(-1) ?? previous;
    }
    if (known.has(key)) previous = key;
    else followers.getOrInsert(previous, []).push(key);
  }
  return [undefined, ...leading].flatMap((key) => [key ?? [], followers.get(key) ?? []].flat());
}

/** The side that changed a line has its way. An edit beats a deletion, and `settle` chooses between two edits. */
function mergeByKey(
  sides: Sides<string>,
  keyOf: (line: string) => string | undefined,
  settle: (ours: string, theirs: string) => string,
): string {
  const base = keyedLines(sides.base, keyOf);
  const ours = keyedLines(sides.ours, keyOf);
  const theirs = keyedLines(sides.theirs, keyOf);
  const sharedOrder = (of: Map<string, string>): string =>
    [...of.keys()].filter((key) => base.has(key) && ours.has(key)).join("\n");
  const [leading, other] = sharedOrder(ours) === sharedOrder(base) ? [theirs, ours] : [ours, theirs];
  return woven([...leading.keys()], [...other.keys()]).map((key) => {
    const [before, own, others] = [base, ours, theirs].map((lines) => lines.get(key));
    if (own?.trim() === before?.trim()) return others ?? "";
    if (others?.trim() === before?.trim()) return own ?? "";
    return own && others ? settle(own, others) : own ?? others ?? "";
  }).join("");
}

/** Claude renews `modified` at each edit, and the later stamp counts. */
function mergeFrontmatter(sides: Sides<string>): string {
  if (sides.ours === "" || sides.theirs === "") return sides.ours || sides.theirs;
  const later = (ours: string, theirs: string): string => /^\s*modified:/.test(ours) && theirs > ours ? theirs : ours;
  return mergeByKey(sides, (line) => /^\s*[\w-]+:/.exec(line)?.[0], later);
}

/** An index merges by entry, and a note by its text. Where two edits of a note touch, it keeps the lines of both. */
export function mergeNote(path: string, sides: Sides<string>): string {
  if (basename(path) === NOTE_INDEX) return mergeByKey(sides, noteListedBy, (ours) => ours);
  const each = (part: (text: string) => string): Sides<string> => (
    { base: part(sides.base), ours: part(sides.ours), theirs: part(sides.theirs) }
  );
  const bodies = each((text) => text.replace(FRONTMATTER, ""));
  const body = mergeLines(bodies, "keep-additions") ?? unionOfLines(bodies.ours, bodies.theirs);
  return mergeFrontmatter(each((text) => FRONTMATTER.exec(text)?.[0] ?? "")) + body;
}
