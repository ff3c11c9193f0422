import { isStatePath } from "../agents/machine_state.ts";
import { workTreeOf } from "../base/git_folder.ts";
import { dirname, relative } from "../base/path.ts";
import { abbreviateHome, isWithin, pathsDownTo, shellQuote } from "../base/paths.ts";
import { NOTE } from "../core/artifact.ts";
import type { Claim } from "../core/plan/claims.ts";
import type { Doubt } from "../gate/doubt.ts";
import type { Setting } from "../gate/logins.ts";
import { isOldVersionOf, lossDoubt } from "../gate/losses.ts";
import { isTextOrCode } from "../gate/skill_files.ts";
import { SKILL_FILE } from "../sources/skill.ts";
import { sharedFolder } from "./homes.ts";
import { type Offer, type Place, placeOf } from "./offer.ts";
import { Survey } from "./survey.ts";

// Puts this machine's files before the gate, with what only the way back knows: what is new, and where links lead.

/** Whether nobody but its owner may read it. */
export function isPrivate(survey: Survey, path: string): boolean {
  return (survey.modeOf(path) & 0o044) === 0;
}

/** A file that is more private than what it belongs to was hidden on purpose, and a kit would show it. */
export function doubtsAboutMode(survey: Survey, path: string, belongsTo: string): Doubt[] {
  if (!isPrivate(survey, path) || isPrivate(survey, belongsTo)) return [];
  return [{ path, reason: "is for only you to read", remedy: "`chmod go+r` lets it in.", needs: "person" }];
}

/** Whether a path leads into the skill, into the dotfiles that hold the skill, or into an agent's configuration. */
function leadsToSetUp(survey: Survey, skill: string, path: string): boolean {
  const { disk, context, homes } = survey;
  const real = disk.real(path);
  const realSkill = dirname(disk.real(`${skill}/${SKILL_FILE}`));
  if (isWithin(realSkill, real) || isWithin(disk.real(skill), real)) return true;
  const repository = workTreeOf(disk, realSkill)?.root;
  if (repository !== undefined && isWithin(repository, real) && survey.isInGit(real)) return true;
  return [...homes, { agent: undefined, folder: sharedFolder(context) }].some(({ agent, folder }) =>
    isWithin(disk.real(folder), real) && !isStatePath(agent, relative(disk.real(folder), real))
  );
}

function doubtsAboutLink(survey: Survey, skill: string, path: string): Doubt[] {
  if (leadsToSetUp(survey, skill, path)) return [];
  const link = pathsDownTo(path).find((each) => isWithin(skill, each) && !leadsToSetUp(survey, skill, each)) ?? path;
  return [{
    path: link,
    reason: `leads out of the agents' folders, to ${abbreviateHome(survey.disk.real(link), survey.context.home)}`,
    remedy: "To carry what is there, replace the link with a copy.",
    needs: "person",
  }];
}

/** Returns the doubts about a file that the kit's copy of the skill at `skill` does not have. */
export function doubtsAboutSkillFile(survey: Survey, skill: string, name: string, bytes: Uint8Array): Doubt[] {
  const path = `${skill}/${name}`;
  const ofLink = doubtsAboutLink(survey, skill, path);
  if (ofLink.length > 0) return ofLink;
  const doubts = [...survey.gate.doubtsAboutFile({ path, bytes }), ...doubtsAboutMode(survey, path, skill)];
  if (doubts.length > 0 || isTextOrCode(path, bytes) || survey.isInGit(path)) return doubts;
  const top = `${skill}/${name.split("/")[0]}`;
  return [{
    path: top,
    reason: `${top === path ? "is new, and is" : "has new files that are"} neither text for the model nor code`,
    remedy: `If it belongs to the skill, run \`kitbag import ${shellQuote(top)}\`.`,
    needs: "yes",
  }];
}

/** Many deletions in one folder are more likely an accident than a choice. */
export function doubtEmptiedFolders(offers: readonly Offer[], claims: readonly Claim[]): void {
  const isWhole = ({ part, file }: Pick<Place, "part" | "file">): boolean => !part && file === undefined;
  const counts = Map.groupBy(claims.filter(isWhole), (claim) => dirname(placeOf(claim).path));
  const removals = offers.filter(({ action, kind, places }) =>
    action === "removed" && kind !== NOTE && places.every(isWhole)
  );
  const added = Map.groupBy(offers.filter(({ action }) => action === "added"), ({ path }) => dirname(path));
  for (const [folder, removed] of Map.groupBy(removals, ({ path }) => dirname(path))) {
    const isEmptied = removed.length > 2 && removed.length === counts.get(folder)?.length && !added.has(folder);
    if (isEmptied) {
      for (const offer of removed) {
        offer.doubts.push(lossDoubt(folder, `has lost all ${removed.length} of its files at once`));
      }
    }
  }
}

/** A hook or a status line waits with a new script that stays here, since it would fail on every other machine. */
export function doubtMissingScripts({ context: { home } }: Survey, offers: readonly Offer[]): void {
  const commands = offers.filter(({ kind, name, action }) =>
    kind === "setting" && action !== "removed" && /^hooks\.|\.command$/.test(name)
  );
  for (const { path, action, kind, doubts } of commands.length > 0 ? offers : []) {
    const secrets = doubts.filter(({ needs }) => needs === "person");
    if (action !== "added" || kind !== "file" || secrets.length === 0) continue;
    const named = new RegExp(`/${RegExp.escape(relative(home, path))}(?![\\w./-])`);
    for (const command of commands) if (named.test(JSON.stringify(command.value))) command.doubts.push(...secrets);
  }
}

/**
 * An edit of a list's item, and a rename, are a removal and an addition. Both go or neither does, so that the other
 * machines are left with one version.
 */
export function pairVersions(offers: readonly Offer[]): void {
  const settingOf = ({ kind, name, value = "" }: Offer): Setting => ({
    key: kind === "setting" ? name.split(".") : [kind],
    value,
  });
  const removals = offers.filter(({ action, value }) => action === "removed" && value !== undefined);
  const additions = offers.filter(({ action, value }) => action === "added" && value !== undefined);
  for (const removed of removals) {
    const suspects = removed.doubts.length > 0 ? additions : additions.filter(({ doubts }) => doubts.length > 0);
    for (const added of suspects.filter((each) => isOldVersionOf(settingOf(removed), settingOf(each)))) {
      removed.doubts = added.doubts = [...removed.doubts, ...added.doubts];
    }
  }
}
