import { orElseLater } from "../base/errors.ts";
import { relative } from "../base/path.ts";
import { pathsOf } from "../core/origin.ts";
import { SKILL_FILE } from "../sources/skill.ts";
import { isNamed } from "./naming.ts";
import type { ResolvedScope } from "./resolve.ts";

/** Returns the files that the installed things of a name, or at a path, come from. */
export async function liveOrigins(resolved: ResolvedScope, name: string): Promise<string[]> {
  const named = (await orElseLater(resolved.artifacts()) ?? []).flatMap((artifact) => {
    const { path, subject = { kind: "file", name: path } } = artifact;
    const file = artifact.kind === "folder"
      ? name.startsWith(`${path}/`) ? relative(path, name) : SKILL_FILE
      : undefined;
    const live = [path, file ?? []].flat().join("/");
    return isNamed({ ...subject, path: live }, name) ? { artifact, file } : [];
  });
  // An instruction file stands for its own text, and not for the blocks in it.
  const documents = named.filter(({ artifact }) => artifact.kind === "document");
  const chosen = documents.length > 0 ? documents : named;
  return chosen.flatMap(({ artifact, file }) =>
    pathsOf(artifact.origin).map((path) => [path, file ?? []].flat().join("/"))
  );
}
