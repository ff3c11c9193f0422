import { DAY_MS } from "../../base/duration.ts";
import { PROFILE_COLORS, type Segment } from "../../kit/statusline_segments.ts";
import type { Status } from "./status.ts";

export interface Look {
  segments: readonly Segment[];
  ascii: boolean;
  /** The terminal's width. Anything but a positive number means no limit. */
  columns: number;
  isColored: boolean;
  /** The profile's, where it has chosen one. */
  color?: number;
}

const UNICODE = { separator: " · ", arrow: "→", full: "▓", empty: "░", cut: "…" };
const ASCII = { separator: " | ", arrow: "->", full: "#", empty: "-", cut: "~" };
type Glyphs = typeof UNICODE;

const [RED, GREEN, YELLOW] = ["31", "32", "33"];
/** In percent. */
const [FILLING, NEARLY_SPENT] = [60, 80];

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

/** Text, and the parameters of the escape sequence that colours it. */
type Span = readonly [text: string, color?: string];

function fullness(used: number): string {
  return used >= NEARLY_SPENT ? RED : used >= FILLING ? YELLOW : GREEN;
}

function profileColor(name: string, chosen: number | undefined): string {
  const colors = Object.values(PROFILE_COLORS);
  const sum = [...name].reduce((total, letter) => (total * 31 + letter.charCodeAt(0)) % 1009, 0);
  return `1;38;5;${chosen ?? colors[sum % colors.length]}`;
}

/** A time of day, since the line is not drawn again while the session waits. */
function resetTime(seconds: number | undefined): string {
  const time = new Date((seconds ?? NaN) * 1000);
  const ahead = time.getTime() - Date.now();
  if (!(ahead > 0)) return "";
  return ` until ${ahead < DAY_MS ? "" : time.toDateString().slice(0, 4)}${time.toTimeString().slice(0, 5)}`;
}

function limitSpans(status: Status): Span[] {
  const limits = [
    ["5h", status.fiveHourPercent, status.fiveHourResetsAt],
    ["7d", status.sevenDayPercent, status.sevenDayResetsAt],
  ] as const;
  return limits.flatMap(([name, used, resetsAt]): Span[] =>
    used === undefined
      ? []
      : [[" "], [`${name} ${percent(used)}${used >= NEARLY_SPENT ? resetTime(resetsAt) : ""}`, fullness(used)]]
  ).slice(1);
}

function spansOf(status: Status, glyphs: Glyphs, color: number | undefined): Record<Segment, Span[]> {
  const { profile, mode, model, escalatesTo, project, branch, contextPercent, costUsd } = status;
  return {
    profile: [[profile, profileColor(profile, color)]],
    mode: [[mode]],
    model: [[model && `[${model}${escalatesTo && glyphs.arrow + escalatesTo}]`]],
    project: [[project]],
    branch: [[branch && `(${branch})`]],
    context: contextPercent === undefined ? [] : [[bar(contextPercent, glyphs), fullness(contextPercent)]],
    cost: costUsd === undefined ? [] : [[`$${costUsd.toFixed(2)}`]],
    limits: limitSpans(status),
  };
}

function textOf(spans: readonly Span[]): string {
  return spans.map(([text]) => text).join("");
}

function join(
  status: Status,
  segments: readonly Segment[],
  glyphs: Glyphs,
  color: number | undefined,
): Span[] | undefined {
  const spans = spansOf(status, glyphs, color);
  const line = segments.filter((segment) => textOf(spans[segment])).flatMap((segment, index, shown): Span[] => [
    [index === 0 ? "" : PARTNER[segment] === shown[index - 1] ? " " : glyphs.separator],
    ...spans[segment],
  ]);
  return line.length > 0 ? line : undefined;
}

/** One line, never empty. To fit, it shortens long names, then drops segments, and only then cuts. */
export function renderLine(status: Status, { segments, ascii, columns, isColored, color }: Look): string {
  const glyphs = ascii ? ASCII : UNICODE;
  const room = columns > 0 ? Math.max(columns - MARGIN, 1) : Infinity;
  let line = join(status, segments, glyphs, color) ?? [["claude"]];
  const short = {
    ...status,
    project: shorten(status.project, SHORT_NAME, glyphs),
    branch: shorten(status.branch, SHORT_NAME, glyphs),
  };
  for (let count = 0; widthOf(textOf(line)) > room && count <= DROP_ORDER.length; count++) {
    const dropped = DROP_ORDER.slice(0, count);
    line = join(short, segments.filter((segment) => !dropped.includes(segment)), glyphs, color) ?? line;
  }
  if (!isColored || widthOf(textOf(line)) > room) return shorten(textOf(line), room, glyphs);
  return line.map(([text, code]) => code ? `\x1b[${code}m${text}\x1b[0m` : text).join("");
}
