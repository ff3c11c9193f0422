// The record of what was imported while its original stayed. The kit's copy of such a thing is not installed here.
import type { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { outsideBlocks } from "../../formats/block.ts";
import type { ScopeIntent } from "../../state/state.ts";

/** Kinds that are keys of a shared file. The kit's is installed as soon as the user's is gone. */
const ENTRY_KINDS = ["server", "setting", "provider"] as const;

function isOfKind(what: string, kinds: readonly string[]): boolean {
  return kinds.some((kind) => what.startsWith(`${kind} `));
}

function replace(
  { leftInPlace }: ScopeIntent,
  slot: string,
  goes: (what: string) => boolean,
  added: readonly string[],
): void {
  const left = [...new Set([...leftInPlace[slot]?.filter((what) => !goes(what)) ?? [], ...added])].sort();
  if (left.length > 0) leftInPlace[slot] = left;
  else delete leftInPlace[slot];
}

/** Records all that stays of these kinds. */
export function setEntriesLeft(
  intent: ScopeIntent,
  slot: string,
  kinds: readonly (typeof ENTRY_KINDS)[number][],
  left: readonly string[],
): void {
  replace(intent, slot, (what) => isOfKind(what, kinds), left);
}

/** Records the originals that stay for one item of the kit. With none, it is installed. */
export function setOriginalsLeft(intent: ScopeIntent, slot: string, what: string, paths: readonly string[]): void {
  replace(intent, slot, (each) => each === what, paths.length > 0 ? [what] : []);
  const { [`${slot} ${what}`]: _before, ...leftAt } = intent.leftAt ?? {};
  if (paths.length > 0) leftAt[`${slot} ${what}`] = [...new Set(paths)];
  intent.leftAt = Object.keys(leftAt).length > 0 ? leftAt : undefined;
}

/** An instruction file may also have been emptied, or have come back with only our blocks in it. */
function isGone(disk: Disk, path: string): boolean {
  if (disk.typeOf(path) !== "file" || !/\/(?:CLAUDE|AGENTS)\.md$/.test(path)) return !disk.typeOf(path);
  // What cannot be read is still there.
  return orElse(() => outsideBlocks(disk.text(path) ?? "").trim()) === "";
}

/** The items that still give way to originals which are no longer there. */
export function goneOriginals(disk: Disk, intent: ScopeIntent): { slot: string; what: string; paths: string[] }[] {
  return Object.entries(intent.leftInPlace).flatMap(([slot, left]) =>
    left.filter((what) => !isOfKind(what, ENTRY_KINDS))
      .map((what) => ({ slot, what, paths: intent.leftAt?.[`${slot} ${what}`] ?? [] }))
  ).filter(({ paths }) => paths.every((path) => isGone(disk, path)));
}

/** Records the digest at which the kit and an original that stays last agreed. Without one, the record goes. */
export function setLeftAs(intent: ScopeIntent, owner: string, name: string, digest: string | undefined): void {
  const all = intent.leftAs ?? {};
  const own = all[owner] ??= {};
  if (digest === undefined) delete own[name];
  else own[name] = digest;
  if (Object.keys(own).length === 0) delete all[owner];
  intent.leftAs = Object.keys(all).length > 0 ? all : undefined;
}
