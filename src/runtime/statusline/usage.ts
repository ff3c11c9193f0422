import { Exit } from "../../base/errors.ts";
import { suggestion } from "../../base/nearest.ts";
import { STATUSLINE_SEGMENTS } from "../../kit/statusline_segments.ts";

const FLAGS = ["--segments", "--ascii", "--json", "--dry-run", "--help"];

export function printHelp(): number {
  console.log(`USAGE
  kitbag statusline [--segments NAME,...] [--ascii] [--json]

Prints Claude Code's statusline from the JSON on stdin. Run by hand, it shows the mode of the last launch.
\`kitbag install statusline\` sets it up.

FLAGS
     --segments  What to show, in order: ${STATUSLINE_SEGMENTS.join(",")}
     --ascii     Draw with ASCII alone
     --json      Print the line and its parts as one JSON document
  -n --dry-run   Changes nothing, as this command never writes
  -h --help      Print this text`);
  return Exit.done;
}

export function printFault(what: "flag" | "segment", word: string, json: boolean): number {
  const message = `unknown ${what} ${JSON.stringify(word)}`;
  const remedy = suggestion(word, what === "flag" ? FLAGS : STATUSLINE_SEGMENTS);
  if (json) {
    console.log(JSON.stringify({ ok: false, changes: [], notices: [], error: { code: Exit.usage, message, remedy } }));
  } else console.error(`error: ${message}\n${remedy}`);
  return Exit.usage;
}
