// One agent may need a file that hides the user's own from another, as AGENTS.md hides CLAUDE.md from Pi.
import { basename } from "node:path";
import { currentFolder, isDetected, loadAgents } from "../agents/registry.ts";
import type { Artifact } from "../core/artifact.ts";
import { slug } from "../sources/item.ts";
import { wouldPublish } from "./private_text.ts";
import { COPY_BLOCK, RulePlaces } from "./rule_places.ts";
import { inertText } from "./rule_text.ts";
import type { Facts, Seat } from "./seat.ts";

/** The hiding file carries a copy of the hidden text, unless that is private. */
export function copiesOfHidden({ agent, owner }: Seat, places: RulePlaces, written: readonly string[]): Artifact[] {
  const { facts } = places;
  return places.lostTo(written).flatMap((spot): Artifact[] => {
    const [path, name] = [places.hiderOf(spot, written), basename(spot.path)];
    if (path === undefined) return [];
    const hides = `hides ${name} from ${agent.name}`;
    if (wouldPublish(spot.path, path, facts)) {
      const message = `${hides}, and holds no copy, since git does not share that file. ` +
        `Put what ${agent.name} needs of it in your user-level rules.`;
      facts.notices.push({ level: "warning", path, message });
      return [];
    }
    facts.notices.push({ level: "info", path, message: `${hides}, so it holds a copy that each sync renews` });
    return [{
      kind: "block",
      path,
      name: COPY_BLOCK + slug(name),
      text: inertText(places.usersText(spot.real)),
      label: `copy of ${name}`,
      origin: spot.path,
      owners: [owner],
    }];
  });
}

/**
 * An agent that is on this machine, but not in the project, gets a warning when the file is made and no copy: what a
 * project holds must not depend on who synced it last.
 */
export function warnOfBystanders(seats: readonly Seat[], written: readonly string[], facts: Facts): void {
  const { disk, context, root } = facts;
  const made = written.filter((real) => disk.typeOf(real) === undefined);
  if (root === undefined || made.length === 0) return;
  const bystanders = loadAgents(disk, context).filter((agent) =>
    agent.project.rules.some(({ hiddenBy }) => hiddenBy) && !seats.some((seat) => seat.agent.id === agent.id) &&
    isDetected(agent, disk, context)
  );
  for (const agent of bystanders) {
    const places = new RulePlaces({ agent, folder: currentFolder(agent, context) }, facts);
    for (const spot of places.lostTo(made)) {
      const message = `hides ${basename(spot.path)} from ${agent.name}. \`kitbag doctor\` says how to mend it.`;
      facts.notices.push({ level: "warning", path: places.hiderOf(spot, made), message });
    }
  }
}
