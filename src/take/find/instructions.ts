import { instructionFile } from "../../agents/loading/places.ts";
import { withoutFrontmatter } from "../../agents/loading/scoping.ts";
import { Exit, inFile, orElse } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily, encode } from "../../base/text.ts";
import { readOutsideBlocks } from "../../formats/block.ts";
import { parseDocument } from "../../formats/frontmatter.ts";
import { unionOfLines } from "../../formats/union.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { nativeOf } from "../../kit/profile.ts";
import type { Item } from "../../sources/item.ts";
import type { Home } from "../homes.ts";
import { KitWriter } from "../kit_writer.ts";
import { type Offer, offerOfNew } from "../offer.ts";
import { portable } from "../portable.ts";
import { Survey } from "../survey.ts";
import { contentDigest, forgetOriginals, originalOf, sideSinceImport } from "./originals.ts";

// Finds an agent's own instruction file, such as CLAUDE.md. It becomes one document of the kit, `ID.instructions`.

/** Returns the rules that an import of version 1 made of this file, the main one first. */
function rulesMadeOf(survey: Survey, home: Home, path: string, text: string): Item[] {
  const { resolved, disk } = survey;
  const rules = resolved.sources.all().flatMap(({ isOwn, ref, items }) =>
    isOwn && ref.profile === home.profile ? items : []
  )
    .filter(({ kind, installAt, agents }) =>
      kind === "rule" && !installAt && (agents?.includes(home.agent.id) ?? true)
    );
  const linesIn = (of: string): Set<string> => new Set(of.split("\n").map((line) => line.trim()).filter(Boolean));
  const isMain = ({ name }: Item): boolean => /(?:^|-)instructions(?:-|$)/.test(name);
  const isAlike = ({ origin }: Item): boolean => {
    const written = linesIn(withoutFrontmatter(disk.text(origin) ?? ""));
    return written.intersection(linesIn(portable(text, survey.valuesFor(home.slot)))).size * 2 > written.size;
  };
  const stoodFor = (rule: Item): boolean => originalOf(survey, home.slot, rule)?.paths?.includes(path) ?? false;
  return rules.filter((rule) => stoodFor(rule) || (isMain(rule) && isAlike(rule))).sort((a, b) =>
    Number(isMain(b)) - Number(isMain(a))
  );
}

/** Returns the path in the kit for a document. Equal text is one file. */
export function instructionsPlace(kit: KitWriter, { agent, profile }: Home, text: string): string {
  const folder = `${kit.kit}/instructions`;
  const held = kit.machine.draft.list(kit.machine.disk.real(folder));
  const equal = held.find((name) => decodeLossily(kit.bytes(`${folder}/${name}`)) === text);
  const base = profile === DEFAULT_PROFILE ? agent.id : `${agent.id}-${profile}`;
  const names = [base, ...held.map((_, index) => `${base}-${index + 2}`)].map((name) => `${name}.md`);
  return `instructions/${equal ?? names.find((name) => kit.isFree(`${folder}/${name}`))}`;
}

function instructionOffer(survey: Survey, home: Home, path: string, takesOver: boolean): Offer[] {
  const { disk, gate, resolved } = survey;
  const live = inFile(path, () => readOutsideBlocks(disk.text(path) ?? ""));
  if (live === undefined) return [];
  const written = portable(live, survey.valuesFor(home.slot));
  const rules = rulesMadeOf(survey, home, path, live);
  const [main] = rules;
  const inKit = main && decodeLossily(disk.bytes(main.origin));
  const ofRule = inKit === undefined ? undefined : withoutFrontmatter(inKit).trimStart();
  const here = contentDigest("rule", parseDocument(`---\n---\n${written}`, path, Exit.refused));
  const side = main ? sideSinceImport(survey, home.slot, main, contentDigest("rule", main.document), here) : "disk";
  const isAsLeft = main !== undefined && originalOf(survey, home.slot, main)?.digest === here;
  if (isAsLeft && !takesOver) return [];
  const text = ofRule === undefined || !side || side === "disk"
    ? written
    : side === "kit"
    ? ofRule
    : unionOfLines(ofRule, written);
  // The other agents that got the rule get the document in its place.
  const others = resolved.agentInstalls.filter(({ agent, sources, profile }) =>
    profile && !nativeOf(profile, agent.id).instructions &&
    sources.some(({ items }) => items.some(({ origin }) => origin === main?.origin))
  );
  return [{
    ...offerOfNew({ kind: "instructions", name: basename(path), path }, home.slot, { kind: "document" }),
    ...main && { action: "changed", settles: "into-kit" },
    value: live,
    doubts: gate.doubtsAboutFile({
      path,
      bytes: encode(written),
      before: inKit === undefined ? undefined : encode(inKit),
    }),
    write(kit) {
      const named = instructionsPlace(kit, home, text);
      kit.write(`${kit.kit}/${named}`, text, "instructions");
      kit.requireInPlace(home.profile);
      for (const { agent, profile } of others) {
        const place = kit.at(profile?.name ?? home.profile, agent.id, "instructions");
        kit.set(place, kit.get(place) ?? named);
      }
      kit.set(kit.at(home.profile, home.agent.id, "instructions"), named);
      for (const rule of rules) {
        kit.remove(rule.origin, `rule ${rule.name}`);
        forgetOriginals(survey, rule);
      }
    },
  }];
}

/** With `takesOver`, an original that an import of version 1 left in place is taken on though it has not changed. */
export function instructionOffers(survey: Survey, takesOver: boolean): Offer[] {
  const { disk, context } = survey;
  const files = survey.homes.flatMap((home) => {
    const path = instructionFile(home, context);
    return path !== undefined && orElse(() => disk.typeOf(path)) === "file" ? { home, path } : [];
  });
  const isClaimed = (path: string): boolean =>
    survey.partsIn(path).some(({ part }) => part?.kind === "document") ||
    survey.claims.some(({ artifact, path: at }) =>
      artifact?.kind === "file" && [disk.ownPath(path), disk.real(path)].includes(at)
    ) ||
    isWithin(disk.real(survey.gate.kit), disk.real(path));
  const unclaimed = files.filter(({ path }) => !isClaimed(path));
  return unclaimed.flatMap(({ home, path }) => {
    for (const each of [path, disk.real(path)]) survey.accountFor(each);
    return survey.orSkip(path, () => instructionOffer(survey, home, path, takesOver));
  });
}
