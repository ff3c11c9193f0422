// Git's work on the kit, which stands outside the plan.
import type { Context } from "../../base/context.ts";
import { Disk, statusOf } from "../../base/disk.ts";
import { Exit, KitbagError, messageOf, type Notice, orElseLater } from "../../base/errors.ts";
import { AS_COMMITTED, git } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { isWithin } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";
import { removeIfPresent } from "../../base/write.ts";
import type { Change } from "../../core/artifact.ts";
import { fetchTimeoutMs } from "../../engine/fetcher.ts";
import { kitsInUse } from "../../engine/kit_pulls.ts";
import type { Machine } from "../../engine/machine.ts";
import { bringSubmodules, CLONED_SETTING, ignoredFiles, unfilteredFiles } from "../../kit/repository.ts";
import { repositoryId } from "../../sources/location.ts";
import { makesKit } from "./new_kit.ts";

/** Makes a repository of a kit that the run has started, unless it lies in one. The first commit is the user's. */
export async function initRepository({ env, home }: Context, changes: readonly Change[]): Promise<Notice[]> {
  const kit = changes.find(makesKit)?.path;
  const holder = kit && workTreeOf(new Disk(), kit)?.root;
  if (!kit || (holder && holder !== new Disk().real(home))) return [];
  const error = await orElseLater(
    git(["init", "-q", "--template="], { env, cwd: kit })
      .then(() => git(["config", "core.autocrlf", "false"], { env, cwd: kit })).then(() => {}),
    (error) => error,
  );
  if (error) return [{ level: "warning", path: kit, message: `could not be made a git repository: ${error.message}` }];
  const message = "is your kit, and a git repository. Give it a remote, and `kitbag push` takes it to other machines.";
  return [{ level: "info", path: kit, message }];
}

/** Whether `folder` is a clone of `url` already. Anything else there is not ours to replace. */
export async function isCloneOf({ env }: Context, folder: string, url: string): Promise<boolean> {
  if (!statusOf(folder) || (new Disk().typeOf(folder) === "folder" && new Disk().list(folder).length === 0)) {
    return false;
  }
  const origin = statusOf(`${folder}/.git`) &&
    await git(["config", "--local", "--get", "remote.origin.url"], { env, cwd: folder }).catch(() => "");
  if (origin && repositoryId(origin.trim()) === repositoryId(url)) return true;
  const remedy = "Choose another folder with --kit DIR.";
  throw new KitbagError(Exit.conflict, `is in use, and is not a clone of ${url}`, { path: folder, remedy });
}

/** Checks out the default branch. If that holds no kit and just one other does, it checks out that one. */
async function checkOut({ env }: Context, clone: string, url: string): Promise<void> {
  const run = (...args: string[]): Promise<string> => git(args, { env, cwd: clone }, AS_COMMITTED);
  const holdsKit = async (ref: string): Promise<boolean> =>
    /(?:^|\/)profiles\/[^/]+\.ya?ml$/m.test(await orElseLater(run("ls-tree", "-r", "--name-only", ref)) ?? "");
  const hasDefault = await orElseLater(run("rev-parse", "-q", "--verify", "HEAD"));
  const refs = await run("for-each-ref", "--format=%(refname:strip=3)", "refs/remotes/origin");
  const branches = refs.split("\n").filter((name) => name && name !== "HEAD");
  const mayBeElsewhere = branches.length > 1 && !(hasDefault && await holdsKit("HEAD"));
  const withKit: string[] = [];
  for (const name of mayBeElsewhere ? branches : []) if (await holdsKit(`origin/${name}`)) withKit.push(name);
  if (hasDefault && withKit.length !== 1) return void await run("reset", "-q", "--hard");
  if (branches.length > 1 && withKit.length !== 1) {
    throw new KitbagError(Exit.refused, `${url} has no default branch, and several others: ${branches.join(", ")}`, {
      remedy: "Make one the default: in the host's settings, or there with `git symbolic-ref HEAD refs/heads/NAME`.",
    });
  }
  const [branch] = withKit.length > 0 ? withKit : branches;
  if (branch) await run("checkout", "-q", "-f", "--track", `origin/${branch}`);
}

/** The clone arrives whole or not at all. On a terminal git may ask, since a new machine knows no host or password yet. */
export async function cloneKit(
  context: Context,
  url: string,
  folder: string,
  mayPrompt: boolean,
  branch?: string,
): Promise<Notice[]> {
  const target = new Disk().real(folder);
  const partial = `${target}.kitbag-partial`;
  const settings = ["-c", CLONED_SETTING, "-c", "core.autocrlf=false"];
  // A conditional include shows its filters only once the repository is there, so the checkout is a step of its own.
  const args = [
    "clone",
    "-q",
    "--no-checkout",
    "--template=",
    "--no-recurse-submodules",
    ...settings,
    ...branch ? [`--branch=${branch}`] : [],
    "--",
    url,
    partial,
  ];
  const signal = mayPrompt ? undefined : AbortSignal.timeout(fetchTimeoutMs(context));
  try {
    removeIfPresent(partial);
    await git(args, { env: context.env, signal, mayPrompt });
    await checkOut(context, partial, url);
    Deno.renameSync(partial, target);
  } catch (error) {
    removeIfPresent(partial);
    if (error instanceof KitbagError && error.exit === Exit.refused) throw error;
    const remedy = error instanceof KitbagError && error.details.remedy || "Check that `git clone` can reach it.";
    throw new KitbagError(Exit.unreachable, `cannot clone ${url}: ${messageOf(error)}`, { remedy });
  }
  const options = { env: context.env, signal, mayPrompt };
  return [...await bringSubmodules(target, options), ...await unfilteredFiles(target, options)];
}

/** Names what a run wrote to a kit, and git will not carry to another machine. */
export async function ignoredByGit(machine: Machine, changes: readonly Change[]): Promise<Notice[]> {
  const notices: Notice[] = [];
  for (const kit of changes.length > 0 ? kitsInUse(machine) : []) {
    const ignored = (await ignoredFiles(machine.disk, kit, { env: machine.context.env }))
      .filter((name) => changes.some(({ path }) => isWithin(path, `${kit}/${name}`)));
    if (ignored.length === 0) continue;
    const named = firstFew(ignored, 5);
    const message = `git ignores ${named}, which no other machine will get. \`git add -f\` adds such a file.`;
    notices.push({ level: "warning", path: kit, message });
  }
  return notices;
}
