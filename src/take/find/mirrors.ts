// Finds the notes, and the personal rules and skills, that a tracked repository has and the kit lacks.
import { trackedOwner, trackedOwnerOf } from "../../../installers/owners.ts";
import { isOpen } from "../../../installers/tracked/homes.ts";
import { isMirrored } from "../../../installers/tracked/mirrors.ts";
import { type Mirror, mirrorsOf } from "../../../installers/tracked/places.ts";
import { ignoredOf } from "../../base/git.ts";
import { basename, dirname, relative } from "../../base/path.ts";
import { isWithin, shellQuote } from "../../base/paths.ts";
import { decodeLossily, tryDecode } from "../../base/text.ts";
import { NOTE } from "../../core/artifact.ts";
import { pathsOf } from "../../core/origin.ts";
import type { Claim } from "../../core/plan/claims.ts";
import type { Difference } from "../../core/plan/compare.ts";
import { receiptsIn } from "../../core/receipts.ts";
import { NOTE_INDEX, withEntry } from "../../formats/notes.ts";
import { lossDoubt } from "../../gate/losses.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { doubtsAboutSkillFile } from "../doubts.ts";
import { type Offer, offerOfNew, placeOf } from "../offer.ts";
import { portableBytes } from "../portable.ts";
import type { Survey } from "../survey.ts";

/** Returns the paths of a mirror's things that are neither kitbag's nor the team's. */
function newPaths(survey: Survey, mirror: Mirror): string[] {
  const { disk, machine: { draft } } = survey;
  const { kind, live, at, isInWorkTree } = mirror;
  const found = kind === "instructions"
    ? [live].filter((path) => disk.typeOf(path) === "file")
    : kind === "skill"
    ? disk.list(live).map((name) => `${live}/${name}`).filter((path) => disk.lists(path, SKILL_FILE))
    : survey.walk(live).filter((path) => isMirrored(mirror, relative(live, path)));
  const unclaimed = found.filter((path) => !survey.isAccountedFor(path));
  if (unclaimed.length === 0) return [];
  if (!isInWorkTree) return unclaimed.filter((path) => isWithin(disk.real(live), disk.real(path)));
  const ofProject = new Set(receiptsIn(draft, at).map(({ path }) => path));
  return unclaimed.filter((path) => isOpen(disk, at, path) && !ofProject.has(disk.ownPath(path)));
}

/** A skill's main file is one offer. Each of its files that is in doubt is one of its own, and waits alone. */
function offersAt(survey: Survey, { kind, live, inKit }: Mirror, slot: string, path: string): Offer[] {
  const name = relative(live, path) || basename(path);
  const origin = inKit + path.slice(live.length);
  const read = (file: string) => {
    const bytes = portableBytes(survey.disk.bytes(file) ?? new Uint8Array(), survey.valuesFor(slot));
    const doubts = kind === "skill"
      ? doubtsAboutSkillFile(survey, path, relative(path, file), bytes)
      : survey.gate.doubtsAboutFile({ path: file, bytes });
    return { file, bytes, doubts };
  };
  const offerOf = (files: ReturnType<typeof read>[]): Offer => ({
    ...offerOfNew({ kind, name, path }, slot),
    settles: "into-kit",
    places: [{ path }, ...files.map(({ file }) => ({ path, file: relative(path, file) }))],
    value: files[0] && tryDecode(files[0].bytes),
    inKit: relative(survey.gate.kit, origin),
    doubts: files.flatMap(({ doubts }) => doubts),
    write(kit) {
      // Two clones may each have made a note of this name.
      const before = kind === NOTE ? new Uint8Array() : undefined;
      for (const { file, bytes } of files) {
        kit.edit(origin + file.slice(path.length), before, bytes, `${kind} ${name}`, survey.modeOf(file));
      }
    },
  });
  survey.accountFor(path);
  const main = read(kind === "skill" ? `${path}/${SKILL_FILE}` : path);
  const others = kind === "skill" ? survey.walk(path).filter((file) => file !== main.file).map(read) : [];
  const { true: sure = [], false: waiting = [] } = Object.groupBy(others, ({ doubts }) => `${doubts.length === 0}`);
  return [
    offerOf([main, ...sure]),
    ...waiting.map((each) => ({ ...offerOf([each]), path: each.file, doubts: [...each.doubts, ...main.doubts] })),
  ];
}

