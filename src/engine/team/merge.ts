// Two branches that edit different rules conflict in the output that joins them. That is worked out anew, so either side
// will do to start from.
import { type Notice, orElse } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { indexedPaths } from "../../base/git_index.ts";
import { isObject, sameJson } from "../../base/json.ts";
import { basename, dirname, relative } from "../../base/path.ts";
import { byText, FOLDER_MARKER, isWithin, PROJECT_KIT, projectKit, staysBelow } from "../../base/paths.ts";
import type { Change } from "../../core/artifact.ts";
import { parseStored } from "../../core/stored/mod.ts";
import { blockNamesIn, type BlockPlace, outsideBlocks, readBlock, writeBlock } from "../../formats/block.ts";
import { isSealIntact, sealed, unsealed } from "../../formats/markers.ts";
import { gitCommand } from "../../sources/away.ts";
import { requireUsable } from "../../sources/tree.ts";
import { lockPath, lockText, parseLock, readLock } from "../../state/project_lock.ts";
import type { MachineDraft } from "../machine.ts";
import { ATTRIBUTES, ATTRIBUTES_BLOCK } from "./generated.ts";

const CONFLICT = /^<{7}(?: .*)?\r?\n([^]*?)(?:^\|{7}(?: .*)?\r?\n[^]*?)?^={7}\r?\n([^]*?)^>{7}(?: .*)?(?:\r?\n|$)/gm;

const UNSETTLED = "has a git conflict in people's own text. Settle it by hand, and keep kitbag's block once";

export function hasConflict(text: string): boolean {
  return text.search(CONFLICT) >= 0;
}

/** Only where the sides differ in no source. */
function mergedLock(ours: string, theirs: string, path: string): string | undefined {
  const [a, b] = [parseLock(ours, path), parseLock(theirs, path)];
  const agree = (one: object = {}, other: object = {}): boolean => sameJson({ ...one, ...other }, { ...other, ...one });
  if (!agree(a.sources, b.sources) || !agree(a.kit?.sources, b.kit?.sources)) return undefined;
  const outputs = [...new Set([...a.kit?.outputs ?? [], ...b.kit?.outputs ?? []])].sort(byText);
  const kit = (a.kit ?? b.kit) && { sources: { ...a.kit?.sources, ...b.kit?.sources }, outputs };
  return lockText({ ...a, sources: { ...a.sources, ...b.sources }, kit });
}

/** Our side, marked as kitbag's own again. Nothing if a person's text conflicts too. */
function mergedText(ours: string, theirs: string, path: string): string | undefined {
  if (isSealIntact(ours) !== undefined) return sealed(unsealed(ours));
  const places: BlockPlace[] = basename(path) === ATTRIBUTES
    ? [ATTRIBUTES_BLOCK]
    : blockNamesIn(ours).map((name) => ({ name }));
  const outside = (text: string): string => outsideBlocks(text, places[0]?.comment).trim();
  if (places.length === 0 || outside(ours) !== outside(theirs)) return undefined;
  return places.reduce((text, place) => writeBlock(text, place, readBlock(text, place)?.content ?? ""), ours);
}

/**
 * Takes the conflict markers out of kitbag's own output, keeping a backup, so that the plan can write it. Its notices
 * name all that the plan then changes, since the merge must hold that too.
 */
export function settleConflicts(machine: MachineDraft, root: string): (changes: readonly Change[]) => Notice[] {
  const { disk, draft } = machine;
  const tree = workTreeOf(disk, root);
  const unmerged = [...new Set(tree ? indexedPaths(disk, tree.gitFolder).unmerged : [])];
  // The kit comes first, and the lock's own error would not say so.
  if (unmerged.includes(relative(root, lockPath(root)))) requireUsable(disk, projectKit(root), "kit");
  if (unmerged.length === 0 || unmerged.some((name) => isWithin(PROJECT_KIT, name))) return () => [];
  const sidesOf = (path: string): string[] => {
    const text = orElse(() => disk.typeOf(path) === "file" && disk.text(path)) || "";
    return !hasConflict(text) ? [] : [text.replace(CONFLICT, "$1"), text.replace(CONFLICT, "$2")];
  };
  const settled = unmerged.filter((name) => {
    const path = `${root}/${name}`;
    const [ours, theirs] = sidesOf(path);
    if (ours === undefined || theirs === undefined) return false;
    if (basename(path) === FOLDER_MARKER) {
      const listed = [ours, theirs].map((side) => orElse(() => parseStored("marker", side, path).files)).flatMap((
        files,
      ) => isObject(files) ? Object.keys(files) : []);
      for (const file of listed.filter(staysBelow)) draft.evict(disk.ownPath(`${dirname(path)}/${file}`));
      machine.write(path, "");
      return true;
    }
    const text = orElse(() =>
      path === lockPath(root) ? mergedLock(ours, theirs, path) : mergedText(ours, theirs, path)
    );
    if (text === undefined) return false;
    draft.keep(disk.real(path));
    machine.write(path, text, { label: "merged" });
    return true;
  });
  machine.settle();
  const whole = orElse(() => readLock(machine.disk, root))?.kit?.outputs ?? [];
  const remade = unmerged.filter((name) => whole.includes(name) && sidesOf(`${root}/${name}`).length > 0);
  for (const name of remade) draft.evict(disk.ownPath(`${root}/${name}`));
  machine.settle();
  const paths = [...settled.map((name) => basename(name) === FOLDER_MARKER ? dirname(name) : name), ...remade];
  const open = unmerged.filter((name) =>
    !settled.includes(name) && blockNamesIn(sidesOf(`${root}/${name}`).join("\n")).length > 0
  ).map((name): Notice => ({ level: "warning", path: `${root}/${name}`, message: UNSETTLED }));
  if (paths.length === 0) return () => open;
  return (changes) => {
    const changed = changes.flatMap(({ path }) => isWithin(root, path) ? relative(root, path) : []);
    const command = gitCommand(root, "add", ...new Set([...paths, ...changed]));
    const message = `the conflicts in kitbag's output are settled. Run ${command}, and finish the merge.`;
    return [...open, { level: "info", message }];
  };
}
