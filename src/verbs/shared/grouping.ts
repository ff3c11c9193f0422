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
/** The label of a file that is gone only from where it was. */
export const MOVED = "moved into the kit";
const MORE = "--verbose lists them";

/** The folder of content that a path lies in at any depth, else its own. */
function folderOf(path: string): string {
  return /^.*\/\.[^/]+\/(?:kit\/)?(?:rules|instructions|skills|agents|commands)(?=\/)/.exec(path)?.[0] ??
    parentOf(path);
}

/** What is made or changed side by side becomes one line, as do the new entries of a file. Nothing that goes is hidden so. */
export function groupedChanges(changes: readonly Change[]): Change[] {
  if (changes.length <= FULL_PLAN) return [...changes];
  const placeOf = ({ action, kind, loss, label, path }: Change): string | undefined => {
    if (loss || kind === "record" || kind === "block") return undefined;
    if (kind === "entry") return action === "create" ? path : undefined;
    return action === "create" || action === "update" || label === MOVED ? `${folderOf(path)}/` : undefined;
  };
  return [...Map.groupBy(changes, (change) => placeOf(change)?.concat(" ", change.action) ?? change).values()].flatMap(
    (like) => {
      const [first] = like;
      const path = first && placeOf(first);
      if (!first || !path || like.length <= FEW) {
        return like.map((each) =>
          each.action === "create" && each.kind === "block" ? { ...each, diff: undefined } : each
        );
      }
      const names = like.map((each) => each.kind === "entry" ? each.label ?? "" : each.path.slice(path.length));
      return {
        action: first.action,
        kind: first.kind,
        path,
        label: `${like.length} in all: ${firstFew([...new Set(names)], FEW)}`,
      };
    },
  );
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
