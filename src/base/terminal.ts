import { type Context, findOnPath } from "./context.ts";
import { reasonOf } from "./disk.ts";
import { Exit, KitbagError } from "./errors.ts";
import { shellQuote } from "./paths.ts";
import { writeAll } from "./text.ts";

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof CODES;
export type Paint = (style: Style | undefined, text: string) => string;

/** Shows control and direction characters as escapes, so that text from a file cannot drive the terminal. */
export function inert(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** All text for a person passes through a painter. Colour is for a terminal, unless `NO_COLOR` is set. */
export function painter(stream: { isTerminal(): boolean }, env: Readonly<Record<string, string | undefined>>): Paint {
  const colours = stream.isTerminal() && !env.NO_COLOR && env.TERM !== "dumb";
  return (style, text) => colours && style && text ? `\x1b[${CODES[style]}m${inert(text)}\x1b[0m` : inert(text);
}

export function writeLines(stream: { writeSync(bytes: Uint8Array): number }, lines: readonly string[]): void {
  const bytes = new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
  try {
    writeAll(stream, bytes);
  } catch (error) {
    // The reader has seen enough, as with `| head`; or there is nowhere left to say what went wrong.
    if (error instanceof Deno.errors.BrokenPipe || stream === Deno.stderr) return;
    const remedy = "Make room for the output, or send it elsewhere.";
    throw new KitbagError(Exit.badTarget, `the output cannot be written: ${reasonOf(error)}`, { remedy });
  }
}

/** Pads each column but the last to its widest cell. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, index) => widths[index] = Math.max(widths[index] ?? 0, cell.length));
  return rows.map((row) => row.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ").trimEnd());
}

/** Makes text fit this machine: the home folder is `~`, and a suggested command is one that runs here. */
export function localiser(context: Context | undefined): (text: string) => string {
  if (!context) return (text) => text;
  const { root, deno } = context.program;
  const home = new RegExp(`(?<![^\\s(\`])${RegExp.escape(context.home)}(?=/)`, "g");
  const entry = shellQuote(context.cwd === root ? "mod.ts" : `${root}/mod.ts`);
  const command = (): string =>
    findOnPath(context, "kitbag")
      ? "kitbag"
      : root.includes("/node_modules/")
      ? shellQuote(`${root}/bin/kitbag`)
      : `${findOnPath(context, "deno") ? "deno" : shellQuote(deno)} run -A ${entry}`;
  return (text) => text.replace(/`kitbag (?=[a-z-])/g, () => `\`${command()} `).replace(home, "~");
}
