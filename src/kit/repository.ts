import { type Disk, statusOf } from "../base/disk.ts";
import { type Notice, orElseLater } from "../base/errors.ts";
import { AS_COMMITTED, declared, git, LIST_CONFIG, type RunOptions, type Settings, switchedOff } from "../base/git.ts";
import { repositoryOf, workTreeOf } from "../base/git_folder.ts";
import { isLitter } from "../base/litter.ts";
import { decodeLossily } from "../base/text.ts";
import { firstFew } from "../base/words.ts";
import { gitCommand, UPDATE_SUBMODULES } from "../sources/away.ts";

/** Set in a clone's own git config by `init GIT-URL`. A repository that holds more than the kit is pulled unattended only with it. */
export const CLONED_SETTING = "kitbag.cloned=true";

export interface KitStatus {
  /** Files that are changed, or new and not ignored. */
  uncommitted: number;
  hasCommits: boolean;
  /** None without a remote, and on a detached HEAD. */
  upstream?: { name: string; ahead: number; behind: number; seenAt?: string };
}

export function wasCloned(disk: Disk, kit: string): boolean {
  const tree = workTreeOf(disk, kit);
  return tree !== undefined && /^\[kitbag\]\s+cloned = true/m.test(disk.text(`${tree.gitFolder}/config`) ?? "");
}

/** Whether some branch of the kit's repository has an upstream. It runs no git. */
export function followsRemote(disk: Disk, kit: string): boolean {
  return workTreeOf(disk, kit) !== undefined &&
    /^\s*merge = /m.test(decodeLossily(disk.bytes(`${repositoryOf(disk, kit)}/config`)));
}

/** The root of the repository that carries the kit. One that tracks nothing of it merely lies around it. */
export async function rootOf(disk: Disk, kit: string, options: RunOptions): Promise<string | undefined> {
  const root = disk.typeOf(kit) === "folder" ? workTreeOf(disk, kit)?.root : undefined;
  return root && (root === disk.real(kit) || await git(["ls-files", "."], { ...options, cwd: kit })) ? root : undefined;
}

export function hasSubmodules(kit: string): boolean {
  return statusOf(`${kit}/.gitmodules`) !== null;
}

/** Runs git in a kit. It goes into the submodules too, and each of those has a config of its own. */
export async function gitIn(
  kit: string,
  args: readonly string[],
  options: RunOptions,
  settings: Settings = [],
): Promise<string> {
  const inKit = { ...options, cwd: kit };
  const listing = ["submodule", "foreach", "-q", "--recursive", "git", ...LIST_CONFIG];
  const config = hasSubmodules(kit) && await orElseLater(git(listing, inKit)) || "";
  return await git(args, inKit, [...settings, ...switchedOff(config)]);
}

/** It fails, and changes nothing, if uncommitted work is in its way. */
export const FAST_FORWARD = ["merge", "-q", "--ff-only", "--no-squash", "--no-autostash"];
const STATUS = ["--no-optional-locks", "status", "--porcelain=v2", "--branch"];

/** Returns when a fetch or a push last reached the remote, as far as git's own files tell. */
function remoteSeenAt(disk: Disk, kit: string, upstream: string): string | undefined {
  const folder = repositoryOf(disk, kit);
  // A fetch that fails leaves FETCH_HEAD empty.
  const paths = ["FETCH_HEAD", `refs/remotes/${upstream}`, "packed-refs"].map((name) => `${folder}/${name}`).filter((
    path,
  ) => statusOf(path)?.size);
  const times = paths.map((path) => Deno.statSync(path).mtime?.getTime() ?? 0);
  return times.length > 0 ? new Date(Math.max(...times)).toISOString() : undefined;
}

