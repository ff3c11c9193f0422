import { Exit } from "../../src/base/errors.ts";
import { COMMON_FLAGS, longName } from "../../src/runtime/entry.ts";
import { FLAGS } from "../../src/verbs/shared/flags.ts";
import { flagsOf, listed } from "../../src/verbs/table.ts";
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
  const uses = listed().flatMap(([verb, spec]) =>
    Object.entries(flagsOf(spec)).map(([name, flag]) => ({ verb, name, flag }))
  );
  const order = Object.keys({ ...COMMON_FLAGS, ...FLAGS });
  const rank = (name: string): number => order.includes(name) ? order.indexOf(name) : order.length;
  uses.sort((a, b) => rank(a.name) - rank(b.name));
  const rows = [...Map.groupBy(uses, ({ flag }) => flag)].map(([{ short, value, brief = "" }, takers]) => {
    const name = takers[0]?.name ?? "";
    const spelled = code(`${short ? `-${short}, ` : ""}--${longName(name)}${value ? ` ${value}` : ""}`);
    return [spelled, brief, name in COMMON_FLAGS ? "all" : takers.map(({ verb }) => verb).join(", ")];
  });
  return { head: ["Flag", "Meaning", "Verbs"], rows };
}
