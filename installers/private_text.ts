import { workTreeOf } from "../core/git_folder.ts";
import { isWithin } from "../core/paths.ts";
import type { Facts } from "./seat.ts";

/** What git needs to find itself and the user's own list of ignored files. Others could name another repository. */
const GIT_VARIABLES = /^(?:PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_\w+)$/;
const [IGNORED, NOT_IGNORED] = [0, 1];

/** Nothing where git cannot tell. */
function isIgnored(path: string, root: string, { context }: Pick<Facts, "context">): boolean | undefined {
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
export function wouldPublish(from: string, to: string, facts: Pick<Facts, "disk" | "context" | "root">): boolean {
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
