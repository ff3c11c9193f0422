/** What a client takes from one hook. Past it, the model gets a preview or a cut text. */
export const CONTEXT_CHARACTERS = 10_000;

export const PROMPT_LINES = { warned: 120, refused: 240 } as const;
