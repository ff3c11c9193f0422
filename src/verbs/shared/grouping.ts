// Keeps a long run's output to a screen or two. `--verbose` and `--json` have every line.
import type { Notice } from "../../base/errors.ts";
import { dirname } from "../../base/path.ts";
import type { Paint } from "../../base/terminal.ts";
import { counted, firstFew } from "../../base/words.ts";
import { type Change, MOVED, REGENERATED } from "../../core/artifact.ts";
import type { Update } from "../../engine/request.ts";
import { POWER_KINDS } from "../../sources/power_kinds.ts";
import type { Power } from "../../sources/powers.ts";

export type FileChange = Change & { diffs: NonNullable<Change["diff"]>[] };

const FULL_PLAN = 24;
const FULL_POWERS = 16;
/** As many like lines as this stay apart. */
const FEW = 3;
const MORE = "--verbose lists them";

/** The folder of content that a path lies in at any depth, else its own. */
function folderOf(path: string): string {
  return /^.*\/\.[^/]+\/(?:kit\/)?(?:rules|instructions|skills|agents|commands)(?=\/)/.exec(path)?.[0] ??
    dirname(path);
}

/** What is made or changed side by side becomes one line, as do the new entries of a file. Nothing that goes is hidden so. */
export function groupedChanges(changes: readonly Change[]): Change[] {
  if (changes.length <= FULL_PLAN) return [...changes];
  const placeOf = ({ action, kind, loss, label, path }: Change): string | undefined => {
    if (loss || kind === "record" || kind === "block") return undefined;
    if (kind === "entry") return action === "create" ? path : undefined;
    return action === "create" || action === "update" || label === MOVED || label === REGENERATED
      ? `${folderOf(path)}/`
      : undefined;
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
        inFile: first.inFile,
        path,
        label: `${like.length} in all: ${firstFew([...new Set(names)], FEW)}`,
      };
    },
  );
}

/** One change for each file, however many blocks and entries of it change. A loss keeps its own line. */
export function byFile(changes: readonly Change[]): FileChange[] {
  const isPart = ({ kind, loss }: Change): boolean => (kind === "block" || kind === "entry") && !loss;
  const makes = (change: Change): boolean => change.action === "create" && !isPart(change);
  const made = new Set(changes.filter(makes).map(({ path }) => path));
  // A run may edit what it has only just made.
  const isNew = (path: string): boolean => made.has(path) || path !== "/" && isNew(dirname(path));
  const keyOf = (change: Change): unknown => isPart(change) || makes(change) ? change.path : change;
  return [...Map.groupBy(changes, keyOf).values()].flatMap((parts) => {
    const [first] = parts;
    if (!first) return [];
    const isMixed = parts.some(({ action }) => action !== first.action);
    const staysThere = first.action === "create" ? first.inFile : parts.every(({ inFile }) => inFile);
    const action = isMixed || staysThere ? "update" : first.action;
    const labels = parts.flatMap(({ action, label }) =>
      label ? (isMixed || staysThere) && action === "remove" ? `without ${label}` : label : []
    );
    return {
      ...first,
      action: action === "update" && isNew(first.path) ? "create" : action,
      label: [...new Set(labels)].join(", ") || undefined,
      diffs: parts.flatMap(({ diff }) => diff ?? []),
    };
  });
}

export function groupedNotices(notices: readonly Notice[]): Notice[] {
  if (notices.length <= FEW) return [...notices];
  const keyOf = (notice: Notice): unknown =>
    notice.level === "waiting" || notice.cause === "refused-item"
      ? notice
      // Files that are skipped for different reasons are not alike.
      : notice.cause === "skipped"
      ? notice.message
      : notice.cause ?? notice;
  return [...Map.groupBy(notices, keyOf).values()].flatMap((like) =>
    like.length <= FEW ? like : like.slice(0, 1).map((first) => ({
      ...first,
      message: `${first.message} (and ${like.length - 1} more like it; ${MORE})`,
    }))
  );
}

/** Returns a line for each item that an update changes. Those with new powers come first. */
export function updateLines(updates: readonly Update[], paint: Paint): string[] {
  return updates.flatMap(({ source, items = [] }) => [
    ...items.length > 0 ? [paint("bold", `Update of ${source}`)] : [],
    ...items.toSorted((a, b) => b.powers - a.powers).map(({ action, label, powers }) =>
      paint(undefined, `  ${action.padEnd(7)}  ${label}`) +
      paint("yellow", powers > 0 ? `  ${counted(powers, "new power")}` : "")
    ),
  ]);
}

export function powerLines(
  powers: readonly Power[],
  verbose: boolean,
  paint: Paint,
  local: (text: string) => string,
): string[] {
  if (powers.length === 0) return [];
  const isLong = !verbose && powers.length > FULL_POWERS;
  const lines = POWER_KINDS.flatMap((kind) => {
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
