// Which agents read one of a repository's own files by themselves, and the link that would take it to another.
import { orElse } from "../../base/errors.ts";
import { basename, dirname, relative } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { isDefinition, KINDS } from "../../sources/kinds.ts";
import { readLock } from "../../state/project_lock.ts";
import type { Agent, RulePlace } from "../agent.ts";
import { reachedFrom } from "../loading/imports.ts";
import { hidersOf, isHiding } from "../loading/rules.ts";
import { planningView } from "../loading/view.ts";
import type { OwnFile, ProjectContext } from "./own_file.ts";

/** `at the root` is for a file that it imports, and skips when it starts in a folder below. */
export type Reach = "always" | "at the root" | "never";

/** Whether the agent looks for this place in a folder below the root too. */
function looksBelow({ quirks }: Agent, place: RulePlace): boolean {
  return quirks?.walksFrom !== undefined || place.file === "AGENTS.md" || place.write === undefined;
}

function reachOfRule(agent: Agent, { path, scope }: OwnFile, context: ProjectContext): Reach {
  const { root, disk } = context;
  const view = planningView({ agent, folder: root }, { ...context, isTeams: true }, "strict");
  const inScope = { ...view.context, root: `${root}/${scope}`.slice(0, -1) };
  const personal = agent.project.rules.flatMap(({ personal, file }) => personal ? `/${file}` : []);
  const isShared = (hider: string): boolean => isWithin(root, hider) && !personal.some((name) => hider.endsWith(name));
  const real = disk.real(path);
  const ways = agent.project.rules.flatMap((place): Reach[] => {
    if (place.personal || place.legacy || place.listedIn || (scope !== "" && !looksBelow(agent, place))) return [];
    const start = `${inScope.root}/${place.file ?? place.folder}`;
    if (place.folder !== undefined) {
      const isListed = disk.list(start).some((name) => disk.real(`${start}/${name}`) === real);
      return (isListed || isWithin(disk.real(start), real)) && path.endsWith(place.suffix ?? ".md") ? ["always"] : [];
    }
    if (hidersOf(view, place, inScope).some((hider) => isShared(hider) && isHiding(view, place, hider))) return [];
    return reachedFrom(view, place, "project", start).filter((each) => disk.real(each.path) === real)
      .map(({ importedBy }) =>
        importedBy && scope === "" && view.quirks.confines === "project" ? "at the root" : "always"
      );
  });
  return ways.includes("always") ? "always" : ways[0] ?? "never";
}

export function reachOf(agent: Agent, file: OwnFile, context: ProjectContext): Reach {
  const { kind, path, scope, name } = file;
  const { root, disk } = context;
  const { project } = agent;
  if (kind === "rule") return orElse(() => reachOfRule(agent, file, context)) ?? "never";
  if (kind === "server") return [project.mcp?.file].flat().includes(relative(root, path)) ? "always" : "never";
  const folders = isDefinition(kind) ? [project[KINDS[kind].place]?.folder ?? []].flat() : project.skills;
  const holds = (folder: string): boolean =>
    isWithin(disk.real(folder), disk.real(path)) || disk.real(`${folder}/${name}`) === disk.real(path);
  const isRead = folders.some((folder) => orElse(() => holds(`${root}/${scope}${folder}`)));
  return isRead ? "always" : "never";
}

function linkPlaceOf({ project: { rules, skills } }: Agent, { kind, key, name, scope }: OwnFile): string | undefined {
  if (kind === "skill") return skills[0] && `${skills[0]}/${name}`;
  if (kind !== "rule" || !["AGENTS.md", "CLAUDE.md"].includes(basename(key))) return undefined;
  const importers = rules.find(({ file }) => file === key.slice(scope.length))?.importedBy;
  // A package has no folder of the agent's to hide the link in.
  if (importers) return scope === "" ? importers[0] : importers.find((file) => !file.includes("/"));
  const [first] = rules;
  return first?.write === undefined ? first?.file : undefined;
}

/**
 * Returns the link by which an agent would read the file as it is. There is none if its place is taken, other than
 * by an edit of that link: many editors save a copy in a link's place.
 */
export function linkTo(
  agent: Agent,
  file: OwnFile,
  { root, disk }: ProjectContext,
): { path: string; target: string } | undefined {
  const place = linkPlaceOf(agent, file);
  if (!place) return undefined;
  const path = disk.ownPath(`${root}/${file.scope}${place}`);
  const target = relative(dirname(path), disk.ownPath(file.path));
  const node = disk.status(path) && disk.node(path);
  const isEdited = (): boolean =>
    node?.type === "file" && disk.real(file.path) !== path &&
    (orElse(() => readLock(disk, root))?.kit?.outputs.includes(relative(root, path)) ?? false);
  return !node || (node.type === "link" && node.target === target) || isEdited() ? { path, target } : undefined;
}
