import { trackedOwnerOf } from "../../installers/owners.ts";
import { isWithin } from "../base/paths.ts";
import { decodeLossily } from "../base/text.ts";
import { NOTE } from "../core/artifact.ts";
import type { Origin } from "../core/origin.ts";
import type { Difference } from "../core/plan/compare.ts";
import { receiptsIn } from "../core/receipts.ts";
import { isNamed, type Nameable, nameableOf } from "../engine/naming.ts";
import type { Comparison } from "../engine/plan_scope.ts";
import { stampsIn } from "../formats/markers.ts";
import { Gate } from "../gate/mod.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import { deletionOffers } from "./back/deletions.ts";
import { textOffer, type WinnerOf } from "./back/texts.ts";
import { doubtEmptiedFolders, doubtMissingScripts, pairVersions } from "./doubts.ts";
import { choiceOffers } from "./find/choices.ts";
import { fileOffers } from "./find/files.ts";
import { instructionOffers } from "./find/instructions.ts";
import { itemOffers } from "./find/items.ts";
import { liftOffer } from "./find/lift.ts";
import { linkOffer, linkOffers } from "./find/links.ts";
import { doubtLostNotes, doubtTeamFiles, mirrorOffers, relistingOffers } from "./find/mirrors.ts";
import { namedOffers } from "./find/named.ts";
import { pluginOffers } from "./find/plugins.ts";
import { givenUp, historiesOf, KitHistory, oldCopyDoubt } from "./history.ts";
import { bothChanged, type Offer, offerAt, placeOf } from "./offer.ts";
import { serverOffers } from "./servers.ts";
import { settingOffers } from "./settings.ts";
import { Survey } from "./survey.ts";

// Turns one comparison of a scope into offers: the differences by their origins, and what finders see beside them.

export interface OfferOptions {
  /** The changes that the user named, by `--only` or by their paths. */
  only?: readonly string[];
  /** The conflicts that the user settles for this machine's side. */
  mine?: readonly string[];
  /** Those that they settle for the kit's. */
  theirs?: readonly string[];
  /** Files and folders to add, whether or not a finder would. */
  paths?: readonly string[];
  /** The profile that gets a dotfile of `paths`. */
  profile?: string;
  force?: boolean;
  /** It starts to track a repository, so it takes what tracked repositories have, and nothing else. */
  tracks?: boolean;
  /** What is here as an earlier state of the kit had it is given up, with a backup. */
  dropsOld?: boolean;
}

export function isAmong(thing: Nameable, names: readonly string[] = []): boolean {
  return names.some((name) => isNamed(thing, name));
}

/** Something that the kit has dropped was changed here. If the user keeps theirs, a finder takes it as new. */
function droppedOffer(difference: Difference): Offer[] {
  const { disk, claim: { receipt } } = difference;
  if (!disk || !receipt?.subject || receipt.subject.kind === NOTE) return [];
  const offer = offerAt(difference);
  return [{
    ...offer,
    places: [placeOf(difference.claim)],
    value: disk.value ?? decodeLossily(disk.content?.()),
    theirs: "",
    conflict: bothChanged(offer.name, "The kit no longer has it"),
    write: () => {},
  }];
}

/** A fresh clone has no base. Output that names the same sources as the kit's own was made from the kit as it is. */
function withCommittedBase(difference: Difference): Difference {
  const { base, kit, disk } = difference;
  const [made, here] = [kit, disk].map((version) => stampsIn(decodeLossily(version?.content?.())));
  return !base && kit && disk && made === here ? { ...difference, base: kit, side: "disk" } : difference;
}

function changedOffers(
  survey: Survey,
  local: readonly Difference[],
  history: (slot: string) => KitHistory | undefined,
  winnerOf: WinnerOf,
): Offer[] {
  // What a link led to has moved or is away, and that is no change to the set-up.
  const isDangling = (path: string): boolean =>
    survey.disk.status(survey.disk.ownPath(path)) !== null && !survey.disk.typeOf(path);
  const whole = local.filter(({ claim: { artifact } }) =>
    artifact && artifact.kind !== "entry" && !["made", "derived"].includes(artifact.origin.via) &&
    (artifact.kind === "link" || !isDangling(artifact.path))
  );
  const isDeletion = ({ disk, file }: Difference): boolean => !disk && file === undefined;
  const edits = whole.filter((each) => !isDeletion(each)).flatMap((difference): Offer[] => {
    const { claim: { artifact, path }, disk, base } = difference;
    if (!artifact) return [];
    if (artifact.kind !== "link") {
      return survey.orSkip(
        path,
        () => [textOffer(survey, difference, artifact, base ? undefined : history(offerAt(difference).slot), winnerOf)],
      );
    }
    return [changedLink(survey, difference, decodeLossily(disk?.content?.()))];
  });
  return [...deletionOffers(survey, whole.filter(isDeletion), survey.claims), ...edits];
}

