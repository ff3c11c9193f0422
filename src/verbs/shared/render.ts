import type { Context } from "../../base/context.ts";
import { Exit } from "../../base/errors.ts";
import { foldWaiting, type Output, print } from "../../base/output.ts";
import { localiser, type Paint, painter, type Style } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import type { Action, Change } from "../../core/artifact.ts";
import type { Result } from "./call.ts";
import type { Flags } from "./flags.ts";
import { byFile, groupedChanges, groupedNotices, powerLines, updateLines } from "./grouping.ts";

const LOOKS: Record<Action, { sign: string; style: Style; done: string }> = {
  replace: { sign: "!", style: "red", done: "replaced" },
  remove: { sign: "-", style: "red", done: "removed" },
  restore: { sign: "<", style: "yellow", done: "restored" },
  update: { sign: "~", style: "yellow", done: "updated" },
  create: { sign: "+", style: "green", done: "created" },
};
const ACTIONS = Object.keys(LOOKS) as Action[];
const DIFF_LINES = 12;
export const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: string[];
}

async function hunksOf(before: string, after: string): Promise<Hunk[]> {
  const context = { context: 2, maxEditLength: 5000 };
  const patch = before && after
    ? (await import("diff")).structuredPatch("", "", before, after, "", "", context)
    : undefined;
  if (patch) return patch.hunks;
  // Text that is all new or all gone needs no comparing, and one that is too different is shown the same way.
  const [old = [], fresh = []] = [before, after].map((text) => text === "" ? [] : text.replace(/\n$/, "").split("\n"));
  const lines = [...old.map((line) => `-${line}`), ...fresh.map((line) => `+${line}`)];
  return lines.length === 0 ? [] : [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines }];
}

export async function diffLines(
  { before, after }: NonNullable<Change["diff"]>,
  paint: Paint,
  verbose: boolean,
): Promise<string[]> {
  const lines = (await hunksOf(before, after)).flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldLines ? oldStart : 0},${oldLines} +${newLines ? newStart : 0},${newLines} @@`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
  const shown = verbose || lines.length <= DIFF_LINES + 1 ? lines : lines.slice(0, DIFF_LINES);
  const rest = lines.length - shown.length;
  return [
    ...shown.map((line) => `    ${paint(DIFF_STYLES[line.charAt(0)], line)}`),
    ...rest > 0 ? [paint("dim", `    … ${rest} more lines (--verbose shows them)`)] : [],
  ];
}

/** Losses come first, and kitbag's own records last. */
async function planLines(
  changes: readonly Change[],
  flags: Flags,
  paint: Paint,
  local: (text: string) => string,
): Promise<string[]> {
  const rank = ({ loss, action, kind }: Change): number => kind === "record" ? 9 : loss ? -1 : ACTIONS.indexOf(action);
  const lines: string[] = [];
  for (const { action, path, label, loss, files, diffs } of byFile(changes).toSorted((a, b) => rank(a) - rank(b))) {
    const { sign, style } = LOOKS[action];
    const details = [label, files?.length && counted(files.length, "file"), loss && "yours goes to a backup"].filter(
      Boolean,
    )
      .join(", ");
    const tail = paint("dim", details && `  ${local(details)}`);
    lines.push(`${paint(style, `${sign} ${action.padEnd(7)}`)} ${paint(undefined, local(path))}${tail}`);
    // A preview shows the whole diff; after the fact, its start is enough.
    for (const diff of diffs) {
      lines.push(...await diffLines(diff, paint, Boolean(flags.verbose || flags.dryRun || flags.check)));
    }
    if (!flags.verbose) continue;
    for (const file of files ?? []) {
      lines.push(paint("dim", `    ${LOOKS[file.action].sign} ${file.path.slice(path.length + 1)}`));
    }
  }
  return lines;
}

function totals(
  { changes = [], failures = [], transaction, isPreview, previewEnding, isFinal }: Result,
  flags: Flags,
): string[] {
  if (changes.length === 0) return failures.length > 0 || isPreview ? [] : ["Nothing to do."];
  const preview = flags.dryRun || flags.check;
  const files = byFile(changes);
  const counts = ACTIONS.flatMap((action) => {
    const count = files.filter((change) => change.action === action).length;
    return count === 0 ? [] : preview ? `${count} to ${action}` : `${count} ${LOOKS[action].done}`;
  }).join(", ");
  if (preview || transaction === undefined) return [`${counts}. ${previewEnding ?? "Nothing was written."}`];
  return [isFinal ? `${counts}.` : `${counts}. \`kitbag undo ${transaction}\` takes it back.`];
}

/** Prints a verb's result, and gives the exit code. */
export async function show(result: Result, given: Flags, context: Context | undefined): Promise<number> {
  const flags = { ...given, dryRun: given.dryRun || result.isPreview };
  const notices = foldWaiting(result.notices ?? []).filter(({ level }) => !flags.quiet || level !== "info");
  const { powers = [], updates = [], changes = [] } = result;
  const data = { ...result.data, ...powers.length > 0 && { powers }, ...updates.length > 0 && { updates } };
  const isWhole = Boolean(flags.verbose || flags.json);
  const output: Output = { ...result, data, notices: isWhole ? notices : groupedNotices(notices), lines: [] };
  if (!flags.json && !flags.quiet) {
    const [paint, local] = [painter(Deno.stdout, context?.env ?? {}), localiser(context)];
    const texts = updates.flatMap(({ diffs = [] }) => diffs).map(async (
      diff,
    ) => [paint("bold", local(diff.path)), ...await diffLines(diff, paint, true)]);
    output.lines = [
      ...updateLines(result.isShown ? [] : updates, paint),
      ...powerLines(result.isShown ? [] : powers, isWhole, paint, local),
      ...(await Promise.all(texts)).flat(),
      ...await planLines(result.isShown ? [] : isWhole ? changes : groupedChanges(changes), flags, paint, local),
      ...result.lines?.((style, text) => paint(style, result.verbatim ? text : local(text))) ?? [],
    ];
    output.totals = result.changes &&
      [...totals(result, flags), ...result.next ? [result.next] : []].map((line) => paint("bold", local(line)));
  }
  const exit = print(output, { json: flags.json, context });
  return flags.quiet ? Exit.done : exit;
}
