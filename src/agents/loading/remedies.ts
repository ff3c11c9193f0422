import { shellQuote } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";

export const SYNC = "Run `kitbag sync`.";

export function editCommand(path: string): string {
  return `\${EDITOR:-vi} ${shellQuote(path)}`;
}

export function edit(path: string, what: string): string {
  return `${what}: \`${editCommand(path)}\``;
}

/** Nothing is deleted, and no agent reads the new name. */
export function moveAside(path: string, lead: string): string {
  return `${lead}: \`mv ${shellQuote(path)} ${shellQuote(`${path}.off`)}\``;
}

export function copyOverLink(path: string, real: string): string {
  return `Make it a regular file: \`rm ${shellQuote(path)} && cp ${shellQuote(real)} ${shellQuote(path)}\``;
}

export function seeBudget(agent: string): string {
  return `\`kitbag budget -a ${agent}\` shows what to leave out.`;
}

export function rename(path: string, to: string): string {
  return `Rename it: \`mv ${shellQuote(path)} ${shellQuote(to)}\``;
}

export function removeLink(path: string): string {
  return `Bring back its target, or remove it: \`rm ${shellQuote(path)}\``;
}

const NAMES_SHOWN = 3;

export function some(names: readonly string[]): string {
  return firstFew([...new Set(names)], NAMES_SHOWN);
}
