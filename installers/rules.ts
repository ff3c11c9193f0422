import { basename } from "node:path";
import type { Artifact } from "../core/artifact.ts";
import { passagesOf } from "./passages.ts";
import { choosePlaces } from "./placement.ts";
import { artifactsAt, type Passage } from "./rule_files.ts";
import { RulePlaces } from "./rule_places.ts";
import type { Facts, Seat } from "./seat.ts";

type Readers = ReadonlyMap<Seat, RulePlaces>;

/** The real paths for each passage. Passages that the same agents want go to the same places. */
function placeAll(passages: readonly Passage[], readers: Readers): Map<Passage, string[]> {
  const groups = [...Map.groupBy(passages, ({ seats }) => seats.map(({ owner }) => owner).join("\n")).values()];
  const chosen: string[][] = groups.map(() => []);
  // A file made for one group can hide what an earlier group chose, so each chooses again in sight of the others.
  for (let round = 0; round < Math.min(groups.length, 2); round++) {
    for (const [index, [first]] of groups.entries()) {
      const others = chosen.toSpliced(index, 1).flat();
      chosen[index] = choosePlaces(
        [...readers].map(([seat, places]) => ({
          wants: first?.seats.includes(seat) ?? false,
          candidates: places.writable().map(({ real }) => real),
          reads: (written) => places.reads(written, others),
        })),
        (written) => [...readers.values()].flatMap((places) => places.lostTo([...written, ...others])).length,
      );
    }
  }
  return new Map(groups.flatMap((group, index) => group.map((passage) => [passage, chosen[index] ?? []])));
}

function warnOfUnread(placed: ReadonlyMap<Passage, string[]>, readers: Readers, facts: Facts): void {
  const written = [...new Set([...placed.values()].flat())];
  for (const [seat, places] of readers) {
    const distinct = new Set([...placed].filter(([{ seats }]) => seats.includes(seat)).map(([, reals]) => reals));
    if ([...distinct].every((reals) => places.reads(reals, written).length > 0)) continue;
    const [spot] = places.writable();
    const hider = spot && places.hiderOf(spot, written);
    const message = hider
      ? `hides ${
        basename(spot.path)
      } from ${seat.agent.name}, and our rules with it. Merge it into that file and delete it.`
      : `${seat.agent.name} has no file for user-level rules, so they are skipped. With -p they go in a project.`;
    facts.notices.push({ level: "warning", path: hider, message });
  }
}

export function ruleArtifacts(seats: readonly Seat[], facts: Facts): Artifact[] {
  const readers: Readers = new Map(seats.map((seat) => [seat, new RulePlaces(seat, facts)]));
  const placed = placeAll(passagesOf(readers, facts), readers);
  warnOfUnread(placed, readers, facts);
  const spots = [...readers.values()].flatMap((places) => places.writable());
  return [...new Set([...placed.values()].flat())].flatMap((real) => {
    const passages = [...placed].filter(([, reals]) => reals.includes(real)).map(([passage]) => passage);
    const [limit] = [...readers].flatMap(([{ agent }, places]) =>
      places.spots.flatMap(({ real: at, place }) =>
        at === real && place.limit ? { bytes: place.limit, reader: agent.name } : []
      )
    ).sort((a, b) => a.bytes - b.bytes);
    const spot = spots.find((each) => each.real === real);
    return spot ? artifactsAt(spot, passages, limit) : [];
  });
}
