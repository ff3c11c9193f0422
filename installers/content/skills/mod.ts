import { toTranslate } from "../in_place.ts";
import { describeBroken, itemOrigin, ownersOf, renameOrSkip } from "../wanted.ts";
import { isPlainSkillName, PLAIN_SKILL_NAME, SKILL_FILE } from "../../../src/sources/skill.ts";
import { skillFolders } from "../../../src/agents/loading/places.ts";
import { relative } from "../../../src/base/path.ts";
import { isWithin } from "../../../src/base/paths.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { installedName } from "../../../src/sources/item.ts";
import type { AgentInstall, InstallContext, PlacedSkill } from "../../installer.ts";
import { choosePlaces } from "../placement.ts";
import { copyOf } from "./cached_copy.ts";
import { fullDescription } from "./copy.ts";
import { clampDescription } from "./description.ts";

interface Placed extends PlacedSkill {
  skillsFolder: string;
}

/** The folders that an install reads skills from, by real path, each with the path that the user knows it by. */
function foldersOf(install: AgentInstall, context: InstallContext): Map<string, string> {
  const paths = skillFolders(install, context);
  return new Map(
    paths.map((path) => [
      context.disk.real(path),
      paths.find((each) => context.disk.real(each) === context.disk.real(path)) ?? path,
    ]),
  );
}

function isClaude({ agent }: AgentInstall): boolean {
  return agent.quirks?.claudeExtensions ?? false;
}

function place(installs: readonly AgentInstall[], context: InstallContext): Placed[] {
  const folders = new Map(installs.map((install) => [install, foldersOf(install, context)]));
  const chosen = new Map<string, string[]>();
  // An agent's own folder serves where its usual one would show the skill to an agent that is not to have it.
  const candidatesOf = (install: AgentInstall, wanting: readonly AgentInstall[]): string[] => {
    const isSeenByOthers = (real: string): boolean =>
      [...folders].some(([other, read]) => !wanting.includes(other) && read.has(real));
    // A profile with a folder of its own keeps its skills out of one that every account reads.
    const isApart = context.root === undefined && install.owner.startsWith(`${install.agent.id}:`);
    const [usual, ...rest] = [...folders.get(install) ?? []].filter(([, path]) =>
      !isApart || isWithin(install.folder, path)
    );
    const own = usual && isSeenByOthers(usual[0]) ? rest.filter(([, path]) => isWithin(install.folder, path)) : [];
    return [...usual ? [usual] : [], ...own].map(([real]) => real);
  };
  return toTranslate(installs, "skill", context).flatMap((wanted) => {
    const key = wanted.installs.map(({ owner }) => owner).join("\n");
    const places = chosen.get(key) ?? choosePlaces([...folders].map(([install, read]) => ({
      wants: wanted.installs.includes(install),
      candidates: candidatesOf(install, wanted.installs),
      reads: (written) => written.filter((folder) => read.has(folder)),
    })));
    chosen.set(key, places);
    return places.map((real) => {
      const readers = wanted.installs.filter((install) => folders.get(install)?.has(real));
      const skillsFolder = readers.map((install) => folders.get(install)?.get(real))[0] ?? real;
      const { item } = wanted;
      const whole = readers.some(isClaude) ? item.description : fullDescription(item);
      const description = readers.every(isClaude) ? whole : clampDescription(whole);
      if (description !== whole) {
        const message = "its description is cut to 1,024 characters, the most that some agents accept";
        context.sourceNotices.push({
          source: wanted.source.id,
          notice: { level: "warning", path: wanted.source.show(item.origin), message, cause: "long-description" },
        });
      }
      return {
        ...wanted,
        installs: readers,
        claudeOnly: readers.every(isClaude),
        extraFiles: new Map(),
        skillsFolder,
        name: item.name,
        description,
        folder: `${skillsFolder}/${installedName(item)}`,
      };
    });
  });
}

function describeRefused({ item, source, installs }: Placed, context: InstallContext): void {
  const refusing = installs.filter(({ agent }) => agent.quirks?.refuses?.includes("odd-name"));
  if (refusing.length === 0 || isPlainSkillName(installedName(item))) return;
  const names = [...new Set(refusing.map(({ agent }) => agent.name))].join(", ");
  const message = `${names} will not load it, since its name is not ${PLAIN_SKILL_NAME}. ` +
    "A source's `rename` gives it another.";
  context.sourceNotices.push({
    source: source.id,
    notice: { level: "warning", path: source.show(item.origin), message, cause: "odd-name" },
  });
}

export function skillArtifacts(installs: readonly AgentInstall[], context: InstallContext): Artifact[] {
  const placed = place(installs, context);
  for (const installer of context.installers) installer.adaptSkills?.(placed, context);
  return placed.filter(({ isLeftOut }) => !isLeftOut).map(
    (skill): Artifact => {
      const { item, source, installs, folder, skillsFolder, claudeOnly, extraFiles } = skill;
      const { files, broken, grants, parts } = copyOf(item, extraFiles, skill.description, installs.some(isClaude), {
        skillsFolder: context.root === undefined ? skillsFolder : relative(context.root, skillsFolder),
        neighbours: source.items,
        claudeOnly,
      });
      describeBroken(skill, broken, context);
      describeRefused(skill, context);
      if (parts) {
        const brings = parts.length > 0 ? `, with its ${parts.join(", ")}` : "";
        const message = `skill ${item.name} is also a plugin, which Claude loads without asking${brings}`;
        context.sourceNotices.push({
          source: source.id,
          notice: { level: "warning", message, cause: "also-a-plugin" },
        });
      }
      return {
        kind: "folder",
        path: folder,
        files,
        label: `skill ${item.name}`,
        subject: { kind: "skill", name: item.name },
        origin: itemOrigin(skill),
        main: SKILL_FILE,
        owners: ownersOf([skill]),
        grants,
        remedy: renameOrSkip(item),
      };
    },
  );
}
