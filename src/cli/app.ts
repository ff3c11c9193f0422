import { type Context, contextOfProcess, programVersion } from "../base/context.ts";
import { asFailure, Exit, orElseLater } from "../base/errors.ts";
import { shellQuote } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";
import { writeLines } from "../base/terminal.ts";
import type { Flags } from "../verbs/shared/flags.ts";
import { fitResult } from "../verbs/shared/remedies.ts";
import { show } from "../verbs/shared/render.ts";
import { VERBS } from "../verbs/table.ts";
import { parse } from "./parse.ts";

/** Runs one command line, and gives its exit code. */
export async function runApp(argv: readonly string[]): Promise<number> {
  // A line that cannot be parsed still says how it wants its error. A verb without --quiet must not pass for done.
  const quiet = argv.some((word) => word === "--quiet" || word === "-q") &&
    VERBS[argv[0] ?? ""]?.flags?.includes("quiet");
  let flags: Flags = { json: argv.includes("--json"), quiet };
  let context: Context | undefined;
  try {
    context = contextOfProcess();
    if (argv[0] === "--version" || argv[0] === "-V") {
      const version = programVersion(context);
      return await show({ data: { version }, lines: () => [version] }, flags, context);
    }
    const parsed = await parse(argv);
    if ("help" in parsed) {
      writeLines(Deno.stdout, [parsed.help]);
      return Exit.done;
    }
    flags = parsed.flags;
    const command = maskText(argv.map(shellQuote).join(" "));
    const { run } = await parsed.verb.load();
    const call = { context, flags, verb: parsed.verb, args: parsed.args, command };
    const result = await orElseLater((async () => await run(call))(), (failure) => ({ failures: [failure] }));
    return await show(fitResult(result, parsed.verb), flags, context);
  } catch (error) {
    return await show({ failures: [asFailure(error)] }, flags, context);
  }
}
