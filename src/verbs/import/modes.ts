import { abbreviateHome, isWithin } from "../../base/paths.ts";
import type { MachineDraft } from "../../engine/machine.ts";

/** The modes of those of `paths` that are less open than an install would make them. The home is never made. */
export function closedModes({ disk, context: { home } }: MachineDraft, paths: readonly string[]): [string, string][] {
  return [...new Set(paths)].filter((path) => !isWithin(path, home)).flatMap((path): [string, string][] => {
    const mode = (disk.status(disk.real(path))?.mode ?? 0) & 0o777;
    const usual = mode & 0o100 ? 0o755 : 0o644;
    return (mode & usual) === usual ? [] : [[path, mode.toString(8).padStart(3, "0")]];
  });
}

/** As an entry of `files` has them. */
export function byHomePath(modes: readonly [string, string][], home: string): Record<string, string> {
  return Object.fromEntries(modes.map(([path, mode]) => [abbreviateHome(path, home), mode]));
}
