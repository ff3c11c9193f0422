import { relative } from "node:path";
import type { Artifact } from "../core/artifact.ts";
import { counted } from "../core/words.ts";
import type { Definition } from "../sources/item.ts";
import { definitionText, suffixOf } from "./definition_text.ts";
import { References } from "./references.ts";
import { type Facts, loadingOf, ownersOf, placePath, type Seat, skillFolders, wantedOf } from "./seat.ts";
import { grantsOf } from "./skill_copy.ts";
import { describeBroken } from "./skills.ts";

const PLURAL = { subagent: "subagents", command: "commands" } as const;

function definitionsFor(seat: Seat, kind: Definition["kind"], facts: Facts): Artifact[] {
  const loading = loadingOf(seat, facts);
  const place = loading[PLURAL[kind]];
  const wanted = wantedOf([seat], kind);
  for (const [source, skipped] of Map.groupBy(place ? [] : wanted, ({ bundle }) => bundle.id)) {
    const names = skipped.map(({ item }) => item.name).join(", ");
    const message = `${seat.agent.name} has no ${PLURAL[kind]} here; skipped ${
      counted(skipped.length, kind)
    }: ${names}`;
    facts.remarks.push({ source, notice: { level: "info", message } });
  }
  if (!place) return [];
  const skills = skillFolders(seat, facts)[0] ?? "";
  return wanted.map((each): Artifact => {
    const { item, bundle } = each;
    const references = new References(item, {
      skillsFolder: facts.root === undefined ? skills : relative(facts.root, skills),
      neighbours: bundle.items,
      claudeOnly: place.format === "claude",
      mayNameSource: facts.root === undefined,
    });
    const content = definitionText(item, place, references);
    describeBroken(each, [...references.broken], facts);
    return {
      kind: "file",
      path: `${placePath(place.folder, seat, facts)}/${item.name}${suffixOf(place)}`,
      content,
      label: `${kind} ${item.name}`,
      origin: bundle.show(item.origin),
      owners: ownersOf([each]),
      grants: grantsOf(item.document),
      remedy: `--rename ${
        item.aliases[0]
      }=NEW installs ours under another name, and --skip ${item.name} leaves it out.`,
    };
  });
}

/** Subagents and commands, in each agent's own form. */
export function definitionArtifacts(seats: readonly Seat[], facts: Facts): Artifact[] {
  return seats.flatMap((
    seat,
  ) => [...definitionsFor(seat, "subagent", facts), ...definitionsFor(seat, "command", facts)]);
}
