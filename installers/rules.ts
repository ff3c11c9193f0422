import { basename, dirname } from "node:path";
import type { RulePlace } from "../agents/agent.ts";
import type { Artifact } from "../core/artifact.ts";
import { outsideBlocks } from "../core/editors/block.ts";
import { inFile } from "../core/errors.ts";
import { byText } from "../core/paths.ts";
import { counted } from "../core/words.ts";
import { vaultIn } from "../kit/vault.ts";
import type { Rule } from "../sources/item.ts";
import { inertText, ruleText } from "./rule_text.ts";
import { type Facts, loadingOf, ownersOf, placePath, type Seat, type Wanted, wantedOf } from "./seat.ts";

function warnIfHidden(seat: Seat, place: RulePlace, facts: Facts): void {
  const hider = place.hiddenBy?.map((declared) => placePath(declared, seat, facts)).find((path) =>
    facts.disk.typeOf(path) === "file" && (place.hiddenByEmpty || facts.disk.text(path)?.trim())
  );
  if (!hider) return;
  const message = `hides ${
    basename(place.file)
  } from ${seat.agent.name}, and our rules with it. Merge it into that file and delete it.`;
  facts.notices.push({ level: "warning", path: hider, message });
}

function vaultLine({ vault }: Seat, path: string, facts: Facts): string[] {
  if (!vault) return [];
  const own = vaultIn(inFile(path, () => outsideBlocks(facts.disk.text(path) ?? "")), facts.context.home);
  if (own === vault.path || (own && !vault.chosen)) return [];
  if (own) {
    facts.notices.push({
      level: "warning",
      path,
      message: `your own "Brain vault:" line names ${own}, not ${vault.path}`,
    });
  }
  return [inertText(`Brain vault: ${vault.path}`)];
}

export function ruleArtifacts(seats: readonly Seat[], facts: Facts): Artifact[] {
  return seats.flatMap((seat): Artifact[] => {
    const [place] = loadingOf(seat, facts).rules;
    if (!place) return [];
    const path = placePath(place.file, seat, facts);
    const rules: Wanted<Rule>[] = wantedOf([seat], "rule").sort((a, b) =>
      byText(`${a.item.name}.md`, `${b.item.name}.md`)
    );
    const texts = [...vaultLine(seat, path, facts), ...rules.map(({ item }) => ruleText(item))].filter(Boolean);
    if (texts.length === 0) return [];
    warnIfHidden(seat, place, facts);
    return [{
      kind: "block",
      path,
      name: "rules",
      text: texts.join("\n\n"),
      label: counted(rules.length, "rule"),
      origin: rules[0] && (rules.length === 1 ? rules[0].item.origin : dirname(rules[0].item.origin)),
      owners: [seat.owner, ...ownersOf(rules)],
      limit: place.limit === undefined ? undefined : { bytes: place.limit, reader: seat.agent.name },
    }];
  });
}
