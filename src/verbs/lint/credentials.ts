import { orElse, orElseLater } from "../../base/errors.ts";
import { git } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { Gate } from "../../gate/mod.ts";
import { isPackageFolder } from "../../gate/skill_files.ts";
import type { Inspection } from "./inspection.ts";

function filesBelow(inspection: Inspection, folder: string): string[] {
  const { disk } = inspection.machine;
  const names = orElse(() => disk.list(folder)) ?? [];
  return names.map((name) => `${folder}/${name}`).flatMap((path) => {
    if (disk.status(path)?.type !== "folder") return [path];
    return path.endsWith("/.git") || isPackageFolder(disk, path) ? [] : filesBelow(inspection, path);
  });
}

/** Returns the files that git would push, installed or not. Without git's answer, that is all of them. */
async function filesToPush(inspection: Inspection): Promise<string[]> {
  const { machine: { disk, context: { env } }, folder } = inspection;
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(attr:!filter)"];
  const listed = workTreeOf(disk, folder) && await orElseLater(git(args, { env, cwd: folder }));
  return listed
    ? listed.split("\0").filter(Boolean).map((name) => `${folder}/${name}`)
    : filesBelow(inspection, folder);
}

/** Reports all that `push` would keep on this machine. */
export async function checkCredentials(inspection: Inspection): Promise<void> {
  const { machine: { disk, config }, folder } = inspection;
  const gate = new Gate(disk, folder, config.vars);
  // Reading a manifest has reported its own credentials.
  const reported = new Set(
    inspection.problems.filter(({ level }) => level === "error").map(({ path, line }) => `${path}:${line}`),
  );
  for (const path of await filesToPush(inspection)) {
    if (disk.status(path)?.type !== "file") continue;
    const bytes = inspection.attempt({ path }, () => disk.bytes(path), "warning");
    for (const { line, reason, remedy } of bytes ? gate.doubtsAboutFile({ path, bytes }) : []) {
      if (reported.has(`${path}:${line}`)) continue;
      inspection.add("error", { path, line }, `${reason}, and this file is shared`, remedy);
    }
  }
}
