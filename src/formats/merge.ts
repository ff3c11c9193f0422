// The one merge of two versions of a text or a value. The way back uses it, and so does the pull of a kit.
import { orElse } from "../base/errors.ts";
import { canonicalJson, isObject, type Json, type JsonObject, sameJson, valueAt } from "../base/json.ts";
import { formatOf, isWholeList, isYaml, parseFile } from "./data.ts";
import type { EntryFormat } from "./editor.ts";
import { mergeLines, type Sides } from "./merge_lines.ts";
import { isNote, mergeNote } from "./notes.ts";
import { withData } from "./rewrite.ts";
import { withYamlData } from "./yaml_edit.ts";
import { parseYamlTree } from "./yaml_tree.ts";

export const CONFLICT = Symbol("conflict");

/** Codex appends a line to a `.rules` file for each approval. Gives nothing unless each changed line is a whole rule. */
function mergeRuleLines(sides: Sides<string>): string | undefined {
  const linesIn = (text: string): Set<string> => new Set(text.split("\n").filter(Boolean));
  const base = linesIn(sides.base);
  const ours = linesIn(sides.ours);
  const theirs = linesIn(sides.theirs);
  const changed = [...ours.symmetricDifference(base), ...theirs.difference(base)];
  if (!changed.every((line) => /^(?:#.*|\w+\(.*\))$/.test(line))) return undefined;
  const kept = sides.theirs.trimEnd().split("\n").filter((line) => ours.has(line) || !base.has(line));
  return `${[...kept, ...ours.difference(base).difference(theirs)].join("\n").trimStart()}\n`;
}

/** Returns the `items` that `list` lacks. */
export function lacking(list: readonly Json[], items: readonly Json[]): Json[] {
  const held = new Set(list.map((item) => canonicalJson(item)));
  return items.filter((item) => !held.has(canonicalJson(item)));
}

function mergeLists({ base, ours, theirs }: Sides<Json[]>): Json[] | typeof CONFLICT {
  const added = lacking(theirs, lacking(base, ours));
  const removed = lacking(ours, base);
  // A map in a list has no name, so one that both sides replaced may have been edited in two ways.
  const replacedByBoth = lacking(theirs, removed);
  const isEditedTwice = [replacedByBoth, added, lacking(ours, lacking(base, theirs))].every((items) =>
    items.some(isObject)
  );
  return isEditedTwice ? CONFLICT : [...lacking(removed, theirs), ...added];
}

type Value = Json | undefined;

/** Returns a manifest's sources by their addresses, unless it lists one twice. */
function byAddress(list: Value = []): JsonObject | undefined {
  const entries = [list].flat().map((entry): [string, Json] =>
    isObject(entry) ? [`${entry.from}#${entry.subdir ?? ""}`, entry] : [`${entry}#`, entry]
  );
  return new Map(entries).size === entries.length ? Object.fromEntries(entries) : undefined;
}

/** Two machines that add one source make one entry of it. A key that only one of them gives limits the other's choice. */
function mergeSources(sides: Sides<Value>, theirsWin: boolean): Value | typeof CONFLICT {
  const [base, ours, theirs] = [sides.base, sides.ours, sides.theirs].map(byAddress);
  if (!base || !ours || !theirs) return undefined;
  const keysOf = (entry: Value): string => Object.keys(isObject(entry) ? entry : {}).sort().join();
  for (const address of Object.keys(ours).filter((each) => !(each in base) && each in theirs)) {
    if (keysOf(ours[address]) === keysOf(theirs[address])) continue;
    if (!theirsWin) return CONFLICT;
    delete ours[address];
  }
  const merged = mergeValues({ base, ours, theirs }, "jsonc", [], theirsWin);
  return merged === CONFLICT ? merged : Object.values(merged ?? {});
}

/** Merges maps by key and lists by item. A list or map that is gone has lost its entries. */
export function mergeValues(
  sides: Sides<Value>,
  format: EntryFormat,
  key: readonly string[] = [],
  theirsWin = false,
): Value | typeof CONFLICT {
  const { base, ours, theirs } = sides;
  if (sameJson(ours, theirs) || sameJson(base, ours)) return theirs;
  if (sameJson(base, theirs)) return ours;
  const present = [base, ours, theirs].filter((value) => value !== undefined);
  if (present.every(Array.isArray) && !isWholeList(format, key)) {
    const sources = key.join() === "sources" ? mergeSources(sides, theirsWin) : undefined;
    if (sources !== undefined) return sources;
    const list = mergeLists({ base: base ?? [], ours: ours ?? [], theirs: theirs ?? [] } as Sides<Json[]>);
    return list === CONFLICT && theirsWin ? theirs : list;
  }
  if (!present.every(isObject)) return theirsWin ? theirs : CONFLICT;
  const members: [string, Json][] = [];
  for (const name of new Set([theirs, ours].flatMap((map) => Object.keys(map ?? {})))) {
    const at = (map: Value): Value => valueAt(map, [name]);
    const member = mergeValues(
      { base: at(base), ours: at(ours), theirs: at(theirs) },
      format,
      [...key, name],
      theirsWin,
    );
    if (member === CONFLICT) return CONFLICT;
    if (member !== undefined) members.push([name, member]);
  }
  return Object.fromEntries(members);
}

function commentsIn(text: string): Set<string> {
  return new Set(text.match(/(?<=^|\s)(?:#|\/\/|\/\*).*[^\s"',\]}]/gm));
}

/**
 * By lines, two items that were added to one list would conflict. The lines only give both sides' comments and layout.
 * A merge that would drop a new comment is a conflict.
 */
function mergeEntries(path: string, sides: Sides<string>, theirsWin = false): string | undefined {
  const parse = (text: string): Json => {
    const data = parseFile(path, text);
    return isYaml(path) ? parseYamlTree(text, true)?.value ?? {} : data;
  };
  const values = { base: parse(sides.base), ours: parse(sides.ours), theirs: parse(sides.theirs) };
  const wanted = mergeValues(values, formatOf(path), [], theirsWin) ?? {};
  if (wanted === CONFLICT) return undefined;
  // JSON takes a key twice without a fault, and so would hide one that both sides added.
  const isPlainJson = /\.jsonc?$/.test(path) && commentsIn(sides.ours).size === 0;
  const onTouch = isPlainJson ? "theirs" : "side-by-side";
  const layout = [mergeLines(sides, onTouch), mergeLines(sides, "theirs")]
    .find((text) => text !== undefined && orElse(() => parse(text)) !== undefined) ?? sides.theirs;
  const merged = isYaml(path)
    ? withYamlData(layout, wanted, true)
    : withData(layout, formatOf(path), wanted, [sides.ours, sides.theirs]);
  const added = commentsIn(sides.ours).union(commentsIn(sides.theirs)).difference(commentsIn(sides.base));
  return theirsWin || added.values().every((comment) => merged.includes(comment)) ? merged : undefined;
}

const DATA = /\.(?:jsonc?|toml|ya?ml)$/;

/** Instructions grow by a line here and a line there, on several machines at once, and no line depends on another. */
const INSTRUCTIONS = /(?:^|\/)(?:(?:instructions(?:\/[^/]+)?|CLAUDE|AGENTS|GEMINI|QWEN)\.md|remotes)$/;

/** Returns the text with both sides' edits, or nothing if they conflict. `path` tells what kind of text it is. */
export function mergeTexts(path: string, sides: Sides<string>): string | undefined {
  const { base, ours, theirs } = sides;
  if (ours === theirs || ours === base) return theirs;
  if (theirs === base) return ours;
  if (isNote(path)) return mergeNote(path, sides);
  const byLines = (): string | undefined => mergeLines(sides, INSTRUCTIONS.test(path) ? "keep-additions" : "conflict");
  if (DATA.test(path)) return orElse(() => mergeEntries(path, sides), byLines);
  return (path.endsWith(".rules") ? mergeRuleLines(sides) : undefined) ?? byLines();
}

/** Returns the text with both sides' edits, and with the winner's where they conflict. */
export function settleTexts(path: string, { base, ours, theirs }: Sides<string>, winner: "ours" | "theirs"): string {
  const sides = winner === "theirs" ? { base, ours, theirs } : { base, ours: theirs, theirs: ours };
  return (DATA.test(path) ? orElse(() => mergeEntries(path, sides, true)) : undefined) ?? mergeLines(sides, "theirs") ??
    sides.theirs;
}
