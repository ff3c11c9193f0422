import type { Disk } from "./disk.ts";

export interface WorkTree {
  root: string;
  /** Holds HEAD. In a linked work tree or a submodule it is not `root/.git`. */
  gitFolder: string;
}

/** The git work tree that holds `path`, found without running git. */
export function workTreeOf(disk: Disk, path: string): WorkTree | undefined {
  for (let root = disk.real(path);; root = root.slice(0, root.lastIndexOf("/"))) {
    const dotGit = `${root}/.git`;
    const type = disk.typeOf(dotGit);
    if (type === "folder") return { root: root || "/", gitFolder: dotGit };
    const pointer = type === "file" ? /^gitdir: (.+?)\r?$/m.exec(disk.text(dotGit) ?? "")?.[1] : undefined;
    if (pointer) return { root, gitFolder: disk.real(pointer.startsWith("/") ? pointer : `${root}/${pointer}`) };
    if (root === "" || root === "/") return undefined;
  }
}

/** The git root, else the folder itself. */
export function projectRootOf(disk: Disk, folder: string): string {
  return workTreeOf(disk, folder)?.root ?? disk.real(folder);
}

/** For a linked work tree, the git folder that it shares with its repository's others. */
export function sharedGitFolder(tree: WorkTree | undefined): string | undefined {
  return /^(.+)\/worktrees\/[^/]+$/.exec(tree?.gitFolder ?? "")?.[1];
}

/** For a linked work tree, its repository's own folder, which may be a bare one. */
export function mainRootOf(tree: WorkTree | undefined): string | undefined {
  return sharedGitFolder(tree)?.replace(/\/\.git$/, "");
}

/** The git folder that a repository's work trees share. A folder without git stands for itself. */
export function repositoryOf(disk: Disk, root: string): string {
  const tree = workTreeOf(disk, root);
  return sharedGitFolder(tree) ?? tree?.gitFolder ?? root;
}
