/**
 * Merges two versions of a `.rules` file, to which Codex appends a line for each approval. Nothing unless each changed
 * line is a whole rule or a comment.
 */
export function mergeRuleLines(path: string, base: string, ours: string, theirs: string): string | undefined {
  const [b = [], o = [], t = []] = [base, ours, theirs].map((text) => text.split("\n").filter(Boolean));
  const [added, removed] = [o.filter((line) => !b.includes(line)), b.filter((line) => !o.includes(line))];
  const changed = [...added, ...removed, ...t.filter((line) => !b.includes(line))];
  if (!path.endsWith(".rules") || !changed.every((line) => /^(?:#.*|\w+\(.*\))$/.test(line))) return undefined;
  const kept = theirs.trimEnd().split("\n").filter((line) => !removed.includes(line));
  return `${[...kept, ...added.filter((line) => !t.includes(line))].join("\n").trimStart()}\n`;
}