/** Asks git, without the network and without taking its lock. Nothing if the kit is in no repository. */
export async function kitStatus(disk: Disk, kit: string, options: RunOptions): Promise<KitStatus | undefined> {
  if (!workTreeOf(disk, kit)) return undefined;
  const lines = (await gitIn(kit, [...STATUS, "--", "."], options)).split("\n").filter(Boolean);
  const header = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.slice(name.length + 10);
  const [name, counts] = [header("upstream"), /^\+(\d+) -(\d+)$/.exec(header("ab") ?? "")];
  return {
    uncommitted: lines.filter((line) => !line.startsWith("#")).length,
    hasCommits: header("oid") !== "(initial)",
    upstream: name && counts
      ? { name, ahead: Number(counts[1]), behind: Number(counts[2]), seenAt: remoteSeenAt(disk, kit, name) }
      : undefined,
  };
}

/** The kit's files that git would not commit, less the litter of editors and tools. None if git cannot tell. */
export async function ignoredFiles(disk: Disk, kit: string, options: RunOptions): Promise<string[]> {
  if (disk.typeOf(kit) !== "folder" || !workTreeOf(disk, kit)) return [];
  const listed = await orElseLater(
    git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"], { ...options, cwd: kit }),
  ) ?? "";
  return listed.split("\0").filter((name) =>
    name && !isLitter(name) && !/(?:^|\/)(?:node_modules|\.venv)\//.test(name)
  );
}

/** Checks out the submodules at the kit's commit. Git's own rules say which URLs a submodule may have. */
export async function bringSubmodules(kit: string, options: RunOptions): Promise<Notice[]> {
  if (!hasSubmodules(kit)) return [];
  return await orElseLater(gitIn(kit, UPDATE_SUBMODULES, options, AS_COMMITTED).then(() => []), (error): Notice[] => [{
    level: "warning",
    path: kit,
    message: `its submodules could not be brought: ${error.message}.`,
    remedy: { text: `Run ${gitCommand(kit, ...UPDATE_SUBMODULES)}.` },
  }]);
}

/** How many submodules are clean, and at a commit that the kit named earlier. A pull left them there, not an edit. */
export async function laggingSubmodules(kit: string, options: RunOptions): Promise<number> {
  if (!hasSubmodules(kit)) return 0;
  let count = 0;
  for (const entry of (await gitIn(kit, [...STATUS, "-z"], options)).split("\0")) {
    const path = /^1 \.M SC\.\. (?:\S+ ){5}(.+)/s.exec(entry)?.[1];
    if (!path) continue;
    const commit = (await git(["rev-parse", "HEAD"], { ...options, cwd: `${kit}/${path}` })).trim();
    if (await git(["log", "-1", "--format=%h", `--find-object=${commit}`], { ...options, cwd: kit })) count++;
  }
  return count;
}

/** Those of the files that `command` lists which the kit gives to a filter of this machine's, as git-crypt and LFS do. */
export async function filteredFiles(kit: string, command: readonly string[], options: RunOptions): Promise<string[]> {
  const run = (args: readonly string[]): Promise<string> => git(args, { ...options, cwd: kit }, AS_COMMITTED);
  const filters = declared(await run(LIST_CONFIG), "filter").filter((name) => /^[\w-]+$/.test(name));
  const listed = await Promise.all(filters.map((name) => run([...command, "-z", "--", `:(attr:filter=${name})`])));
  return listed.join("").split("\0").filter(Boolean);
}

/** Warns of the files of a new clone that are as they were committed, since their filter was not run. */
export async function unfilteredFiles(kit: string, { env }: RunOptions): Promise<Notice[]> {
  const files = await filteredFiles(kit, ["ls-files"], { env });
  return files.length === 0 ? [] : [{
    level: "warning",
    path: kit,
    message: `no git filter was run on ${firstFew(files, 5)}.`,
    remedy: { text: `Delete those files, then run ${gitCommand(kit, "checkout", ".")}.` },
  }];
}

/** A text that changes when HEAD moves, read without running git. */
export function headStamp(disk: Disk, kit: string): string {
  const gitFolder = workTreeOf(disk, kit)?.gitFolder;
  const head = gitFolder && disk.text(`${gitFolder}/HEAD`)?.trim() || "";
  const isBranch = head.startsWith("ref: ");
  const branchFile = `${repositoryOf(disk, kit)}/${head.slice("ref: ".length)}`;
  return isBranch && disk.typeOf(branchFile) === "file" ? disk.text(branchFile)?.trim() ?? head : head;
}
