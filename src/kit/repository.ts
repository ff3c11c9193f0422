import type { Disk } from "../base/disk.ts";
import { type Notice, orElseLater } from "../base/errors.ts";
import { git, type RunOptions } from "../base/git.ts";
import { workTreeOf } from "../base/git_folder.ts";

/** Set in a clone's own git config by `init GIT-URL`. Only such a kit is fast-forwarded unattended. */
export const CLONED_SETTING = "kitbag.cloned=true";

export interface KitStatus {
  /** Files that are changed, or new and not ignored. */
  uncommitted: number;
  hasCommits: boolean;
  /** None without a remote, and on a detached HEAD. */
  upstream?: { name: string; ahead: number; behind: number };
}

function isRepositoryRoot(disk: Disk, kit: string): boolean {
  return workTreeOf(disk, kit)?.root === disk.real(kit);
}

export function wasCloned(disk: Disk, kit: string): boolean {
  return disk.typeOf(`${kit}/.git`) === "folder" &&
    /^\[kitbag\]\s+cloned = true/m.test(disk.text(`${kit}/.git/config`) ?? "");
}

/** Asks git, without the network and without taking its lock. Nothing if the kit is in no repository. */
export async function kitStatus(disk: Disk, kit: string, options: RunOptions): Promise<KitStatus | undefined> {
  if (!workTreeOf(disk, kit)) return undefined;
  const lines =
    (await git(["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--", "."], { ...options, cwd: kit }))
      .split("\n").filter(Boolean);
  const header = (name: string): string | undefined =>
    lines.find((line) => line.startsWith(`# branch.${name} `))?.slice(name.length + 10);
  const [name, counts] = [header("upstream"), /^\+(\d+) -(\d+)$/.exec(header("ab") ?? "")];
  return {
    uncommitted: lines.filter((line) => !line.startsWith("#")).length,
    hasCommits: header("oid") !== "(initial)",
    upstream: name && counts ? { name, ahead: Number(counts[1]), behind: Number(counts[2]) } : undefined,
  };
}

const LITTER = /(?:^|\/)(?:\.DS_Store|__pycache__|node_modules|\.venv)(?:\/|$)|(?:\.sw[op]|~)$/;

/** The kit's files that git would not commit, less the litter of editors and tools. None if git cannot tell. */
export async function ignoredFiles(disk: Disk, kit: string, options: RunOptions): Promise<string[]> {
  if (disk.typeOf(kit) !== "folder" || !workTreeOf(disk, kit)) return [];
  const listed = await orElseLater(
    git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard"], { ...options, cwd: kit }),
  ) ?? "";
  return listed.split("\0").filter((name) => name && !LITTER.test(name));
}

/** Fast-forwards a clean kit, and says what happened, if anything did. */
export async function fastForward(
  disk: Disk,
  kit: string,
  options: RunOptions,
  dryRun: boolean,
): Promise<Notice | undefined> {
  const say = (level: Notice["level"], message: string): Notice => ({ level, path: kit, message });
  const status = isRepositoryRoot(disk, kit) ? await kitStatus(disk, kit, options) : undefined;
  if (!status?.upstream) return undefined;
  if (status.uncommitted > 0) return say("warning", "has uncommitted changes, so it was not pulled");
  const run = async (...args: string[]): Promise<string> => (await git(args, { ...options, cwd: kit })).trim();
  const before = await run("rev-parse", "HEAD");
  if (dryRun) {
    const [remote = "", branch = ""] = (await run(
      "for-each-ref",
      "--format=%(upstream:remotename) %(upstream:remoteref)",
      await run("symbolic-ref", "HEAD"),
    )).split(" ");
    const [newest = before] = (await run("ls-remote", remote, branch)).split("\t");
    const isKnown = await orElseLater(run("merge-base", "--is-ancestor", newest, before)) !== undefined;
    return isKnown
      ? undefined
      : say("info", `would be pulled to ${newest.slice(0, 7)}; this plan is of the kit as it stands`);
  }
  await run("fetch", "-q", "--no-recurse-submodules");
  const { ahead = 0, behind = 0 } = (await kitStatus(disk, kit, options))?.upstream ?? {};
  if (behind === 0) return undefined;
  if (ahead > 0) return say("warning", `has diverged from ${status.upstream.name}, so it was not pulled`);
  // A timeout must not cut a checkout short.
  await git(["merge", "-q", "--ff-only", "@{upstream}"], { env: options.env, cwd: kit });
  return say("info", `${before.slice(0, 7)} -> ${(await run("rev-parse", "HEAD")).slice(0, 7)}`);
}
