import { Exit } from "../../src/base/errors.ts";
import type { Table } from "./markdown.ts";

const MEANINGS: Record<keyof typeof Exit, string> = {
  done: "Done, or nothing to do. Also every `--quiet` run and every hook",
  usage: "A mistake in the command, an invalid kit file, or a failed check",
  unreachable: "A source or kit could not be reached or refreshed. The rest went on",
  refused: "Nothing to install, or content was refused",
  badTarget: "A target is unparsable or unwritable",
  locked: "Another run held the lock for 5 seconds",
  conflict: "A name or path is someone else's",
  unmetDependency: "A `[[wikilink]]` names something that is not installed",
  overBudget: "Over a cap or a budget",
};

export function exitCodesTable(): Table {
  return {
    head: ["Exit", "Meaning"],
    rows: Object.entries(MEANINGS).map(([name, meaning]) => [String(Exit[name as keyof typeof Exit]), meaning]),
  };
}