function changedLink(survey: Survey, difference: Difference, target: string): Offer {
  const offer = offerAt(difference);
  const home = survey.homes.find(({ slot }) => slot === offer.slot);
  const isLink = survey.disk.status(difference.claim.path)?.type === "link";
  if (!home || !isLink) {
    const remedy =
      `Move it away and run \`kitbag sync\`, or take it out of \`links\` in the kit and run \`kitbag push\`.`;
    return { ...offer, conflict: `The kit has a link there. ${remedy}` };
  }
  const conflict = difference.side === "both" ? bothChanged(offer.name) : undefined;
  const theirs = conflict && decodeLossily(difference.kit?.content?.());
  return { ...linkOffer(survey, home, offer.path, target), action: "changed", conflict, theirs };
}

/** Returns every offer of a scope, and the survey that found them. */
export function offersOf(
  { resolved, report }: Comparison,
  gate: Gate,
  options: OfferOptions = {},
): { survey: Survey; offers: Offer[] } {
  const { intent, machine, scope } = resolved;
  const { only, mine, theirs, paths = [], profile = DEFAULT_PROFILE, force = false } = options;
  const local = report.differences.filter(({ side }) => side !== "kit").map((each) =>
    scope === USER ? each : withCommittedBase(each)
  );
  const dropped = local.filter(({ claim }) => !claim.artifact);
  // An edit of a note beats another machine's deletion of it.
  const isKept = (thing: Nameable): boolean => thing.kind === NOTE || isAmong(thing, mine);
  const released = new Set(
    dropped.filter(({ claim, file }) => isKept(nameableOf(claim, file))).map(({ claim }) => claim.id),
  );
  const survey = new Survey(resolved, report.claims.filter(({ id }) => !released.has(id)), gate);

  const hasNoReceipts = resolved.profiles.size > 0 && receiptsIn(machine.draft, scope).length === 0;
  const metKitAt = hasNoReceipts && scope === USER ? machine.context.now.toISOString() : intent.metKitAt;
  const history = historiesOf(survey, metKitAt);

  const winnerOf: WinnerOf = ({ claim, file, side }) => {
    const thing = nameableOf(claim, file);
    return side !== "both" ? undefined : isAmong(thing, mine) ? "ours" : isAmong(thing, theirs) ? "theirs" : undefined;
  };

  // Each finder passes over what an earlier one has accounted for.
  const ofOrigin = (via: Origin["via"]): Difference[] =>
    local.filter(({ claim: { artifact } }) => artifact?.kind === "entry" && artifact.origin.via === via);
  const isUninstalled = (slot: string): boolean => /^\S+$/.test(slot) && !resolved.records.has(slot);
  const links = linkOffers(survey);
  const [settings, settingTexts] = settingOffers(survey, ofOrigin("entry"));
  let offers = [
    ...changedOffers(survey, local, history, winnerOf),
    ...dropped.flatMap(droppedOffer).filter(({ slot }) => !isUninstalled(slot)),
    ...instructionOffers(survey, force),
    ...pluginOffers(survey),
    ...itemOffers(survey, force),
    ...links,
    ...settings,
    ...serverOffers(survey, ofOrigin("server")),
  ];
  if (scope === USER) {
    offers.push(...mirrorOffers(survey));
    offers.push(...fileOffers(survey, settingTexts, offers), ...choiceOffers(survey));
    const lifted = paths.flatMap((path) => liftOffer(survey, path));
    offers = [...offers.filter(({ path }) => !lifted.some((each) => each.path === path)), ...lifted];
    const isOffered = (path: string): boolean => offers.some((offer) => isWithin(offer.path, path));
    offers.push(
      ...paths.filter((path) => !isOffered(path)).flatMap((path) => namedOffers(survey, path, profile, force)),
    );
  }

  offers = offers.map((offer) => {
    const mayBeOld = offer.places.length > 0 && (offer.action === "added" || offer.theirs !== undefined);
    const isOld = mayBeOld && !isAmong(offer, only) && history(offer.slot)?.isOldCopy(offer);
    // A note that Claude deleted stays deleted.
    if (isOld && (options.dropsOld || offer.kind === NOTE)) return givenUp(offer);
    return isOld && offer.action === "added" ? { ...offer, doubts: [...offer.doubts, oldCopyDoubt(offer)] } : offer;
  });
  offers.push(...relistingOffers(offers, local));
  if (options.tracks) offers = offers.filter(({ slot }) => trackedOwnerOf(slot));
  else doubtTeamFiles(survey, offers);
  doubtLostNotes(offers, survey.claims);
  doubtEmptiedFolders(offers, survey.claims);
  doubtMissingScripts(survey, offers);
  pairVersions(offers);
  return { survey, offers: offers.filter((offer) => !isAmong(offer, intent.kept)) };
}
