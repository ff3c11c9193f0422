import { isObject, type Json } from "../../base/json.ts";
import { lineEndingOf } from "../../base/text.ts";
import { type LayoutNotes, noteKey, splice } from "../editor.ts";
import { parseTomlDocument, startsWith, type Statement } from "./document.ts";
import { spellPair, spellTable } from "./spell.ts";

/** The statements that spell `key`. Neighbours are joined into one run, which has the kind and path of its first. */
export function runsOf(text: string, key: readonly string[]): Statement[] {
  const runs: Statement[] = [];
  let open: Statement | undefined;
  for (const statement of parseTomlDocument(text).statements) {
    if (!startsWith(statement.path, key)) open = undefined;
    else if (open) open.end = statement.end;
    else runs.push(open = { ...statement });
  }
  return runs;
}

/** What separates the lines of a table, in the file's own line ending and indentation. */
export function tableLineBreak(text: string): string {
  const model = parseTomlDocument(text).statements.findLast(({ kind, table }) => kind === "pair" && table.length);
  return lineEndingOf(text) + (model ? indentOf(text, model) : "");
}

export function insertEntry(text: string, key: readonly string[], value: Json, layout: LayoutNotes): string {
  if (isEmpty(text)) layout[noteKey("made", [])] = null;
  if (isObject(value)) return appendTable(text, spellTable(key, value, tableLineBreak(text)));

  const parent = key.slice(0, -1);
  const neighbour = parseTomlDocument(text).statements.findLast(({ table, path }) =>
    table.length <= parent.length && startsWith(path, parent)
  );
  if (!neighbour && parent.length) {
    layout[noteKey("made", parent)] = null;
    return appendTable(text, spellTable(parent, { [key.at(-1) ?? ""]: value }, tableLineBreak(text)));
  }
  const pair = (neighbour ? indentOf(text, neighbour) : "") + spellPair(key.slice(neighbour?.table.length), value);
  return withFinalNewline(text, (text) => {
    const at = neighbour ? nextLine(text, neighbour.end) : afterPreamble(text);
    return splice(text, { start: at, end: at }, pair + lineEndingOf(text));
  });
}

export function appendTable(text: string, table: string): string {
  const eol = lineEndingOf(text);
  return withFinalNewline(text, (text) => text + (isEmpty(text) ? "" : eol) + table + eol);
}

/** Removes the lines of these runs, and the blank line above a table. A comment behind a run stays. */
export function removeRuns(text: string, runs: Statement[]): string {
  return withFinalNewline(text, (text) =>
    runs.reduceRight((text, run) => {
      const end = nextLine(text, run.end);
      const comment = text.slice(run.end, end).trimStart();
      if (comment) return splice(text, { start: run.start, end }, comment);
      const start = run.start - indentOf(text, run).length;
      const blank = run.kind === "header" ? /(?<=^\uFEFF?|\n)\r?\n$/.exec(text.slice(0, start))?.[0] : undefined;
      return splice(text, { start: start - (blank?.length ?? 0), end });
    }, text));
}

/** Takes away the header and the blank lines that were there only for an entry in `parent`. */
export function tidy(text: string, parent: readonly string[], layout: LayoutNotes): string {
  if (parent.length && noteKey("made", parent) in layout) {
    const [header, ...pairs] = parseTomlDocument(text).statements
      .filter(({ table }) => table.length === parent.length && startsWith(table, parent));
    if (header && !pairs.length) {
      text = removeRuns(text, [header]);
      delete layout[noteKey("made", parent)];
    }
  }
  return noteKey("made", []) in layout ? text.replace(/^(\uFEFF?)(?:\r?\n)+/, "$1") : text;
}

/** Lets `edit` deal in whole lines, and keeps a missing final newline missing. */
function withFinalNewline(text: string, edit: (text: string) => string): string {
  return isEmpty(text) || text.endsWith("\n") ? edit(text) : edit(text + lineEndingOf(text)).replace(/\r?\n$/, "");
}

/** Opening comments stay first, unless they sit on a table and so describe it. Editors want `#:schema` on top. */
function afterPreamble(text: string): number {
  const preamble = /^\uFEFF?(?:(?:#[^\n]*\n)+(?=\r?\n|$)|#:schema[^\n]*\n)?/;
  return preamble.exec(text)?.[0].length ?? 0;
}

function isEmpty(text: string): boolean {
  return text === "" || text === "\uFEFF";
}

function nextLine(text: string, offset: number): number {
  return text.indexOf("\n", offset) + 1;
}

function indentOf(text: string, { start }: Statement): string {
  return text.slice(text.lastIndexOf("\n", start) + 1, start).replace("\uFEFF", "");
}
