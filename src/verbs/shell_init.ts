import { programWords } from "../base/context.ts";
import { shellQuote } from "../base/paths.ts";
import { CLIENT_IDS } from "../kit/names.ts";
import { fishQuote, shellNamed } from "./completions/mod.ts";
import type { Call, Result } from "./shared/call.ts";

const START_LINES = {
  bash: 'For ~/.bashrc: eval "$(kitbag shell-init bash)"',
  zsh: 'For ~/.zshrc: eval "$(kitbag shell-init zsh)"',
  fish: "For ~/.config/fish/config.fish: kitbag shell-init fish | source",
};

/** Each function calls the program that printed it, so it needs no `kitbag` on PATH. */
export function run({ context, args: [typed] }: Call): Result {
  const shell = shellNamed(typed);
  const functions = CLIENT_IDS.map((id) => {
    const words = [...programWords(context), "launch", "--client", id, "--plain", "--"];
    // With the keyword, an alias of the same name is not expanded in the definition.
    return shell === "fish"
      ? `function ${id}\n    ${words.map(fishQuote).join(" ")} $argv\nend`
      : `function ${id} {\n  ${words.map(shellQuote).join(" ")} "$@"\n}`;
  });
  const script = [`# ${START_LINES[shell]}`, ...functions].join("\n");
  return { data: { shell, script }, lines: () => [script] };
}
