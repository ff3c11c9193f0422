import { Exit, KitbagError } from "../base/errors.ts";
import { nearest } from "../base/words.ts";
import { longFlags, readWords } from "../runtime/entry.ts";
import type { Call } from "../verbs/shared/call.ts";
import { flagsOf, type Verb } from "../verbs/table.ts";

/** Reads the words after a verb's name, and throws at the first mistake. */
export function parse(name: string, verb: Verb, words: readonly string[]): Pick<Call, "flags" | "args"> {
  const specs = flagsOf(verb);
  const { flags, operands, passedOn, mistakes } = readWords(specs, words);
  const usage = (message: string, hint = ""): KitbagError =>
    new KitbagError(Exit.usage, message, { remedy: `${hint}See \`kitbag ${name} --help\`.` });

  const unknown = mistakes.find(({ cause }) => cause === "unknown");
  if (unknown) {
    const match = unknown.flag.startsWith("--") && nearest(unknown.flag, longFlags(specs));
    throw usage(unknown.message, match ? `Did you mean ${match}? ` : "");
  }
  const [mistake] = mistakes;
  if (mistake) throw usage(mistake.cause === "two-values" ? `${mistake.flag} is given twice` : mistake.message);

  const args = [...operands, ...passedOn];
  const { name: taken, min = 0, max = Infinity } = verb.args ?? { name: "only flags", max: 0 };
  if (args.length < min) throw usage(`${name} needs ${taken}`);
  if (args.length > max) throw usage(`"${args[max]}" is a word too many: ${name} takes ${taken}`);
  return { flags: flags as Call["flags"], args };
}
