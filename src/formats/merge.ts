// The one merge of two versions of a text or a value. The way back uses it, and so does the pull of a kit.
import { orElse } from "../base/errors.ts";
import { isObject, type Json, type JsonObject, sameJson, valueAt } from "../base/json.ts";
import { editOf, formatOf, isRecord, isWholeList, isYaml, lacking, parseFile } from "./data.ts";
import type { EntryFormat } from "./editor.ts";
import { jsoncEditor } from "./json/mod.ts";
import { mergeLines, type Sides } from "./merge_lines.ts";
import { isNote, mergeNote } from "./notes.ts";
import { withData } from "./rewrite.ts";
import { tomlEditor } from "./toml/mod.ts";
import { withYamlData } from "./yaml_edit.ts";
import { parseYamlTree, yamlComments } from "./yaml_tree.ts";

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

type Value = Json | undefined;

function mergeLists({ base, ours, theirs }: Sides<Json[]>, theirsWin: boolean): Json[] | typeof CONFLICT {
  const editIn = (side: Json[], old: Json): Value => editOf(old, lacking(side, base), lacking(base, side));
  let [kept, added] = [lacking(lacking(ours, base), theirs), lacking(theirs, lacking(base, ours))];
  let hasUnmatched = false;
  // A map in a list has no name, so one that both sides replaced may have been edited in two ways.
  for (const old of lacking([...ours, ...theirs], base).filter(isObject)) {
    const [own, other] = [editIn(ours, old), editIn(theirs, old)];
    hasUnmatched ||= own === undefined || other === undefined;
    if (own === undefined || other === undefined) continue;
    const merged = mergeValues({ base: old, ours: own, theirs: other }, "jsonc", [], theirsWin);
    if (merged === CONFLICT) return CONFLICT;
    kept = kept.map((item) => item === other ? merged ?? item : item);
    added = lacking([own], added);
  }
  const isInDoubt = hasUnmatched && [added, lacking([...base, ...ours], theirs)].every((items) => items.some(isObject));
  return isInDoubt ? theirsWin ? theirs : CONFLICT : [...kept, ...added];
}

/** Returns a manifest's sources by their addresses, unless it lists one twice or this is some other list. */
function byAddress(list: Value = []): JsonObject | undefined {
  if ([list].flat().some((entry) => typeof (valueAt(entry, ["from"]) ?? entry) !== "string")) return undefined;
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

/** Whether one side removed a record, or made another kind of it, such as a remote server of a local one. */
function isRecordSplit({ base, ours, theirs }: Sides<Value>): boolean {
  const kindOf = (value: Value): string | undefined =>
    isObject(value) ? ["command", "url"].filter((key) => key in value).join() : undefined;
  return [base ?? ours, base ?? theirs].every(isRecord) && kindOf(ours) !== kindOf(theirs);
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
    return mergeLists({ base: base ?? [], ours: ours ?? [], theirs: theirs ?? [] } as Sides<Json[]>, theirsWin);
  }
  if (!present.every(isObject) || isRecordSplit(sides)) return theirsWin ? theirs : CONFLICT;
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
  const staysGone = members.length === 0 && (ours === undefined || theirs === undefined);
  return staysGone ? undefined : Object.fromEntries(members);
}

function commentsIn(path: string, text: string): Set<string> {
  const comments = isYaml(path)
    ? yamlComments(text)
    : (formatOf(path) === "toml" ? tomlEditor : jsoncEditor).comments(text);
  return new Set(comments.map((comment) => comment.trim()));
}

/** JSON takes a key twice without a fault, and so would hide one that both sides added. */
function repeatsKey(json: string, data: Json): boolean {
  const keysIn = (text: string): number =>
    text.match(/"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|:/g)?.filter((token) => token === ":").length ?? 0;
  return keysIn(json) > keysIn(JSON.stringify(data));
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
  const isJson = /\.jsonc?$/.test(path);
  const isSound = (text: string): boolean => {
    const data = orElse(() => parse(text));
    return data !== undefined && !(isJson && repeatsKey(text, data));
  };
  const ownComments = commentsIn(path, sides.ours);
  const added = [...ownComments.union(commentsIn(path, sides.theirs)).difference(commentsIn(path, sides.base))];
  const swapped = { ...sides, ours: sides.theirs, theirs: sides.ours };
  const layouts = [
    isJson && ownComments.size === 0 ? undefined : mergeLines(sides, "side-by-side"),
    mergeLines(sides, "theirs"),
    added.length > 0 ? mergeLines(swapped, "theirs") : undefined,
    sides.theirs,
  ].filter((text) => text !== undefined).filter(isSound);
  const withWanted = (layout: string): string =>
    isYaml(path)
      ? withYamlData(layout, wanted, true)
      : withData(layout, formatOf(path), wanted, [sides.ours, sides.theirs]);
  const whole = layouts.values().map(withWanted).find((text) => added.every((comment) => text.includes(comment)));
  return whole ?? (theirsWin ? withWanted(layouts[0] ?? sides.theirs) : undefined);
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
