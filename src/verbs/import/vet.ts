// Puts this machine's files before the gate, with what only an import knows: which files are new, and where links lead.
import { isStatePath } from "../../agents/machine_state.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { dirname, relative } from "../../base/path.ts";
import { abbreviateHome, isWithin, pathsDownTo } from "../../base/paths.ts";
import type { Doubt } from "../../gate/doubt.ts";
import { isTextOrCode, packageFolderOf } from "../../gate/skill_files.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import type { ImportScan } from "./scan.ts";

/** A file that is more private than what it belongs to was hidden on purpose, and a kit would show it. */
export function doubtsAboutMode(scan: ImportScan, path: string, belongsTo: string): Doubt[] {
  if (!scan.isPrivate(path) || scan.isPrivate(belongsTo)) return [];
  return [{ path, reason: "is for only you to read", remedy: "`chmod go+r` lets it in.", needs: "person" }];
}

/** Whether a real path belongs to the skill, to the dotfiles that hold the skill, or to an agent's configuration. */
function isOfSetUp(scan: ImportScan, skill: string, real: string): boolean {
  const { disk, context: { home } } = scan.machine;
  const realSkill = dirname(disk.real(`${skill}/${SKILL_FILE}`));
  if (isWithin(realSkill, real) || isWithin(disk.real(skill), real)) return true;
  const repository = workTreeOf(disk, realSkill)?.root;
  if (repository !== undefined && isWithin(repository, real) && scan.isInGit(real)) return true;
  return [...scan.agentHomes, { agent: undefined, folder: `${home}/.agents` }].some(({ agent, folder }) =>
    isWithin(disk.real(folder), real) && !isStatePath(agent, relative(disk.real(folder), real))
  );
}

function doubtsAboutLink(scan: ImportScan, skill: string, path: string): Doubt[] {
  const { disk, context: { home } } = scan.machine;
  if (isOfSetUp(scan, skill, disk.real(path))) return [];
  const link = pathsDownTo(path).find((each) => isWithin(skill, each) && !isOfSetUp(scan, skill, disk.real(each)));
  return [{
    path: link ?? path,
    reason: `leads out of the agents' folders, to ${abbreviateHome(disk.real(link ?? path), home)}`,
    remedy: "To carry what is there, replace the link with a copy.",
    needs: "person",
  }];
}

/** Whether a file of the skill at `skill` may go into the kit. `before` is the kit's version, if it has one. */
export function admitsSkillFile(
  scan: ImportScan,
  skill: string,
  name: string,
  { bytes, before }: { bytes: Uint8Array; before?: Uint8Array },
): boolean {
  const { gate, machine: { disk } } = scan;
  const path = `${skill}/${name}`;
  if (before) return gate.admits(gate.doubtsAboutFile({ path, bytes, before }));
  const packages = packageFolderOf(disk, skill, path);
  if (packages) {
    scan.skip(packages, "it holds installed packages. Install them on each machine.");
    return false;
  }
  if (!gate.admits(doubtsAboutLink(scan, skill, path))) return false;
  const doubts = [...gate.doubtsAboutFile({ path, bytes }), ...doubtsAboutMode(scan, path, skill)];
  const isKnown = doubts.length > 0 || isTextOrCode(path, bytes) || scan.isInGit(disk.real(path));
  if (isKnown) return gate.admits(doubts);
  const folder = name.includes("/") ? `${skill}/${name.split("/")[0]}` : undefined;
  return gate.admits([{
    path: folder ?? path,
    reason: `is new, ${folder ? "has files that are" : "is"} neither text for the model nor code`,
    remedy: "If it belongs to the skill, run this again with -y.",
    needs: "yes",
  }]);
}
