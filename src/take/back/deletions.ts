import { pathOfPlace } from "../../../installers/content/in_place.ts";
import { type AgentInstall, declaredAt, type SourceItems } from "../../../installers/installer.ts";
import { trackedOwnerOf } from "../../../installers/owners.ts";
import { dirname } from "../../base/path.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { type Artifact, NOTE } from "../../core/artifact.ts";
import { pathsOf } from "../../core/origin.ts";
import type { Claim } from "../../core/plan/claims.ts";
import type { Difference } from "../../core/plan/compare.ts";
import { linkIntoRepository } from "../../core/plan/places.ts";
import { withOwnList } from "../../formats/own_keys.ts";
import { lossDoubt } from "../../gate/losses.ts";
import type { Profile } from "../../kit/profile.ts";
import type { Item } from "../../sources/item.ts";
import { mainFileOf, SKILL_FILE } from "../../sources/skill.ts";
import { isInherited, removeListed } from "../files.ts";
import { KitWriter } from "../kit_writer.ts";
import { bothChanged, type Offer, offerAt } from "../offer.ts";
import { Survey } from "../survey.ts";

// The way back for an item, or a file that a manifest lists, that was deleted here.

/** Returns the installs that get the item at `origin`, with that item. */
function holdersOf({ resolved }: Survey, origin: string): { install: AgentInstall; item: Item; source: SourceItems }[] {
  return resolved.agentInstalls.flatMap((install) =>
    install.sources.flatMap((source) =>
      source.items.filter((item) => source.show(item.origin) === origin).map((item) => ({ install, item, source }))
    )
  );
}

export function itemAt(survey: Survey, origin: string): Item | undefined {
  return holdersOf(survey, origin)[0]?.item;
}

function disable(kit: KitWriter, profile: Profile, name: string): void {
  // A list replaces the one that it inherits, so it starts from that one.
  const place = declaredAt(profile, "disabled");
  kit.set(place, [...new Set([...[kit.get(place) ?? profile.disabled ?? []].flat(), name])]);
}

/** An item's copies on this machine, by whether they are still there. */
type Copies = Partial<Record<"kept" | "deleted", Artifact[]>>;

/** Takes an item from the agents that have no copy of it left. */
function removeItem(survey: Survey, kit: KitWriter, origin: string, { kept = [], deleted = [] }: Copies): void {
  const holders = holdersOf(survey, origin);
  const { item, source } = holders[0] ?? {};
  if (!item || !source) return;
  const label = `${item.kind} ${item.name}`;
  const hasOriginal = ([slot, originals]: [string, object]): string[] => Object.hasOwn(originals, label) ? [slot] : [];
  // Each copy of a rule names every agent that gets the rule, so its place tells whose copy it is.
  const liesIn = (folder: string) => ({ path, origin }: Artifact): boolean =>
    origin.via === "joined" && isWithin(folder, path);
  const hasLostItsOwn = (owner: string): boolean =>
    holders.some(({ install: { folder, owner: each } }) =>
      each === owner && deleted.some(liesIn(folder)) && !kept.some(liesIn(folder))
    );
  const keepers = [
    ...kept.flatMap(({ owners = [] }) => owners).filter((owner) => !hasLostItsOwn(owner)),
    ...Object.entries(survey.resolved.intent.originals ?? {}).flatMap(hasOriginal),
  ];
  const losers = holders.map(({ install }) => install).filter(({ owner }) => !keepers.includes(owner));
  const keeping = survey.resolved.agentInstalls.filter(({ owner }) => keepers.includes(owner));
  if (source.isOwn && keeping.length === 0) {
    kit.remove(origin, label);
    // Git keeps no empty folder, and a manifest still lists this one.
    if (!kit.holdsFile(item.plugin.root)) kit.write(`${item.plugin.root}/.gitkeep`, "", undefined);
    return;
  }
  const isKeptInAnotherProfile = ({ agent }: AgentInstall): boolean => keeping.some((other) => other.agent === agent);
  for (const { profile } of source.isOwn ? losers.filter(isKeptInAnotherProfile) : losers) {
    if (source.isAdded || !profile) survey.resolved.intent.disabled[item.name] = true;
    else disable(kit, profile, item.name);
  }
  if (!source.isOwn || losers.some(isKeptInAnotherProfile)) return;

  const { machine, context: { home } } = survey;
  const listed = item.agents ??
    [...losers, ...keeping].flatMap(({ profile, agent }) => [agent.id, ...profile?.installers ?? []]);
  const agents = [...new Set(listed.flatMap((id) => machine.agent(id)?.id ?? []))]
    .filter((id) => !losers.some(({ agent }) => agent.id === id));
  const wasDeleted = (named: string): boolean =>
    holders.some(({ install }) => {
      const path = pathOfPlace(named, install, home);
      return path !== undefined && !kept.some((artifact) => artifact.path === path);
    });
  const installAt = item.installAt?.filter((named) => !wasDeleted(named));
  const path = mainFileOf(item);
  const text = withOwnList(decodeLossily(kit.bytes(path)), "agents", agents.sort());
  kit.write(path, withOwnList(text, "installAt", installAt?.length ? installAt : undefined), label);
}

