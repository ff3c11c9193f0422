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

/** The git folder that a repository's work trees share. A folder without git stands for itself. */
export function repositoryOf(disk: Disk, root: string): string {
  return workTreeOf(disk, root)?.gitFolder.replace(/\/worktrees\/[^/]+$/, "") ?? root;
}
