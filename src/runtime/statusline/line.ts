import type { Segment } from "../../kit/statusline_segments.ts";
import type { Status } from "./status.ts";

export interface Look {
  segments: readonly Segment[];
  ascii: boolean;
  /** The terminal's width. Anything but a positive number means no limit. */
  columns: number;
}

const UNICODE = { separator: " · ", arrow: "→", full: "▓", empty: "░", cut: "…" };
const ASCII = { separator: " | ", arrow: "->", full: "#", empty: "-", cut: "~" };
type Glyphs = typeof UNICODE;

const BAR_CELLS = 5;
/** The client keeps two columns free on each side. */
const MARGIN = 4;
const SHORT_NAME = 20;
const DROP_ORDER: readonly Segment[] = ["cost", "limits", "branch", "project", "profile", "context"];
/** A segment that follows its partner is joined to it by a space alone. */
const PARTNER: Partial<Record<Segment, Segment>> = { model: "mode", branch: "project" };

/** Errs on the wide side: whatever lies past the alphabets and the drawing glyphs counts as two cells. */
function widthOf(text: string): number {
  let width = 0;
  for (const character of text) {
    const narrow = character < "\u1100" || (character >= "\u1e00" && character < "\u2300") || "▓░".includes(character);
    width += narrow ? 1 : 2;
  }
  return width;
}

function shorten(text: string, room: number, { cut }: Glyphs): string {
  if (widthOf(text) <= room) return text;
  let [kept, width] = ["", cut.length];
  for (const character of text) {
    if ((width += widthOf(character)) > room) break;
    kept += character;
  }
  return kept + cut;
}

function percent(value: number): string {
  return `${Math.min(Math.round(value), 100)}%`;
}

function bar(used: number, { full, empty }: Glyphs): string {
  const cells = Math.min(Math.round(used / 100 * BAR_CELLS), BAR_CELLS);
  return `${full.repeat(cells)}${empty.repeat(BAR_CELLS - cells)} ${percent(used)}`;
}

function textsOf(status: Status, glyphs: Glyphs): Record<Segment, string> {
  const { profile, mode, model, escalatesTo, project, branch, contextPercent, costUsd } = status;
  const limit = (name: string, used: number | undefined): string =>
    used === undefined ? "" : `${name} ${percent(used)}`;
  return {
    profile,
    mode,
    model: model && `[${model}${escalatesTo && glyphs.arrow + escalatesTo}]`,
    project,
    branch: branch && `(${branch})`,
    context: contextPercent === undefined ? "" : bar(contextPercent, glyphs),
    cost: costUsd === undefined ? "" : `$${costUsd.toFixed(2)}`,
    limits: `${limit("5h", status.fiveHourPercent)} ${limit("7d", status.sevenDayPercent)}`.trim(),
  };
}

function join(status: Status, segments: readonly Segment[], glyphs: Glyphs): string {
  const texts = textsOf(status, glyphs);
  return segments.filter((segment) => texts[segment]).map((segment, index, shown) => {
    const gap = index === 0 ? "" : PARTNER[segment] === shown[index - 1] ? " " : glyphs.separator;
    return gap + texts[segment];
  }).join("");
}

/** One line, never empty. To fit, it shortens long names, then drops segments, and only then cuts. */
export function renderLine(status: Status, { segments, ascii, columns }: Look): string {
  const glyphs = ascii ? ASCII : UNICODE;
  const room = columns > 0 ? Math.max(columns - MARGIN, 1) : Infinity;
  let line = join(status, segments, glyphs) || "claude";
  const short = {
    ...status,
    project: shorten(status.project, SHORT_NAME, glyphs),
    branch: shorten(status.branch, SHORT_NAME, glyphs),
  };
  for (let count = 0; widthOf(line) > room && count <= DROP_ORDER.length; count++) {
    const dropped = DROP_ORDER.slice(0, count);
    line = join(short, segments.filter((segment) => !dropped.includes(segment)), glyphs) || line;
  }
  return shorten(line, room, glyphs);
}
