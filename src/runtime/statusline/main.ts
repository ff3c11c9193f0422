// This runs after every reply. Each static import costs start-up time, so what only a person needs is loaded on use.
import { PROFILE_COLORS, STATUSLINE_SEGMENTS } from "../../kit/statusline_segments.ts";
import { longFlags, readInput, readWords, report, STATUSLINE_FLAGS } from "../entry.ts";
import { renderLine } from "./line.ts";
import { readStatus } from "./status.ts";

async function refuse(what: string, word: string, known: readonly string[], json?: boolean): Promise<number> {
  return report({ failures: [(await import("../../base/words.ts")).unknownName(what, word, known)] }, json);
}

export async function main(args: readonly string[]): Promise<number> {
  const { flags: { segments: typed, ascii = false, color: colorName, json }, operands, mistakes } = readWords(
    STATUSLINE_FLAGS,
    args,
  );
  const names = typed?.split(",").map((name) => name.trim()) ?? STATUSLINE_SEGMENTS;
  const segments = names.flatMap((name) => STATUSLINE_SEGMENTS.filter((known) => known === name));
  const bare = mistakes.find(({ cause }) => cause === "needs-value")?.flag;
  if (bare === "--color") return refuse("colour", "", Object.keys(PROFILE_COLORS), json);
  const badSegment = bare ? "" : names.find((name) => !segments.some((known) => known === name));
  if (badSegment !== undefined) return refuse("segment", badSegment, STATUSLINE_SEGMENTS, json);
  const badFlag = mistakes.find(({ cause }) => cause !== "two-values")?.flag ?? operands[0];
  if (badFlag !== undefined) {
    return refuse("flag", badFlag, longFlags(STATUSLINE_FLAGS), json);
  }
  const color = Object.entries(PROFILE_COLORS).find(([name]) => name === colorName)?.[1];
  if (colorName !== undefined && !color) return refuse("colour", colorName, Object.keys(PROFILE_COLORS), json);
  // Stdout is the client's pipe, so it cannot tell whether colour is wanted.
  const isColored = !json && !Deno.env.get("NO_COLOR") && Deno.env.get("TERM") !== "dumb";
  const status = await readStatus(await readInput(), (name) => Deno.env.get(name));
  const line = renderLine(status, { segments, ascii, columns: Number(Deno.env.get("COLUMNS")), isColored, color });
  if (json) return report({ data: { line, status } }, json);
  console.log(line);
  return 0;
}

if (import.meta.main) Deno.exit(await main(Deno.args));
