export interface Table {
  head: string[];
  rows: string[][];
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Padded as `deno fmt` pads, so that neither undoes the other. */
export function markdownTable({ head, rows }: Table): string {
  const cells = [head, ...rows].map((row) => row.map((cell) => cell.replaceAll("|", "\\|")));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells.toSpliced(1, 0, widths.map((width) => "-".repeat(width)))
    .map((row) => `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`)
    .join("\n");
}
