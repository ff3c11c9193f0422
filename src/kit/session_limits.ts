import { byteLength } from "../base/text.ts";

/** What a client takes from one hook. Past it, the model gets a preview or a cut text. */
export const CONTEXT_CHARACTERS = 10_000;

export const PROMPT_LINES = { warned: 120, refused: 240 } as const;

/** What an agent declares of its hook. */
type Listener = { countsCharacters?: boolean };

export function contextSize({ countsCharacters }: Listener, text: string): number {
  return countsCharacters ? text.length : byteLength(text);
}

export function lineCount(prompts: readonly string[]): number {
  return prompts.reduce((sum, prompt) => sum + prompt.split("\n").length, 0);
}

/** What the prompts come to, if that is too much. `listener` is the agent whose hook passes them, if one does. */
export function promptExcess(prompts: readonly string[], listener: Listener | undefined): string | undefined {
  const [lines, text] = [lineCount(prompts), prompts.join("\n\n")];
  if (lines > PROMPT_LINES.refused) return `${lines} lines, and the limit is ${PROMPT_LINES.refused}`;
  const size = listener === undefined ? text.length : contextSize(listener, text);
  if (size <= CONTEXT_CHARACTERS) return undefined;
  return `${size} ${size === text.length ? "characters" : "bytes"}, and a hook can pass ${CONTEXT_CHARACTERS}`;
}