/** `differences` are deletions of whole artifacts, and `claims` all that the scope has. */
export function deletionOffers(survey: Survey, differences: readonly Difference[], claims: readonly Claim[]): Offer[] {
  const deleted = new Set(differences.map(({ claim }) => claim.artifact));
  const copiesOf = (origin: string): Copies =>
    Object.groupBy(
      claims.flatMap(({ artifact }) => artifact && pathsOf(artifact.origin).includes(origin) ? artifact : []),
      (artifact) => deleted.has(artifact) ? "deleted" : "kept",
    );
  return differences.flatMap((difference): Offer[] => {
    const { side, kit, claim: { artifact, receipt } } = difference;
    if (!artifact) return [];
    const { origin, path } = artifact;
    const offer = offerAt(difference);
    // Another machine's edit of a note beats its deletion here.
    if (offer.kind === NOTE && side === "both") return [{ ...offer, settles: "given-up", isSilent: true }];
    const origins = pathsOf(origin);
    const text = decodeLossily(artifact.kind === "folder" ? artifact.files.get(SKILL_FILE)?.bytes : kit?.content?.());
    const write = (writer: KitWriter): void => {
      if (trackedOwnerOf(offer.slot)) writer.remove(origins[0] ?? "", artifact.label ?? offer.name);
      else if (origin.via !== "joined" && "declared" in origin && origin.declared) {
        if (artifact.kind === "link") writer.unset({ ...origin.declared, key: [...origin.declared.key, offer.name] });
        else removeListed(writer, origin.path, origin.declared, offer.name);
      } else for (const each of origins) removeItem(survey, writer, each, copiesOf(each));
    };
    const isInheritedFile = origin.via === "copy" && origin.declared?.key[1] === "files" &&
      isInherited(new KitWriter(survey.machine, origin.declared.kit), artifact, origin.declared);
    if (isInheritedFile) {
      return [{
        ...offer,
        conflict: `Its profile inherits it. Delete ${origin.path} for all profiles, or run \`kitbag keep ${
          shellQuote(path)
        }\`.`,
      }];
    }
    // Stow takes its links away when a package is given up.
    const wasLink = receipt?.stays === "link" && !linkIntoRepository(survey.disk, survey.context.home, dirname(path));
    const isOfSeveral = origins.length > 1 || artifact.kind === "block";
    return [{
      ...offer,
      value: text,
      ...side === "both" && { conflict: bothChanged(offer.name, "The kit has changed it since"), theirs: text },
      doubts: isOfSeveral
        ? [lossDoubt(path, `has lost ${artifact.label ?? "a block"} at once`)]
        : wasLink
        ? [lossDoubt(path, "was a link, and is gone")]
        : [],
      write,
    }];
  });
}
