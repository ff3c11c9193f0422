import { unknownName } from "../../base/words.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

export type Shell = typeof SHELLS[number];

export function shellNamed(typed = ""): Shell {
  const shell = SHELLS.find((each) => each === typed);
  if (!shell) throw unknownName("shell", typed, SHELLS);
  return shell;
}

/** Inside fish's single quotes, a backslash is still an escape. */
export function fishQuote(word: string): string {
  return `'${word.replace(/['\\]/g, "\\$&")}'`;
}
