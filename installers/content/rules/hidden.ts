// One agent may need a file that hides the user's own from another, as AGENTS.md hides CLAUDE.md from Pi.
import type { RulePlace } from "../../../src/agents/agent.ts";
import { placePath, type ScopeContext } from "../../../src/agents/loading/places.ts";
import { COPY_BLOCK, fallbackPlaces, RulePlaces } from "../../../src/agents/loading/rules.ts";
import { AgentView } from "../../../src/agents/loading/view.ts";
import { currentFolder, isDetected } from "../../../src/agents/registry.ts";
import { orElse } from "../../../src/base/errors.ts";
import { askGit } from "../../../src/base/git.ts";
import { workTreeOf } from "../../../src/base/git_folder.ts";
import { basename, dirname, relative } from "../../../src/base/path.ts";
import { isWithin } from "../../../src/base/paths.ts";
import { decodeLossily } from "../../../src/base/text.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { MADE, pathsOf } from "../../../src/core/origin.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { slug } from "../../../src/sources/item.ts";
import type { AgentInstall, InstallContext } from "../../installer.ts";
import { sourceOwner } from "../../owners.ts";

/** The hiding file carries a copy of the hidden text, unless that is private. */
export function copiesOfHidden(
  { agent, owner }: AgentInstall,
  places: RulePlaces,
  written: readonly string[],
  context: InstallContext,
): Artifact[] {
  return places.lostTo(written).flatMap((location): Artifact[] => {
    const [path, name] = [places.hiderOf(location, written), basename(location.path)];
    if (path === undefined) return [];
    const hides = `hides ${name} from ${agent.name}`;
    if (wouldPublish(location.path, path, context)) {
      const message = `${hides}, and holds no copy, since git does not share that file. ` +
        `Put what ${agent.name} needs of it in your user-level rules.`;
      context.notices.push({ level: "warning", path, message });
      return [];
    }
    context.notices.push({ level: "info", path, message: `${hides}, so it holds a copy that each sync renews` });
    return [{
      kind: "block",
      path,
      name: COPY_BLOCK + slug(name),
      text: inertText(places.usersText(location.real)),
      label: `copy of ${name}`,
      origin: { via: "derived", path: location.path },
      owners: [owner],
    }];
  });
}

/**
 * Claude reads AGENTS.md only while a person has no file of their own, and skips an import of it when it starts in a
 * folder below. A link in a place that it always reads has neither fault, and Claude takes one file only once.
 */
export function linksToHideable(
  { owner, sources, profile }: AgentInstall,
  places: RulePlaces,
  written: readonly string[],
): Artifact[] {
  const { view, view: { context }, locations } = places;
  return locations.flatMap((location): Artifact[] => {
    const { place: { importedBy = [], file }, real } = location;
    if (importedBy.length === 0 || !places.reads(written).includes(real)) return [];
    const linkAt = (named: string): { path: string; target: string } => {
      const path = context.disk.ownPath(placePath(named, view, context));
      return { path, target: relative(dirname(path), context.disk.ownPath(location.path)) };
    };
    const isFree = ({ path }: { path: string }): boolean =>
      view.isLink(path) ? view.real(path) === real : !view.typeOf(path) || places.onlyImports(path);
    const link = importedBy.map(linkAt).find(isFree);
    const hasOtherWay = locations.some((each) => each !== location && each.real === real && each.path !== link?.path);
    // The link would hide the packages' own files of that name.
    const hidesNested = !places.hiderOf(location, written) &&
      Object.keys(profile?.inPlace ?? {}).some((key) => key.endsWith(`/${file}`));
    if (!link || hasOtherWay || hidesNested) return [];
    const owners = [owner, ...sources.map(({ id }) => sourceOwner(owner, id))];
    return [{ kind: "link", ...link, label: `link to ${file}`, origin: MADE, owners }];
  });
}

/**
 * Warns of the hidden files that get no copy, since what a project holds must not depend on who synced it last: those
 * that only this machine's settings name, and, when the hiding file gets its first text, those of an agent that is
 * not in the project.
 */
export function warnOfUncopied(written: readonly string[], copies: readonly Artifact[], context: InstallContext): void {
  const { disk, root, agentInstalls } = context;
  if (root === undefined || written.length === 0) return;
  const warn = (view: AgentView, declared: RulePlace[], hiding: readonly string[]): void => {
    const places = new RulePlaces(view, [...declared, ...fallbackPlaces(view)]);
    for (const location of places.lostTo(hiding)) {
      const path = places.hiderOf(location, hiding);
      if (copies.some((copy) => copy.path === path && pathsOf(copy.origin).includes(location.path))) continue;
      const hides = `hides ${basename(location.path)} from ${view.agent.name}`;
      context.notices.push({ level: "warning", path, message: `${hides}. \`kitbag doctor\` says how to mend it.` });
    }
  };
  for (const install of agentInstalls) warn(new AgentView(install, context), [], written);
  const made = written.filter((real) => orElse(() => decodeLossily(disk.bytes(real)).trim()) === "");
  const installed = agentInstalls.map(({ agent }) => agent.id);
  const bystanders = made.length === 0
    ? []
    : context.agents.filter((agent) =>
      agent.project.rules.some(({ hiddenBy }) => hiddenBy) && !installed.includes(agent.id) &&
      isDetected(agent, disk, context)
    );
  for (const agent of bystanders) {
    warn(new AgentView({ agent, folder: currentFolder(agent, context) }, context), agent.project.rules, made);
  }
}

/** Whether a copy of the file `from` in `to` could publish text that the project does not share. In doubt it could. */
export function wouldPublish(
  from: string,
  to: string,
  context: ScopeContext,
): boolean {
  const { disk, root } = context;
  if (root === undefined) return false;
  const real = disk.real(from);
  if (!workTreeOf(disk, root)) return !isWithin(root, real);
  const isIgnored = (path: string) => askGit(disk, ["check-ignore", "-q", "--", path], { env: context.env, cwd: root });
  const isShared = isWithin(root, real) && isIgnored(real) === false;
  return !isShared && isIgnored(disk.real(to)) !== true;
}
