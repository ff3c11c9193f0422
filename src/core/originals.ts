// Puts back what was taken off the disk: a link that made way, or an original that an import of version 1 moved.
import { orElse } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { dirname, resolve } from "../base/path.ts";
import { byText, isWithin, pathsDownTo } from "../base/paths.ts";
import { encode, lineEndingOf, tryDecode } from "../base/text.ts";
import { checkWritable } from "./apply/perform.ts";
import type { Report } from "./artifact.ts";
import { type Draft, sameNode } from "./draft.ts";
import type { Places } from "./plan/places.ts";
import type { Workspace } from "./plan/target.ts";
import { loadUnlessLost } from "./plan/whole.ts";
import { type Original, readReceipts, receiptsToEdit, writeReceipts } from "./receipts.ts";
import { addedSince } from "./unfold.ts";

const IN_THE_WAY = "is in the way of your imported original. Move it, and `kitbag sync` puts the original back.";
const NO_FOLDER = "has no folder to come back to. Bring that back, and `kitbag sync` puts your original there.";

export interface ReturnOptions {
  places: Places;
  /** Whether these owners are all uninstalled, as far as this run may act on that. */
  areGone(owners: readonly string[]): boolean;
  force: boolean;
  /** Whether a fault in putting one back fails the run. */
  mustWork: boolean;
}

/** An original could not be put back, because of what stands at these paths. */
type Obstacles = string[];

function putLinkBack(draft: Draft, path: string, target: string, copied: string | undefined): Obstacles {
  const leadsTo = resolve(dirname(path), target);
  const added = addedSince(draft, path, leadsTo, copied);
  if (added.length > 0) return added;
  draft.evict(path);
  draft.write(path, { type: "link", target }, { durable: true });
  return [];
}

/** Text that was written at its path since follows the original's. */
function putBack(space: Pick<Workspace, "draft" | "force" | "warn">, stored: string, original: Original): Obstacles {
  const { draft } = space;
  const isBehindLink = pathsDownTo(dirname(stored)).some((folder) => draft.read(folder)?.type === "link");
  const path = isBehindLink ? draft.disk.ownPath(stored) : stored;
  const top = original.nodes[""];
  if (top?.type === "link") {
    // The user has linked a folder above it again.
    const isBack = isBehindLink && draft.disk.real(resolve(dirname(stored), top.target)) === draft.disk.real(path);
    return isBack ? [] : putLinkBack(draft, path, top.target, original.copied);
  }
  const nodes = Object.entries(original.nodes).sort(([a], [b]) => byText(a, b)).flatMap(([relative, saved]) => {
    const node = loadUnlessLost(space, path + relative, saved);
    return node ? [{ place: path + relative, node }] : [];
  });
  const [present, saved] = [draft.read(path), nodes[0]?.node];
  if (present?.type === "file" && saved?.type === "file") {
    const [old, since] = [tryDecode(saved.bytes), tryDecode(present.bytes)];
    if (old === undefined || since === undefined) return [path];
    const gap = since === "" || old === "" || old.endsWith("\n") ? "" : lineEndingOf(old);
    if (isBehindLink && since !== old) return [path];
    draft.write(path, { ...saved, bytes: encode(since === old ? old : old + gap + since) }, { durable: true });
    return [];
  }
  const isTaken = ({ place, node }: typeof nodes[number]): boolean => {
    const there = draft.read(place);
    return there !== null && !sameNode(there, node);
  };
  if (nodes.some(isTaken)) return [path];
  for (const { place, node } of nodes) if (!draft.read(place)) draft.write(place, node, { durable: true });
  return [];
}

/** Puts back each original whose owners are gone, or whose place no link leads to any more. */
export function returnOriginals(draft: Draft, scope: string, options: ReturnOptions): Report {
  const { places, areGone, force, mustWork } = options;
  const report: Report = { changes: [], notices: [] };
  const warn = (path: string, message: string): void => void report.notices.push({ level: "warning", path, message });
  if (sameJson(readReceipts(draft)[scope]?.originals ?? {}, {})) return report;
  const recorded = receiptsToEdit(draft, scope);
  const receipts = Object.values(recorded.artifacts);

  function isDue(path: string, { owners }: Original): boolean {
    // A link that was unfolded has no owner, and waits for all that lies below it.
    if (owners.length === 0) {
      return areGone(owners) && !receipts.some((receipt) => isWithin(path, receipt.path)) &&
        !Object.keys(recorded.originals).some((other) => isWithin(path, dirname(other)));
    }
    const here = receipts.filter((receipt) => receipt.path === path);
    if (areGone(owners)) return !here.some(({ stuck }) => stuck);
    return here.length === 0 && isCutOff(path) && draft.read(dirname(path)) !== null;
  }

  function isCutOff(path: string): boolean {
    return !places.isReached(orElse(() => draft.disk.ownPath(path)) ?? path);
  }

  function giveBack(path: string, original: Original): boolean {
    if (!isDue(path, original) || places.awayLink(path)) return false;
    if (original.owners.length > 0 && isCutOff(path) && !draft.disk.typeOf(dirname(path))) {
      warn(path, NO_FOLDER);
      return false;
    }
    checkWritable(draft.disk, [{ path: draft.disk.ownPath(path), before: null, after: null }]);
    const obstacles = putBack({ draft, force, warn }, path, original);
    for (const obstacle of obstacles) warn(obstacle, IN_THE_WAY);
    if (obstacles.length === 0) report.changes.push({ action: "restore", kind: "file", path, label: "your original" });
    return obstacles.length === 0;
  }

  // The innermost first, since a link comes back only over what it leads to.
  for (const [path, generations] of Object.entries(recorded.originals).sort(([a], [b]) => byText(b, a))) {
    const left = generations.toReversed().filter((original) =>
      !orElse(() => giveBack(path, original), (error) => {
        if (mustWork) throw error;
        warn(path, `your original cannot come back yet: ${error.located}. Mend that, and run \`kitbag sync\`.`);
      })
    ).reverse();
    if (left.length > 0) recorded.originals[path] = left;
    else delete recorded.originals[path];
  }
  if (report.changes.length > 0) writeReceipts(draft, scope, recorded);
  return report;
}
