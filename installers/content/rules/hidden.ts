// One agent may need a file that hides the user's own from another, as AGENTS.md hides CLAUDE.md from Pi.
import { basename } from "node:path";
import { COPY_BLOCK, RulePlaces } from "../../../src/agents/loading/rules.ts";
import { currentFolder, isDetected, loadAgents } from "../../../src/agents/registry.ts";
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
): Artifact[] {
  const { facts } = places;
  return places.lostTo(written).flatMap((location): Artifact[] => {
    const [path, name] = [places.hiderOf(location, written), basename(location.path)];
    if (path === undefined) return [];
    const hides = `hides ${name} from ${agent.name}`;
    if (wouldPublish(location.path, path, facts)) {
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
  facts: InstallContext,
): void {
  const { disk, context, root } = facts;
  const made = written.filter((real) => disk.typeOf(real) === undefined);
  if (root === undefined || made.length === 0) return;
  const bystanders = loadAgents(disk, context).filter((agent) =>
    agent.project.rules.some(({ hiddenBy }) => hiddenBy) && !installs.some((install) =>
      install.agent.id === agent.id
    ) &&
    isDetected(agent, disk, context)
  );
  for (const agent of bystanders) {
    const places = new RulePlaces({ agent, folder: currentFolder(agent, context) }, facts);
    for (const location of places.lostTo(made)) {
      const message = `hides ${basename(location.path)} from ${agent.name}. \`kitbag doctor\` says how to mend it.`;
      facts.notices.push({ level: "warning", path: places.hiderOf(location, made), message });
    }
  }
}

/** What git needs to find itself and the user's own list of ignored files. Others could name another repository. */
const GIT_VARIABLES = /^(?:PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_\w+)$/;
const [IGNORED, NOT_IGNORED] = [0, 1];

/** Nothing where git cannot tell. */
function isIgnored(path: string, root: string, { context }: Pick<InstallContext, "context">): boolean | undefined {
  const env = Object.entries(context.env).flatMap(([name, value]) =>
    value !== undefined && GIT_VARIABLES.test(name) ? [[name, value]] : []
  );
  try {
    const { code } = new Deno.Command("git", {
      args: ["-c", "core.fsmonitor=false", "check-ignore", "-q", "--", path],
      cwd: root,
      clearEnv: true,
      env: Object.fromEntries(env),
    }).outputSync();
    return code === IGNORED || code === NOT_IGNORED ? code === IGNORED : undefined;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Whether a copy of the file `from` in `to` could publish text that the project does not share. In doubt it could. */
export function wouldPublish(
  from: string,
  to: string,
  facts: Pick<InstallContext, "disk" | "context" | "root">,
): boolean {
  const { disk, root } = facts;
  if (root === undefined) return false;
  const real = disk.real(from);
  const tree = workTreeOf(disk, root);
  if (!tree) return !isWithin(root, real);
  // Git reads these behind the disk's back, and a remembered sync must notice when they change.
  for (const path of [`${root}/.gitignore`, `${tree.gitFolder}/info/exclude`]) disk.status(path);
  const isShared = isWithin(root, real) && isIgnored(real, root, facts) === false;
  return !isShared && isIgnored(disk.real(to), root, facts) !== true;
}
