import { hash } from "../../base/hash.ts";
import { canonicalJson } from "../../base/json.ts";
import { toLf } from "../../base/text.ts";
import { type Files, folderDigest } from "../../core/folder_files.ts";
import { type Side, sideOf } from "../../core/plan/compare.ts";
import type { Document } from "../../formats/frontmatter.ts";
import type { Item } from "../../sources/item.ts";
import type { Kind } from "../../sources/kinds.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { Survey } from "../survey.ts";

// An import of version 1 copied some items to the kit and left them in place, with no receipt. Its digest of such an
// original tells which side has changed since. Once one is taken on, its record goes.

export function originalOf(
  { resolved }: Survey,
  slot: string,
  { kind, name }: Item,
): { paths?: string[]; digest?: string } | undefined {
  return resolved.intent.originals?.[slot]?.[`${kind} ${name}`];
}

/** Returns the side that has changed an item since its original was left, given its digests in the kit and here. */
export function sideSinceImport(survey: Survey, slot: string, item: Item, kit: string, disk: string): Side | undefined {
  const digest = originalOf(survey, slot, item)?.digest;
  return sideOf({ base: digest === undefined ? undefined : { digest }, kit: { digest: kit }, disk: { digest: disk } });
}

export function forgetOriginals({ resolved }: Survey, { kind, name }: Item): void {
  for (const originals of Object.values(resolved.intent.originals ?? {})) delete originals[`${kind} ${name}`];
}

/** Returns a digest of what an agent would load from an item, whoever it is for and wherever it is installed. */
export function contentDigest(kind: Kind, { data, body }: Document, files: Files = new Map()): string {
  const ours = ["agents", "when", "alwaysApply", "installAs", "installAt"];
  const loaded = Object.fromEntries(Object.entries(data).filter(([key]) => !ours.includes(key)));
  const others = new Map([...files].filter(([name]) => name !== SKILL_FILE));
  return hash(canonicalJson([kind, loaded, toLf(body).trim(), folderDigest(others)]));
}
