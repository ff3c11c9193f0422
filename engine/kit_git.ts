// Git's work on the kit, which stands outside the plan.
import type { Change, Notice } from "../core/change.ts";
import { Disk, statusOf } from "../core/disk.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { workTreeOf } from "../core/git_folder.ts";
import { isWithin } from "../core/paths.ts";
import { firstFew } from "../core/words.ts";
import { removeIfPresent } from "../core/write.ts";
import type { Context } from "../kit/context.ts";
import { BUILTIN } from "../kit/kit.ts";
import { CLONED_SETTING, fastForward, ignoredFiles } from "../kit/repository.ts";
import { git } from "../sources/git.ts";
import { repositoryId } from "../sources/location.ts";
import { makesKit } from "./new_kit.ts";
import { fetchTimeoutMs } from "./refresh.ts";
import type { World } from "./world.ts";

/** Makes a repository of a kit that the run has started, unless it lies in one. The first commit is the user's. */
export async function initRepository({ env, home }: Context, changes: readonly Change[]): Promise<Notice[]> {
  const kit = changes.find(makesKit)?.path;
  const holder = kit && workTreeOf(new Disk(), kit)?.root;
  if (!kit || (holder && holder !== new Disk().real(home))) return [];
  try {
    await git(["init", "-q", "--template="], { env, cwd: kit });
    return [{
      level: "info",
      path: kit,
      message: "is your kit, and a git repository. Commit it and push it to have it on other machines.",
    }];
  } catch (error) {
    if (!(error instanceof KitbagError)) throw error;
    return [{ level: "warning", path: kit, message: `could not be made a git repository: ${error.message}` }];
  }
}

/** Whether `folder` is a clone of `url` already. Anything else there is not ours to replace. */
export async function isCloneOf({ env }: Context, folder: string, url: string): Promise<boolean> {
  if (!statusOf(folder) || (new Disk().typeOf(folder) === "folder" && new Disk().list(folder).length === 0)) {
    return false;
  }
  const origin = statusOf(`${folder}/.git`) &&
    await git(["config", "--local", "--get", "remote.origin.url"], { env, cwd: folder }).catch(() => "");
  if (origin && repositoryId(origin.trim()) === repositoryId(url)) return true;
  throw new KitbagError(Exit.conflict, `is in use, and is not a clone of ${url}`, {
    path: folder,
    remedy: "Choose another folder with --kit DIR.",
  });
}

/** A bare repository's HEAD may name a branch that nobody pushed, and git then checks out nothing. */
async function checkOutOnlyBranch({ env }: Context, clone: string, url: string): Promise<void> {
  const branchesIn = async (refs: string, depth: number): Promise<string[]> =>
    (await git(["for-each-ref", `--format=%(refname:strip=${depth})`, refs], { env, cwd: clone })).split("\n")
      .filter(Boolean);
  if (new Disk().list(clone).some((name) => name !== ".git")) return;
  if ((await branchesIn("refs/heads", 2)).length > 0) return;
  const branches = await branchesIn("refs/remotes/origin", 3);
  if (branches.length > 1) {
    throw new KitbagError(Exit.refused, `${url} has no default branch, and several others: ${branches.join(", ")}`, {
      remedy: "Make one the default: in the host's settings, or there with `git symbolic-ref HEAD refs/heads/NAME`.",
    });
  }
  if (branches[0]) await git(["checkout", "-q", "--track", `origin/${branches[0]}`], { env, cwd: clone });
}

/** The clone arrives whole or not at all. On a terminal git may ask, since a new machine knows no host or password yet. */
export async function cloneKit(context: Context, url: string, folder: string, mayPrompt: boolean): Promise<void> {
  const target = new Disk().real(folder);
  const partial = `${target}.kitbag-partial`;
  const args = [
    "clone",
    "-q",
    "--no-recurse-submodules",
    "-c",
    CLONED_SETTING,
    "-c",
    "core.autocrlf=false",
    "--",
    url,
    partial,
  ];
  const signal = AbortSignal.timeout(fetchTimeoutMs(context));
  try {
    removeIfPresent(partial);
    if (!mayPrompt) await git(args, { env: context.env, signal });
    else if (!(await new Deno.Command("git", { args }).spawn().status).success) {
      throw new KitbagError(Exit.unreachable, "git failed");
    }
    await checkOutOnlyBranch(context, partial, url);
    Deno.renameSync(partial, target);
  } catch (error) {
    removeIfPresent(partial);
    if (error instanceof KitbagError && error.exit === Exit.refused) throw error;
    const reason = signal.aborted && !mayPrompt
      ? "no answer in time"
      : error instanceof Error
      ? error.message
      : String(error);
    throw new KitbagError(Exit.unreachable, `cannot clone ${url}: ${reason}`, {
      remedy: "Check that `git clone` can reach it.",
    });
  }
}

/** The user's own kits that something is installed from, and their default one. */
export function kitsInUse({ state, config }: World): string[] {
  const recorded = Object.values(state.scopes).flatMap((
    { installs, follows },
  ) => [...Object.values(installs), ...Object.values(follows)]);
  return [...new Set([...recorded.map(({ kit }) => kit), config.kit ?? BUILTIN])].filter((kit) => kit !== BUILTIN);
}

/** Names what a run wrote to a kit, and git will not carry to another machine. */
export async function ignoredByGit(world: World, changes: readonly Change[]): Promise<Notice[]> {
  const notices: Notice[] = [];
  for (const kit of kitsInUse(world)) {
    const ignored = (await ignoredFiles(world.disk, kit, { env: world.context.env }))
      .filter((name) => changes.some(({ path }) => isWithin(path, `${kit}/${name}`)));
    if (ignored.length === 0) continue;
    const named = firstFew(ignored, 5);
    const message = `git ignores ${named}, which no other machine will get. \`git add -f\` adds such a file.`;
    notices.push({ level: "warning", path: kit, message });
  }
  return notices;
}

export async function pullKits(
  context: Context,
  kits: readonly string[],
  dryRun: boolean,
): Promise<{ notices: Notice[]; failures: KitbagError[] }> {
  const [notices, failures]: [Notice[], KitbagError[]] = [[], []];
  for (const kit of kits) {
    const signal = AbortSignal.timeout(fetchTimeoutMs(context));
    try {
      const message = await fastForward(new Disk(), kit, { env: context.env, signal }, dryRun);
      if (message) notices.push({ level: message.includes("not pulled") ? "warning" : "info", path: kit, message });
    } catch (error) {
      if (!(error instanceof KitbagError) && !signal.aborted) throw error;
      const reason = error instanceof KitbagError ? error.message : "no answer in time";
      failures.push(
        new KitbagError(Exit.unreachable, `cannot be pulled: ${reason}`, {
          path: kit,
          remedy: "Check that `git pull` works there.",
        }),
      );
    }
  }
  return { notices, failures };
}
