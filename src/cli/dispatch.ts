import { type Context, contextOfProcess, programVersion } from "../base/context.ts";
import { asFailure, Interrupted, orElseLater } from "../base/errors.ts";
import { shellQuote } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";
import { unknownName } from "../base/words.ts";
import { readWords } from "../runtime/entry.ts";
import type { Result } from "../verbs/shared/call.ts";
import { FLAGS, type Flags } from "../verbs/shared/flags.ts";
import { fitResult } from "../verbs/shared/remedies.ts";
import { show } from "../verbs/shared/render.ts";
import { findVerb, listed } from "../verbs/table.ts";
import { ENTRIES, LOADERS } from "./loaders.ts";
import { dailyOverview, helpOf, overview } from "./overview.ts";
import { parse } from "./parse.ts";

const SKIMMED = { quiet: FLAGS.quiet, help: { short: "h" } };

function text(field: string, value: string): Result {
  return { data: { [field]: value }, lines: () => [value] };
}

/** Answers a line that names no verb. */
function withoutVerb(word: string, context: Context): Result {
  if (word === "--help" || word === "-h") return text("help", overview());
  if (word === "--version" || word === "-V") return text("version", programVersion(context));
  throw word.startsWith("-")
    ? unknownName("flag", word, ["--help", "--version"])
    : unknownName("verb", word, listed().map(([name]) => name));
}

/** Runs one command line, and gives its exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const { name, verb, words } = findVerb(argv);
  // A line that cannot be parsed still says how it wants its error. A verb without --quiet must not pass for done.
  const { json, quiet, help } = readWords(SKIMMED, words).flags;
  let flags: Flags = { json, quiet: quiet && verb?.flags?.includes("quiet") };
  let context: Context | undefined;
  try {
    const entry = verb && await ENTRIES[name]?.();
    if (entry && (!help || await entry.passesHelpOn?.(words))) return await entry.main(words);
    context = contextOfProcess();
    if (argv.length === 0) return await show(text("help", dailyOverview()), flags, context);
    if (!verb) return await show(withoutVerb(name, context), flags, context);
    const load = LOADERS[name];
    if (help || !load) return await show(text("help", helpOf(name, verb)), { json }, context);
    const parsed = parse(name, verb, words);
    flags = parsed.flags;
    const { run } = await load();
    const call = { context, verb, flags, args: parsed.args, command: maskText(argv.map(shellQuote).join(" ")) };
    const result = await orElseLater((async () => await run(call))(), (failure) => ({ failures: [failure] }));
    return await show(fitResult(result, verb), flags, context);
  } catch (error) {
    if (error instanceof Interrupted) return error.exit;
    return await show({ failures: [asFailure(error)] }, flags, context);
  }
}
