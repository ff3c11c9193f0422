// A skill's copy, and all that a plan says of it. Its bytes are made only if the same copy is not remembered.
import { cachedPart } from "../../../src/base/cached_parts.ts";
import { hash } from "../../../src/base/hash.ts";
import { type Files, folderDigest, summarised, summaryOf } from "../../../src/core/folder_files.ts";
import type { Item, Skill } from "../../../src/sources/item.ts";
import { pluginParts, skillGrants } from "../grants.ts";
import type { Destination } from "../references.ts";
import { copyOfSkill, type SkillCopy } from "./copy.ts";

const digests = new WeakMap<readonly Item[], string>();

/** All that a reference in a skill's text can be rewritten by. */
function digestOf(neighbours: readonly Item[]): string {
  return digests.getOrInsertComputed(
    neighbours,
    () =>
      hash(JSON.stringify(
        neighbours.filter(({ kind }) => kind !== "rule")
          .map((
            { kind, name, aliases, origin, installAs, plugin },
          ) => [kind, name, aliases, origin, installAs, plugin]),
      )),
  );
}

export function copyOf(
  skill: Skill,
  extraFiles: Files,
  description: string,
  forClaude: boolean,
  destination: Destination,
): { files: Files; broken: string[]; grants?: string; parts?: string[] } {
  let made: SkillCopy | undefined;
  const whole = (): SkillCopy => {
    made ??= copyOfSkill(skill, description, forClaude, destination);
    for (const [name, file] of extraFiles) made.files.set(name, file);
    return made;
  };
  const { name, installAs, origin, plugin, when } = skill;
  const { summary, ...said } = cachedPart(() => [
    ["copy", name, installAs, origin, plugin, when, description, forClaude],
    [skill.files, skill.pluginFiles, extraFiles].map(folderDigest),
    { ...destination, neighbours: digestOf(destination.neighbours) },
  ], () => {
    const { files, broken } = whole();
    const parts = forClaude ? pluginParts(files) : undefined;
    return { summary: summaryOf(files), broken, grants: skillGrants(files), parts };
  });
  return { ...said, files: made?.files ?? summarised(summary, () => whole().files) };
}
