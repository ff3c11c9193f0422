// Keeps a long run's output to a screen or two. `--verbose` and `--json` have every line.
import type { Notice } from "../../base/errors.ts";
import { parentOf } from "../../base/paths.ts";
import type { Paint } from "../../base/terminal.ts";
import { counted, firstFew } from "../../base/words.ts";
import type { Change } from "../../core/artifact.ts";
import type { Power } from "../../sources/powers.ts";
import defer * as kinds from "../../sources/powers.ts";

const FULL_PLAN = 24;
const FULL_POWERS = 16;
/** As many like lines as this stay apart. */
const FEW = 3;
const MORE = "--verbose lists them";

/** Whole files and folders that are made or changed side by side become one line. Nothing that goes is hidden so. */
export function groupedChanges(changes: readonly Change[]): Change[] {
  if (changes.length <= FULL_PLAN) return [...changes];
  const isPlain = ({ action, kind, loss }: Change): boolean =>
    !loss && ["create", "update"].includes(action) && ["file", "folder", "link"].includes(kind);
  return [
    ...Map.groupBy(changes, (change) => isPlain(change) ? `${change.action} ${parentOf(change.path)}` : change)
      .values(),
  ].flatMap((like) => {
    const [first] = like;
    if (!first || like.length <= FEW) return like;
    const label = `${like.length} in all: ${
      firstFew(like.map(({ path }) => path.slice(parentOf(path).length + 1)), FEW)
    }`;
    return { action: first.action, kind: first.kind, path: `${parentOf(first.path)}/`, label };
  });
}

export function groupedNotices(notices: readonly Notice[]): Notice[] {
  if (notices.length <= FEW) return [...notices];
  const keyOf = (notice: Notice): unknown =>
    notice.level === "waiting" || notice.cause === "refused-item" ? notice : notice.cause ?? notice;
  return [...Map.groupBy(notices, keyOf).values()].flatMap((like) =>
    like.length <= FEW ? like : like.slice(0, 1).map((first) => ({
      ...first,
      message: `${first.message} (and ${like.length - 1} more like it; ${MORE})`,
    }))
  );
}

export function powerLines(
  powers: readonly Power[],
  verbose: boolean,
  paint: Paint,
  local: (text: string) => string,
): string[] {
  if (powers.length === 0) return [];
  const isLong = !verbose && powers.length > FULL_POWERS;
  const lines = kinds.POWER_KINDS.flatMap((kind) => {
    const like = powers.filter((power) => power.kind === kind);
    const shown = isLong && like.length > FEW ? like.slice(0, FEW - 1) : like;
    const head = `  ${paint("yellow", kind.padEnd(14))}  `;
    return [
      ...shown.map(({ path, line, detail }) =>
        `${head}${paint(undefined, detail)}  ${paint("dim", `${local(path)}:${line}`)}`
      ),
      ...shown.length < like.length ? [head + paint("dim", `and ${like.length - shown.length} more; ${MORE}`)] : [],
    ];
  });
  return [paint("bold", counted(powers.length, "new power")), ...lines];
}
