// Settings are claimed entry by entry. Where the kit and the user have each changed one larger thing, that is not enough.
import type { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { isObject, type Json, sameJson, valueAt } from "../../base/json.ts";
import { DEFINING_KEYS, editOf, lacking, parseData } from "../../formats/data.ts";
import { itemOf, type Part } from "../artifact.ts";
import type { Claim } from "./claims.ts";

type EntryClaim = Claim & { part: Part & { kind: "entry" } };

function isEntry(claim: Claim): claim is EntryClaim {
  return claim.part?.kind === "entry";
}

function holds(list: readonly Json[], item: Json | undefined): boolean {
  return list.some((each) => sameJson(each, item));
}

function onDisk(disk: Disk, { path, part }: EntryClaim, key: readonly string[]): Json | undefined {
  return valueAt(orElse(() => parseData(disk.text(path) ?? "", part.format)), key);
}

function claimsBelow(claims: readonly Claim[], path: string, key: readonly string[]): EntryClaim[] {
  return claims.filter(isEntry).filter((claim) =>
    claim.path === path && key.every((name, depth) => claim.part.key[depth] === name)
  );
}

/** A map in a list, such as a hook group, that both sides replaced is one thing with two edits, and not two new ones. */
function withItemPaired(disk: Disk, claims: readonly Claim[], dropped: EntryClaim, old: Json): readonly Claim[] {
  const { path, part, receipt } = dropped;
  const ofList = claimsBelow(claims, path, part.key);
  const itemsOf = (test: (claim: Claim) => unknown): Json[] =>
    ofList.filter(test).flatMap((claim) => itemOf(claim.part) ?? []);
  const arrived = itemsOf((claim) => !claim.receipt);
  if (arrived.length === 0) return claims;
  const [before, here] = [itemsOf((claim) => claim.receipt), [onDisk(disk, dropped, part.key) ?? []].flat()];
  const edited = editOf(old, lacking(here, before), lacking(before, here));
  if (edited === undefined || holds(here, old) || holds(arrived, edited)) return claims;
  // Once the kit has both edits, its item may be more like the edited one than like the old.
  const next = editOf(old, itemsOf((claim) => !claim.artifact), arrived) ?? editOf(edited, [edited], arrived);
  const arriving = ofList.find((claim) => next !== undefined && itemOf(claim.part) === next);
  if (!arriving || holds(here, next)) return claims;
  const paired = { ...arriving, receipt, editedAs: { ...part, item: { equals: edited } } };
  return claims.filter((claim) => claim !== dropped).map((claim) => claim === arriving ? paired : claim);
}

/** A record that the kit has dropped, and that gained a key here, stays whole as the user's own. That key alone is useless. */
function withRecordReleased(disk: Disk, claims: readonly Claim[], dropped: EntryClaim): readonly Claim[] {
  const key = dropped.part.key.slice(0, -1);
  const ofRecord = claimsBelow(claims, dropped.path, key);
  if (ofRecord.some(({ artifact, receipt }) => artifact || receipt?.replaced)) return claims;
  const record = onDisk(disk, dropped, key);
  const isClaimed = (name: string): boolean => ofRecord.some(({ part }) => part.key[key.length] === name);
  if (!isObject(record) || Object.keys(record).every(isClaimed)) return claims;
  return claims.filter((claim) => !ofRecord.some((each) => each === claim));
}

/** `isDropped` tells the claims that the kit has dropped, from those whose install is going. */
export function withWholesKept(
  disk: Disk,
  claims: readonly Claim[],
  isDropped: (claim: Claim) => boolean,
): readonly Claim[] {
  return claims.filter(isEntry).filter(isDropped).reduce((all, dropped) => {
    const { key } = dropped.part;
    const old = itemOf(dropped.part);
    if (isObject(old)) return withItemPaired(disk, all, dropped, old);
    const definesRecord = key.length > 1 && DEFINING_KEYS.includes(key.at(-1) ?? "") && all.includes(dropped);
    return definesRecord ? withRecordReleased(disk, all, dropped) : all;
  }, claims);
}
