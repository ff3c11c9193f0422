// Writes the tables of the docs that come from the code. To add one: a line in TABLES, and its two markers in a page.
import { agentsTable, notesTable } from "./tables/agents.ts";
import { exitCodesTable } from "./tables/commands.ts";
import { markdownTable, type Table } from "./tables/markdown.ts";

const ROOT = `${import.meta.dirname}/..`;

/** By page, the tables that stand between `<!-- table:NAME -->` and `<!-- /table -->`. */
const TABLES: Record<string, Record<string, () => Table>> = {
  "docs/commands.md": { "exit-codes": exitCodesTable },
  "docs/agents.md": {
    "agents": agentsTable,
    "notes": notesTable,
  },
};

function withTable(page: string, text: string, name: string, table: Table): string {
  const opening = `<!-- table:${name} -->`;
  const start = text.indexOf(opening);
  const end = text.indexOf("<!-- /table -->", start);
  if (start < 0 || end < 0) throw new Error(`${page} lacks the markers of the table "${name}"`);
  return `${text.slice(0, start)}${opening}\n\n${markdownTable(table)}\n\n${text.slice(end)}`;
}

/** The pages that differ from what the code says, each with the text that it should have. */
export function stalePages(): { page: string; text: string }[] {
  return Object.entries(TABLES).flatMap(([page, tables]) => {
    const old = Deno.readTextFileSync(`${ROOT}/${page}`);
    const text = Object.entries(tables).reduce((sofar, [name, make]) => withTable(page, sofar, name, make()), old);
    return text === old ? [] : [{ page, text }];
  });
}

if (import.meta.main) {
  for (const { page, text } of stalePages()) Deno.writeTextFileSync(`${ROOT}/${page}`, text);
}
