// Where Claude keeps what it learns in a repository.
import type { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { valueAt } from "../../base/json.ts";
import { expandHome } from "../../base/paths.ts";
import { parseData } from "../../formats/data.ts";
import { projectFolderName } from "./folder_name.ts";

/** Claude reads this much of an index, and cuts the rest. */
export const INDEX_LIMITS = { lines: 200, characters: 25_000 } as const;

/** Returns the folder that a file of settings names for the notes, if it does. Claude ignores a relative one. */
export function movedMemory(disk: Disk, settings: string, home: string): string | undefined {
  const named = orElse(() => valueAt(parseData(disk.text(settings) ?? "", "json"), ["autoMemoryDirectory"]));
  return typeof named === "string" && /^~?\//.test(named) ? expandHome(named, home).replace(/\/+$/, "") : undefined;
}

/** Returns the folder of a clone's notes. `folder` is Claude's own. */
export function memoryFolder(disk: Disk, folder: string, root: string, home: string): string {
  return movedMemory(disk, `${root}/.claude/settings.local.json`, home) ??
    `${folder}/projects/${projectFolderName(root)}/memory`;
}
