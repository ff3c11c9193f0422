import { basename } from "node:path";
import { RulePlaces } from "../../../src/agents/loading/rules.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import type { Facts, Seat } from "../../installer.ts";
import { choosePlaces } from "../placement.ts";
import { artifactsAt, type Limit, type Passage } from "./files.ts";
import { copiesOfHidden, warnOfBystanders } from "./hidden.ts";
import { passagesOf } from "./texts.ts";

/** Where every passage of one scope goes, chosen across all of its agents at once. */
export class RuleLayout {
  readonly readers: ReadonlyMap<Seat, RulePlaces>;
  /** The real paths for each passage, in the order of the text. */
  readonly placed: ReadonlyMap<Passage, string[]>;
  readonly written: string[];

  constructor(seats: readonly Seat[], readonly facts: Facts) {
    this.readers = new Map(seats.map((seat) => [seat, new RulePlaces(seat, facts)]));
    this.placed = this.#placeAll(passagesOf(this.readers, facts));
    this.written = [...new Set([...this.placed.values()].flat())];
  }

  /** Passages that the same agents want go to the same places. */
  #placeAll(passages: readonly Passage[]): Map<Passage, string[]> {
    const keyOf = ({ seats }: Passage): string => seats.map(({ owner }) => owner).join("\n");
    const groups = new Map(passages.map((passage) => [keyOf(passage), passage.seats]));
    const chosen = new Map<string, string[]>();
    // A file made for one group can hide what an earlier group chose, so each chooses again in sight of the others.
    for (let round = 0; round < Math.min(groups.size, 2); round++) {
      for (const [key, seats] of groups) {
        const others = [...chosen].flatMap(([each, reals]) => each === key ? [] : reals);
        const readers = [...this.readers].map(([seat, places]) => ({
          wants: seats.includes(seat),
          candidates: places.writable().map(({ real }) => real),
          reads: (written: readonly string[]) => places.reads(written, others),
        }));
        chosen.set(
          key,
          choosePlaces(
            readers,
            (written) => [...this.readers.values()].flatMap((places) => places.lostTo([...written, ...others])).length,
          ),
        );
      }
    }
    return new Map(passages.map((passage) => [passage, chosen.get(keyOf(passage)) ?? []]));
  }

  /** The passages that an agent loads, whether they were meant for it or not. */
  readBy(seat: Seat): Passage[] {
    const read = new Set(this.readers.get(seat)?.reads(this.written));
    return [...this.placed].filter(([, reals]) => reals.some((real) => read.has(real))).map(([passage]) => passage);
  }

  #warnOfUnread(): void {
    for (const [seat, places] of this.readers) {
      const read = new Set(this.readBy(seat));
      if ([...this.placed.keys()].every((passage) => read.has(passage) || !passage.seats.includes(seat))) continue;
      const [spot] = places.writable();
      const hider = spot && places.hiderOf(spot, this.written);
      const message = hider
        ? `hides ${
          basename(spot.path)
        } from ${seat.agent.name}, and our rules with it. Merge it into that file and delete it.`
        : `${seat.agent.name} has no file for rules at this scope, so they are skipped${
          this.facts.root ? "" : ". With -p they go in a project"
        }.`;
      this.facts.notices.push({ level: "warning", path: hider, message });
    }
  }

  #limitAt(real: string): Limit | undefined {
    return [...this.readers].flatMap(([{ agent }, places]) =>
      places.spots.flatMap((spot) => {
        const bytes = spot.real === real && places.limitOf(spot);
        return bytes ? { bytes, reader: agent.name } : [];
      })
    ).sort((a, b) => a.bytes - b.bytes)[0];
  }

  artifacts(): Artifact[] {
    this.#warnOfUnread();
    warnOfBystanders([...this.readers.keys()], this.written, this.facts);
    const copies = [...this.readers].flatMap(([seat, places]) => copiesOfHidden(seat, places, this.written));
    const spots = [...this.readers.values()].flatMap((places) => places.writable());
    const ours = this.written.flatMap((real) => {
      const passages = [...this.placed].filter(([, reals]) => reals.includes(real)).map(([passage]) => passage);
      const spot = spots.find((each) => each.real === real);
      return spot ? artifactsAt(spot, passages, this.#limitAt(real), this.facts) : [];
    });
    return [...copies, ...ours];
  }
}
