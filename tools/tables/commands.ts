import { Exit } from "../../src/base/errors.ts";
import { type FlagName, FLAGS, type FlagSpec, longName } from "../../src/verbs/shared/flags.ts";
import { COMMON_FLAGS, VERBS } from "../../src/verbs/table.ts";
import { code, type Table } from "./markdown.ts";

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

export function flagsTable(): Table {
  const rows = Object.entries<FlagSpec>(FLAGS).map(([key, { short, value, brief }]) => {
    const name = key as FlagName;
    const verbs = Object.entries(VERBS).filter(([, { flags, hidden }]) => !hidden && flags.includes(name)).map((
      [verb],
    ) => verb);
    const spelled = code(`${short ? `-${short}, ` : ""}--${longName(name)}${value ? ` ${value}` : ""}`);
    return [spelled, brief, COMMON_FLAGS.includes(name) ? "all" : verbs.join(", ")];
  });
  return { head: ["Flag", "Meaning", "Verbs"], rows };
}
