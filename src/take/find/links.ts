import { instructionFile, skillFolders } from "../../agents/loading/places.ts";
import { isStatePath } from "../../agents/machine_state.ts";
import { dirname, relative, resolve } from "../../base/path.ts";
import { abbreviateHome, isWithin } from "../../base/paths.ts";
import { type Home, sharedFolder } from "../homes.ts";
import { type Offer, offerOfNew } from "../offer.ts";
import { portable } from "../portable.ts";
import { Survey } from "../survey.ts";
import { walk } from "../walk.ts";

// Finds the links by which the agents' folders share things. Each becomes one of `ID.links`.

export function linkOffer(survey: Survey, home: Home, path: string, target: string): Offer {
  const name = isWithin(home.folder, path) ? relative(home.folder, path) : abbreviateHome(path, survey.context.home);
  return {
    ...offerOfNew({ kind: "link", name, path }, home.slot),
    value: target,
    write(kit) {
      kit.requireInPlace(home.profile);
      kit.set(kit.at(home.profile, home.agent.id, "links", name), portable(target, survey.valuesFor(home.slot)));
    },
  };
}

export function linkOffers(survey: Survey): Offer[] {
  const { disk, context, homes } = survey;
  const shared = sharedFolder(context);
  const sharer = homes.find((home) => skillFolders(home, context).some((folder) => isWithin(shared, folder))) ??
    homes[0];
  const roots = [...homes.map(({ folder }) => folder), ...sharer ? [shared] : []];
  const isState = (path: string): boolean => {
    const home = survey.homeOf(path);
    return isStatePath(home?.agent, relative(home?.folder ?? shared, path));
  };
  const isInSetUp = (path: string): boolean => roots.some((root) => isWithin(root, path)) && !isState(path);

  const offers: Offer[] = [];
  const offer = (path: string, target: string): void => {
    const home = survey.homeOf(path) ?? sharer;
    if (home) offers.push(linkOffer(survey, home, path, target));
    survey.accountFor(path);
  };
  const outward: string[] = [];
  const enter = (path: string): boolean => {
    if (isState(path) || !disk.typeOf(path)) return false;
    const isAccountedFor = survey.isAccountedFor(path);
    const node = disk.status(disk.ownPath(path))?.type === "link" ? disk.node(disk.ownPath(path)) : null;
    if (node?.type === "link") {
      const target = resolve(dirname(path), node.target);
      const staysInSetUp = isInSetUp(target) && disk.real(target) === disk.real(path);
      if (staysInSetUp && !isAccountedFor) offer(path, node.target);
      if (staysInSetUp) return false;
      outward.push(path);
    }
    // A link inside a skill is one of that skill's files.
    return !isAccountedFor && disk.typeOf(path) === "folder" &&
      !["SKILL.md", ".git"].some((name) => disk.lists(path, name));
  };
  for (const root of roots) walk(disk, root, { enter });

  // Two links into a folder of dotfiles may lead to one thing. On another machine the second leads to the first.
  const anchors = [...roots];
  const depthOf = (path: string): number => disk.real(path).length;
  const instructions = homes.map((home) => instructionFile(home, context));
  for (const path of outward.sort((a, b) => depthOf(a) - depthOf(b))) {
    if (survey.isInAccountedFolder(path) || instructions.includes(path)) continue;
    const real = disk.real(path);
    const twin = anchors.filter((anchor) => isWithin(disk.real(anchor), real) && !isWithin(anchor, path))
      .map((anchor) => anchor + real.slice(disk.real(anchor).length)).find(isInSetUp);
    const hasClaims = survey.isAccountedFor(path) ||
      survey.claims.some(({ artifact }) => artifact && isWithin(path, artifact.path));
    if (twin === undefined || hasClaims) anchors.push(path);
    else offer(path, relative(dirname(path), twin));
  }
  return offers;
}
