import { Disk } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import { isLitter } from "../base/litter.ts";
import { FOLDER_MARKER, isWithin } from "../base/paths.ts";
import { isPackageFolder } from "../gate/skill_files.ts";

interface WalkOptions {
  /** It can pass over a file or a folder. */
  enter?(path: string): boolean;
  /** It decides what becomes of a path that cannot be read. By default that is left out. */
  orSkip?(path: string, read: () => string[]): string[];
}

/** Returns the path of each of the user's files below `folder`, through links. Litter and installed packages are none. */
export function walk(disk: Disk, folder: string, options: WalkOptions = {}, trail: readonly string[] = []): string[] {
  const { enter = () => true, orSkip = (_path, read) => orElse(read) ?? [] } = options;
  const names = orSkip(folder, () => disk.list(folder));
  return names.filter((name) => !isLitter(name) && ![".git", FOLDER_MARKER].includes(name)).flatMap((name) => {
    const path = `${folder}/${name}`;
    return orSkip(path, () => {
      const type = enter(path) ? disk.typeOf(path) : undefined;
      if (type !== "folder") return type === "file" ? [path] : [];
      const outer = [...trail, disk.real(folder)];
      const isLoop = outer.some((each) => isWithin(disk.real(path), each));
      return isLoop || isPackageFolder(disk, path) ? [] : walk(disk, path, options, outer);
    });
  });
}

/** Lists the files in a folder that kitbag installed, so that a comparison finds those that the user added. */
export function listerOn(disk: Disk): (folder: string) => string[] {
  return (folder) => walk(disk, folder).map((path) => path.slice(folder.length + 1));
}
