// The launcher loads this file, so it imports no library.
import { Exit, KitbagError } from "../base/errors.ts";
import { BOM, keepingLast, lineEndingOf } from "../base/text.ts";
import type { EntryAddress, EntryEditor } from "./editor.ts";
import { pasteError } from "./pasted.ts";

/** `start` to `end` is `KEY=value`, without `export` or a comment. `lineEnd` is before the line break. */
interface Assignment {
  name: string;
  value: string;
  lineStart: number;
  start: number;
  end: number;
  lineEnd: number;
}

const NAME = /^[A-Za-z_]\w*$/;
const HEAD = /^([ \t]*(?:export[ \t]+)?)([A-Za-z_]\w*)[ \t]*=/;
const BLANK_OR_COMMENT = /^[ \t]*(?:#[^\r]*)?$/;
/** One piece of a shell word. Pieces join, which is how `'it'\''s'` holds a quote. */
const PIECE = /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])|([^ \t'"\\]+)/y;

/** Nothing is expanded or executed. The last duplicate wins. */
export function parseEnv(text: string): Map<string, string> {
  return new Map(scan(text).map(({ name, value }) => [name, value]));
}

const scan = keepingLast((text): Assignment[] => {
  const assignments: Assignment[] = [];
  let lineStart = text.startsWith(BOM) ? 1 : 0;
  for (const [index, whole] of text.slice(lineStart).split(/(?<=\n)/).entries()) {
    const line = whole.replace(/\r?\n$/, "");
    if (!BLANK_OR_COMMENT.test(line)) {
      const [head, lead = "", name = ""] = HEAD.exec(line) ?? [];
      if (head === undefined || line.includes("\r") || line.includes("\0")) {
        throw pasteError(whole, Exit.badTarget, { line: index + 1 }) ?? malformed("not KEY=value", index + 1);
      }
      const { value, length } = scanValue(line.slice(head.length), index + 1);
      const start = lineStart + lead.length, end = lineStart + head.length + length;
      assignments.push({ name, value, lineStart, start, end, lineEnd: lineStart + line.length });
    }
    lineStart += whole.length;
  }
  return assignments;
});

function scanValue(rest: string, line: number): { value: string; length: number } {
  let length = rest.search(/[^ \t]|$/);
  if (rest[length] !== "'" && rest[length] !== '"') {
    const bare = rest.slice(0, rest.search(/[ \t]#|$/)).replace(/(?<![ \t])[ \t]+$/, "");
    // A bare value may hold any character, so a paste shows only at its ends.
    const pasted = /^[“”‘’\u00A0]|\u00A0$/.exec(bare.slice(length));
    if (pasted) throw pasteError(pasted[0], Exit.badTarget, { line });
    return { value: bare.slice(length), length: bare.length };
  }
  let value = "";
  PIECE.lastIndex = length;
  for (let piece; (piece = PIECE.exec(rest)); length = PIECE.lastIndex) {
    value += piece[1] ?? piece[2]?.replace(/\\(["\\$`])/g, "$1") ?? piece[3] ?? piece[4];
  }
  if (!BLANK_OR_COMMENT.test(rest.slice(length))) throw malformed("a quote is not closed, or text follows it", line);
  return { value, length };
}

function malformed(cause: string, line: number): KitbagError {
  const remedy = "write it on one line as KEY=value or KEY='value', or start it with #";
  return new KitbagError(Exit.badTarget, cause, { line, remedy });
}

function nameOf({ key, item }: EntryAddress): string {
  const [name = ""] = key;
  if (key.length === 1 && !item && NAME.test(name)) return name;
  throw new KitbagError(Exit.badTarget, `"${key.join(".")}" cannot be ${item ? "a list" : "a name"} in an env file`, {
    remedy: "use one name of letters, digits and underscores, with a text value",
  });
}

function find(text: string, address: EntryAddress): Assignment | undefined {
  const name = nameOf(address);
  return scan(text).findLast((assignment) => assignment.name === name);
}

function quote(value: string): string {
  return /^[\w@%+:,./-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
}

/** Writes the whole `KEY=value`. If the space in `KEY= old` stayed, a shell would run the new value as a command. */
function put(text: string, address: EntryAddress, assignment: string): string {
  const found = find(text, address);
  if (found) return text.slice(0, found.start) + assignment + text.slice(found.end);
  const last = scan(text).at(-1);
  const line = (last ? text.slice(last.lineStart, last.start) : "") + assignment;
  const eol = lineEndingOf(text);
  return /^\uFEFF?$|\n$/.test(text) ? text + line + eol : text + eol + line;
}

export const envEditor: EntryEditor = {
  read(text, address) {
    const found = find(text, address);
    return found && { value: found.value, raw: text.slice(found.start, found.end) };
  },

  write(text, address, value) {
    if (typeof value !== "string" || /[\r\n]/.test(value) || value.includes("\0")) {
      const remedy = "give it a string without line breaks";
      throw new KitbagError(Exit.badTarget, `the value of ${nameOf(address)} is not one line of text`, { remedy });
    }
    return find(text, address)?.value === value ? text : put(text, address, `${nameOf(address)}=${quote(value)}`);
  },

  comments: () => [],

  restore: put,

  remove(text, address) {
    const found = find(text, address);
    if (!found) return text;
    const before = text.slice(0, found.lineStart), after = text.slice(found.lineEnd);
    const comment = text.slice(found.end, found.lineEnd).trimStart();
    if (comment) return before + comment + after;
    return after ? before + after.replace(/^\r?\n/, "") : before.replace(/\r?\n$/, "");
  },
};
