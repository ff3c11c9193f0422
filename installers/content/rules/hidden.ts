// One agent may need a file that hides the user's own from another, as AGENTS.md hides CLAUDE.md from Pi.
import { basename } from "node:path";
import type { ScopeContext } from "../../../src/agents/loading/places.ts";
import { COPY_BLOCK, RulePlaces } from "../../../src/agents/loading/rules.ts";
import { currentFolder, isDetected } from "../../../src/agents/registry.ts";
import { askGit } from "../../../src/base/git.ts";
import { workTreeOf } from "../../../src/base/git_folder.ts";
import { isWithin } from "../../../src/base/paths.ts";
import type { Artifact } from "../../../src/core/artifact.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { slug } from "../../../src/sources/item.ts";
import type { AgentInstall, InstallContext } from "../../installer.ts";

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
      origin: location.path,
      owners: [owner],
    }];
  });
}

/**
 * An agent that is on this machine, but not in the project, gets a warning when the file is made and no copy: what a
 * project holds must not depend on who synced it last.
 */
export function warnOfBystanders(
  installs: readonly AgentInstall[],
  written: readonly string[],
  context: InstallContext,
): void {
  const { disk, root } = context;
  const made = written.filter((real) => disk.typeOf(real) === undefined);
  if (root === undefined || made.length === 0) return;
  const bystanders = context.agents.filter((agent) =>
    agent.project.rules.some(({ hiddenBy }) => hiddenBy) && !installs.some((install) =>
      install.agent.id === agent.id
    ) &&
    isDetected(agent, disk, context)
  );
  for (const agent of bystanders) {
    const places = new RulePlaces({ agent, folder: currentFolder(agent, context) }, context);
    for (const location of places.lostTo(made)) {
      const message = `hides ${basename(location.path)} from ${agent.name}. \`kitbag doctor\` says how to mend it.`;
      context.notices.push({ level: "warning", path: places.hiderOf(location, made), message });
    }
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
