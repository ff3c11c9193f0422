// The repositories that a kit tracks. Each has a folder below `projects/`, which is named by its key.
import type { Disk } from "../base/disk.ts";
import { type Clone, remotesOf } from "../base/git_folder.ts";

export const PROJECTS = "projects";
/** Marks a repository's folder, and lists its keys: those of forks and SSH aliases too. */
export const REMOTES = "remotes";
const DEEPEST_KEY = 12;

export interface Project {
  key: string;
  folder: string;
  /** Every key by which a clone is known as this repository. */
  keys: string[];
}

/** Returns `HOST/OWNER/NAME` for any spelling of a remote, and a chosen name in the same plain form. */
export function keyOf(typed: string): string {
  const isUrl = /^[a-z][\w+.-]*:\/\//i.test(typed);
  const bare = typed.trim().toLowerCase().replace(/^[a-z][\w+.-]*:\/\//, "").replace(/^[^/]*@/, "");
  const address = (isUrl ? bare.replace(/^([^/]*):\d*(?=\/)/, "$1") : bare.replace(/^([^/]*):/, "$1/"))
    .replace(/^\//, "localhost/").replace(/^(?:www|ssh|altssh)\.(?=[^/]+\.)/, "")
    .replace(/^(dev\.azure\.com)\/v3\//, "$1/").replace("/_git/", "/").replace(/\/?\.git\/*$/, "");
  // A name that starts with a dot would be hidden, or could be `.git` or `..`.
  return address.split("/").filter((part) => !/^\.*$/.test(part))
    .map((part) => part.replace(/[^\p{L}\p{N}_.-]+/gu, "-").replace(/^\./, "_")).join("/");
}

/** Returns the keys of a clone's remotes, that of `origin` first. */
export function keysOf(disk: Disk, clone: Clone): string[] {
  return [...new Set(remotesOf(disk, clone).map(keyOf))].filter(Boolean);
}

export function projectsIn(disk: Disk, kit: string, below: readonly string[] = []): Project[] {
  const folder = [kit, PROJECTS, ...below].join("/");
  if (below.length > 0 && disk.typeOf(`${folder}/${REMOTES}`) === "file") {
    const key = below.join("/");
    const listed = (disk.text(`${folder}/${REMOTES}`) ?? "").split(/[\r\n]/).map((line) =>
      line.replace(/#.*/, "").trim()
    );
    return [{ key, folder, keys: [key, ...listed.filter(Boolean).map(keyOf)] }];
  }
  return below.length < DEEPEST_KEY ? disk.list(folder).flatMap((name) => projectsIn(disk, kit, [...below, name])) : [];
}

/** Returns the repository of a kit that has the first of these keys. */
export function projectWith(disk: Disk, kit: string, keys: readonly string[]): Project | undefined {
  const all = projectsIn(disk, kit);
  return keys.flatMap((key) =>
    all.find((each) => each.key === key) ?? all.filter((each) => each.keys.includes(key))
  )[0];
}
