import { programWords } from "../../base/context.ts";
import { readInput } from "../../runtime/entry.ts";
import type { Call, Result } from "../shared/call.ts";
import { shellNamed } from "../shared/shells.ts";
import { throughLauncher } from "./aliases.ts";
import { DIALECTS } from "./dialects.ts";

/** Prints new definitions for those of the aliases on stdin that would go around the launcher. */
async function redefineAliases({ context, args: [typed] }: Call): Promise<Result> {
  const shell = shellNamed(typed);
  const dialect = DIALECTS[shell];
  const definitions = dialect.aliasesIn(await readInput()).flatMap((alias) => {
    const text = throughLauncher(alias, context);
    return text === undefined ? [] : dialect.define({ ...alias, text });
  });
  return { data: { shell, script: definitions.join("\n") }, lines: () => definitions, verbatim: true };
}

/** The script calls the program that printed it, so it needs no `kitbag` on PATH. */
export function run(call: Call): Result | Promise<Result> {
  if (call.flags.aliases) return redefineAliases(call);
  const shell = shellNamed(call.args[0]);
  const { script, quote } = DIALECTS[shell];
  const text = script(programWords(call.context).map(quote).join(" "));
  return { data: { shell, script: text }, lines: () => [text], verbatim: true };
}
