import { sharedFormatOf } from "../../../installers/native/mod.ts";
import { isStatePath } from "../../agents/machine_state.ts";
import { Exit, type ExitCode, KitbagError } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { relative } from "../../base/path.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";
import type { Offer } from "../offer.ts";
import { Survey } from "../survey.ts";
import { fileOffer, isFree } from "./files.ts";

// What `import PATH` adds: a file or folder that the user names, whether or not a finder would take it.

/** Returns the offers of the files at `path` that nothing accounts for. Throws if it can be no part of a kit. */
export function namedOffers(survey: Survey, path: string, profile: string, force: boolean): Offer[] {
  const { disk, context: { home, kitbagHome }, gate: { kit } } = survey;
  const refuse = (exit: ExitCode, message: string, remedy: string): KitbagError =>
    new KitbagError(exit, message, { path, remedy });
  const real = disk.real(path);
  if ([kit, kitbagHome].some((own) => isWithin(disk.real(own), real) || isWithin(real, disk.real(own)))) {
    throw refuse(Exit.usage, "is part of the kit or of kitbag's home, or holds one of them", "Name a dotfile.");
  }
  if (survey.isInAccountedFolder(path) || !isFree(survey, path)) return [];
  const type = disk.typeOf(path);
  if (!type) throw refuse(Exit.usage, "does not exist", "Check the path.");

  const isSettings = (file: string): boolean => survey.homes.some((each) => sharedFormatOf(file, each, survey.context));
  const owner = survey.homeOf(path);
  const isState = (file: string): boolean =>
    owner !== undefined && isStatePath(owner.agent, relative(owner.folder, file));
  const isNew = (file: string): boolean =>
    isFree(survey, file) && !isSettings(file) && (isState(path) || !isState(file));
  const files = type === "folder" ? survey.walk(path, isNew) : [path].filter(isNew);
  const holdsOurs = survey.claims.some((claim) => isWithin(real, claim.path));
  if (owner) return (path === owner.folder ? [] : files).flatMap((file) => fileOffer(survey, file, profile));
  if (type === "folder" && survey.walk(path).length === 0) {
    throw refuse(Exit.refused, "holds no file", "Import it once it has one.");
  }
  if (holdsOurs || survey.homes.some(({ folder }) => isWithin(path, folder))) {
    const names = firstFew(files.map((file) => relative(path, file)), 5);
    if (files.length > 0) {
      survey.warn(path, `holds installed files, so these were not added: ${names}. Import them by name.`);
    }
    return [];
  }

  const repository = workTreeOf(disk, real)?.root;
  const isKeptThere = repository !== undefined &&
    (!isWithin(repository, disk.real(home)) || files.some((file) => survey.isInGit(file)));
  if (isKeptThere && !force) {
    throw refuse(Exit.conflict, `lives in the git work tree ${repository}`, "--force takes it over all the same.");
  }
  const declared = Object.keys(survey.profileOf({ profile })?.files ?? {});
  if (declared.some((destination) => absolutePath(destination, home, "/") === path)) {
    const remedy = `\`kitbag install files --profile ${profile}\` installs the kit's. ` +
      "For a version of this machine's own, give that destination a further entry with `when`.";
    throw refuse(
      Exit.conflict,
      `is in the \`files\` of the profile ${profile} already, but not installed here`,
      remedy,
    );
  }
  return files.flatMap((file) => fileOffer(survey, file, profile, path));
}