export function mirrorOffers(survey: Survey): Offer[] {
  return survey.tracked.flatMap((home) =>
    mirrorsOf(home, survey.context).flatMap((mirror) =>
      survey.orSkip(mirror.live, () => newPaths(survey, mirror)).flatMap((path) =>
        survey.orSkip(path, () => offersAt(survey, mirror, trackedOwner(home.slot, mirror.at), path))
      )
    )
  );
}

/** A new file in a work tree may be on its way to the team. Taken as personal, it would be hidden from git. */
export function doubtTeamFiles({ disk, context: { env } }: Survey, offers: readonly Offer[]): void {
  const added = offers.filter(({ action, kind, path }) =>
    action === "added" && kind !== NOTE && !/\.local\.\w+$/.test(path)
  );
  for (const [root, ofRoot] of Map.groupBy(added, ({ slot }) => trackedOwnerOf(slot)?.root)) {
    const inside = root === undefined ? [] : ofRoot.filter(({ path }) => isWithin(root, path));
    const ignored = ignoredOf(disk, { env, cwd: root }, inside.map(({ path }) => disk.ownPath(path)));
    for (const { path, doubts } of inside.filter(({ path }) => !ignored.has(disk.ownPath(path)))) {
      const remedy = `If it is yours alone, run \`kitbag push --only ${shellQuote(path)}\`. If not, commit it.`;
      doubts.push({ path, reason: "is new, and may be meant for the team", remedy, needs: "yes" });
    }
  }
}

/** A folder that has lost all its notes was reset, and its new index says nothing about the old ones. */
export function doubtLostNotes(offers: readonly Offer[], claims: readonly Claim[]): void {
  const notes = claims.filter(({ artifact, path }) =>
    artifact?.subject?.kind === NOTE && basename(path) !== NOTE_INDEX
  );
  const counts = Map.groupBy(notes, (claim) => dirname(placeOf(claim).path));
  const changed = offers.filter(({ kind, action }) => kind === NOTE && action !== "added");
  for (const [folder, ofFolder] of Map.groupBy(changed, ({ path }) => dirname(path))) {
    const lost = ofFolder.filter(({ action, path }) => action === "removed" && basename(path) !== NOTE_INDEX).length;
    if (lost < 2 || lost !== counts.get(folder)?.length) continue;
    for (const { doubts } of ofFolder) doubts.push(lossDoubt(folder, `has lost all ${lost} of its notes at once`));
  }
}

/** An edit of a note beats its deletion, and the note needs its line in the index again, which went with it. */
export function relistingOffers(offers: readonly Offer[], local: readonly Difference[]): Offer[] {
  const survivors = local.filter(({ claim: { artifact, receipt }, side, disk }) =>
    (artifact ?? receipt)?.subject?.kind === NOTE && (artifact ? side === "both" && !disk : disk)
  );
  return survivors.flatMap(({ claim: { path, artifact } }) => {
    const offer = offers.find((each) => each.kind === NOTE && (each.path === path || each.path === artifact?.path));
    const write: Offer["write"] = (kit) => {
      const note = pathsOf(artifact?.origin)[0] ?? `${kit.kit}/${offer?.inKit}`;
      const index = `${dirname(note)}/${NOTE_INDEX}`;
      const [text, listed] = [kit.bytes(note), kit.bytes(index)];
      if (!text || !listed) return;
      kit.write(index, withEntry(decodeLossily(listed), basename(note), decodeLossily(text)), `${NOTE} ${NOTE_INDEX}`);
    };
    return offer && basename(path) !== NOTE_INDEX
      ? { ...offer, action: "changed", places: [], doubts: [], isSilent: true, write }
      : [];
  });
}
