// The commands that an agent runs when it loads a text.

/** In a skill, as Claude reads it. The group is the command of the one-line form. */
export const SKILL_SHELL = /```![^]*?(?:```|$)|(?<!\S)!`([^`]+)`/g;
/** In a command or other definition. opencode needs no space before the mark, and Gemini has braces, which may nest. */
export const DEFINITION_SHELL = /```![^]*?(?:```|$)|!`[^`]+`|!\{[^]*\}/g;
