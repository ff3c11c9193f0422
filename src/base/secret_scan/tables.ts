// The rule for the cells of a Markdown table that stand under a heading such as "Password" or "API key".
import { type Role, roleOf } from "./names.ts";
import { literalAt, type Span } from "./text.ts";
import { isSecretValue, looksLikePassphrase, standsOutAsPassword } from "./values.ts";

const TABLE = /^(\|.*)\r?\n\|[ :|-]{3,}\r?\n((?:\|.*\r?\n?){1,500})/gm;
const CELL = /\| *([^|]*)/g;

/** A table often describes settings, so a cell needs more than a word, whatever its heading. */
function isSecretCell(value: string, role: Role): boolean {
  if (role !== "password") return (role === "token" || role === "maybe") && isSecretValue(value, "maybe", "prose");
  const isPhrase = !value.includes(" ") && looksLikePassphrase(value);
  return (standsOutAsPassword(value) || isPhrase) && isSecretValue(value, role, "prose");
}

export function* tableCells(text: string): Iterable<Span> {
  for (const { 0: table, 1: head = "", 2: body = "", index: tableIndex } of text.matchAll(TABLE)) {
    const roles = [...head.matchAll(CELL)].map(([, heading = ""]) =>
      /session/i.test(heading) ? "public" : roleOf(heading)
    );
    let rowIndex = tableIndex + table.length - body.length;
    for (const row of body.split("\n")) {
      for (const [column, { 0: cell, 1: content = "", index }] of [...row.matchAll(CELL)].entries()) {
        const literal = literalAt(text, rowIndex + index + cell.length - content.length);
        if (literal && isSecretCell(literal.value, roles[column] ?? "unknown")) yield literal;
      }
      rowIndex += row.length + 1;
    }
  }
}
