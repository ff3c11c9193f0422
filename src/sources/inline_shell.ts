// The commands that an agent runs when it loads a text.

/** In a skill, as Claude reads it. The group is the command of the one-line form. */
export const SKILL_SHELL = /```![^]*?(?:```|$)|(?<!\S)!`([^`]+)`/g;
/** In a command, opencode needs no space before the mark. */
export const COMMAND_SHELL = /```![^]*?(?:```|$)|!`[^`]+`/g;
