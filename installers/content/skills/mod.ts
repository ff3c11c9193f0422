import { relative } from "node:path";
import type { Artifact } from "../../../src/core/artifact.ts";
import type { Item, Skill } from "../../../src/sources/item.ts";
import { type Facts, ownersOf, type Seat, skillFolders, type Wanted, wantedOf } from "../../installer.ts";
import { choosePlaces } from "../placement.ts";
import { fitSkillList, type ListedSkill } from "./budget.ts";
import { copyOfSkill, fullDescription, grantsOf, isHiddenFromModel } from "./copy.ts";
import { clampDescription } from "./description.ts";

/** One skill in one folder, with the description that it will have there. */
interface Placed extends Wanted<Skill>, ListedSkill {
  skillsFolder: string;
}

/** The folders that a seat reads skills from, by real path, each with the path that the user knows it by. */
function foldersOf(seat: Seat, facts: Facts): Map<string, string> {
  const paths = skillFolders(seat, facts);
  return new Map(
    paths.map((path) => [
      facts.disk.real(path),
      paths.find((each) => facts.disk.real(each) === facts.disk.real(path)) ?? path,
    ]),
  );
}

function isClaude({ agent }: Seat): boolean {
  return agent.id === "claude";
}

function place(seats: readonly Seat[], facts: Facts): Placed[] {
  const folders = new Map(seats.map((seat) => [seat, foldersOf(seat, facts)]));
  const chosen = new Map<string, string[]>();
  return wantedOf(seats, "skill").flatMap((wanted) => {
    const key = wanted.seats.map(({ owner }) => owner).join("\n");
    const places = chosen.get(key) ?? choosePlaces([...folders].map(([seat, read]) => ({
      wants: wanted.seats.includes(seat),
      candidates: [...read.keys()].slice(0, 1),
      reads: (written) => written.filter((folder) => read.has(folder)),
    })));
    chosen.set(key, places);
    return places.map((real) => {
      const readers = wanted.seats.filter((seat) => folders.get(seat)?.has(real));
      const skillsFolder = readers.map((seat) => folders.get(seat)?.get(real))[0] ?? real;
      const { item } = wanted;
      const whole = readers.some(isClaude) ? item.description : fullDescription(item);
      const description = readers.every(isClaude) ? whole : clampDescription(whole);
      if (description !== whole) {
        const message = "its description is cut to 1,024 characters, the most that some agents accept";
        facts.remarks.push({
          source: wanted.bundle.id,
          notice: { level: "warning", path: wanted.bundle.show(item.origin), message },
        });
      }
      return {
        ...wanted,
        seats: readers,
        skillsFolder,
        name: item.name,
        description,
        folder: `${skillsFolder}/${item.name}`,
      };
    });
  });
}

export function describeBroken({ item, bundle }: Wanted<Item>, broken: readonly string[], facts: Facts): void {
  if (broken.length === 0) return;
  const shown = broken.slice(0, 3).join(", ") + (broken.length > 3 ? " and more" : "");
  const message = `${item.kind} ${item.name}: will not work from the copy: ${shown}`;
  facts.remarks.push({ source: bundle.id, notice: { level: "warning", message } });
}

export function skillArtifacts(seats: readonly Seat[], facts: Facts): Artifact[] {
  const placed = place(seats, facts);
  for (const seat of seats) {
    fitSkillList(seat, placed.filter(({ seats, item }) => seats.includes(seat) && !isHiddenFromModel(item)), facts);
  }
  return placed.map((skill): Artifact => {
    const { item, bundle, seats, folder, skillsFolder } = skill;
    const { files, broken } = copyOfSkill(item, skill.description, seats.some(isClaude), {
      skillsFolder: facts.root === undefined ? skillsFolder : relative(facts.root, skillsFolder),
      neighbours: bundle.items,
      claudeOnly: seats.every(isClaude),
    });
    describeBroken(skill, broken, facts);
    return {
      kind: "folder",
      path: folder,
      files,
      label: `skill ${item.name}`,
      origin: bundle.show(item.origin),
      owners: ownersOf([skill]),
      grants: grantsOf(item.document, files),
      remedy: `--rename ${
        item.aliases[0]
      }=NEW installs ours under another name, and --skip ${item.name} leaves it out.`,
    };
  });
}
