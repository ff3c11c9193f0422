import { shellQuote } from "../core/paths.ts";

export const SYNC = "Run `kitbag sync`.";

export function edit(path: string, what: string): string {
  return `${what}: \`\${EDITOR:-vi} ${shellQuote(path)}\``;
}

/** Nothing is deleted, and no agent reads the new name. */
export function moveAside(path: string, lead = "Move it aside"): string {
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
