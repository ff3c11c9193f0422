import type { Disk } from "./disk.ts";
import { dirname, resolve } from "./path.ts";
import { decodeLossily } from "./text.ts";

export interface WorkTree {
  root: string;
  /** Holds HEAD. In a linked work tree or a submodule it is not `root/.git`. */
  gitFolder: string;
}

/** The git work tree that holds `path`, found without running git. */
export function workTreeOf(disk: Disk, path: string): WorkTree | undefined {
  for (let root = disk.real(path);; root = root.slice(0, root.lastIndexOf("/"))) {
    const dotGit = `${root}/.git`;
    // Asking for a `.git` that is not there costs an exception, and most folders have been listed.
    const type = disk.look.names.get(root)?.has(".git") === false ? undefined : disk.typeOf(dotGit);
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

/** Returns the text of a repository's own configuration, given the git folder of any of its work trees. */
export function configOf(disk: Disk, gitFolder: string): string {
  const common = resolve(gitFolder, disk.text(`${gitFolder}/commondir`)?.trim() ?? ".");
  return decodeLossily(disk.bytes(`${common}/config`));
}

/** A repository on this machine, with all its work trees. */
export interface Clone {
  /** The main work tree, or the folder of a bare repository. */
  root: string;
  /** The one that its work trees share. */
  gitFolder: string;
}

/** Returns the clone that holds `path`. */
export function cloneOf(disk: Disk, path: string): Clone | undefined {
  const isBare = disk.typeOf(`${path}/worktrees`) === "folder" && disk.typeOf(`${path}/HEAD`) === "file";
  if (isBare) return { root: disk.real(path), gitFolder: disk.real(path) };
  const tree = workTreeOf(disk, path);
  return tree && { root: mainRootOf(tree) ?? tree.root, gitFolder: sharedGitFolder(tree) ?? tree.gitFolder };
}

/** Returns the roots of a clone's work trees that are there, the main one first. */
export function workTreesOf(disk: Disk, { root, gitFolder }: Clone): string[] {
  const linked = disk.list(`${gitFolder}/worktrees`).flatMap((name) => {
    const own = `${gitFolder}/worktrees/${name}`;
    const pointer = disk.text(`${own}/gitdir`)?.trim();
    const tree = pointer ? workTreeOf(disk, dirname(resolve(own, pointer))) : undefined;
    return tree?.gitFolder === own ? tree.root : [];
  });
  return root === gitFolder ? linked : [root, ...linked];
}

/** Returns the addresses of a clone's remotes, that of `origin` first. */
export function remotesOf(disk: Disk, { gitFolder }: Clone): string[] {
  const sections = configOf(disk, gitFolder).split(/^\s*\[/m).filter((section) => /^remote\s/i.test(section));
  const isOrigin = (section: string): number => Number(/^remote\s+"origin"/i.test(section));
  return sections.sort((a, b) => isOrigin(b) - isOrigin(a))
    .flatMap((section) => /^\s*url\s*=\s*"?(.+?)"?\s*$/im.exec(section)?.[1] ?? []);
}

/** Tells one clone from another, wherever its folder is moved on the disk. */
export function markOf({ gitFolder }: Clone): string {
  const { ino, birthtime } = Deno.statSync(gitFolder);
  return `${ino} ${birthtime?.getTime() ?? ""}`;
}
