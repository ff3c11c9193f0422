import { inert } from "../../base/terminal.ts";
import type { Call, Result } from "../shared/call.ts";
import { replyFor, splitLine } from "./bash.ts";
import { LiveNames } from "./names.ts";
import { suggest, type Suggestion } from "./suggest.ts";

/** The hidden verb behind the scripts. Bash sends its whole line and the part that it will replace; the others, words. */
export function run({ context, args: [shell, ...marked] }: Call): Result {
  const [command, ...sent] = marked.map((word) => word.replace(/^:/, ""));
  const { words: [, ...split], isQuoted } = splitLine(sent[0] ?? "");
  const words = shell === "bash" ? split : sent;
  const typed = words.at(-1) ?? "";
  const before = [...command === "claude-profile" ? ["launch"] : [], ...words.slice(0, -1)];
  const found = suggest(before, typed, new LiveNames(context));

  function lineOf({ word, brief }: Suggestion): string | undefined {
    // A name comes from a file's name or text, and one line must stay one name.
    if (/[\n\t]/.test(word) || inert(word) !== word) return undefined;
    if (shell === "bash") return replyFor(word, typed, sent[1] ?? "", isQuoted);
    if (shell === "zsh") return word.replace(/[:\\]/g, "\\$&") + (brief ? `:${brief}` : "");
    return brief ? `${word}\t${brief}` : word;
  }

  const lines = typeof found === "string" ? [found] : ["names", ...found.flatMap((each) => lineOf(each) ?? [])];
  return { data: { lines }, lines: () => lines };
}
