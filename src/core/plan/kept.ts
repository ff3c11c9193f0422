import type { Notice } from "../../base/errors.ts";
import { hash } from "../../base/hash.ts";
import { dirname } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import { maskText } from "../../base/secrets.ts";
import { itemOf } from "../artifact.ts";
import { isOwn, pathsOf } from "../origin.ts";
import { partName } from "../parts.ts";
import type { Claim } from "./claims.ts";
import type { Difference } from "./compare.ts";

/** Identifies a hand edit as it is now, so that a yes replaces it and no later one. */
export function editId({ id }: Claim, file: string | undefined, state: string): string {
  return hash([id, file, state].join("\0"));
}

/** Returns the notice for a local change that a run keeps. `state` is what a yes would replace. */
export function keptNotice({ claim, file, disk, base, side }: Difference, state: string, isPushed: boolean): Notice {
  const { artifact, part, receipt } = claim;
  const path = file === undefined ? claim.path : `${claim.path}/${file}`;
  const isEdit = disk !== undefined && disk.digest !== base?.digest;
  const change = isEdit ? "edit" : disk ? "change of its mode" : "deletion";
  const listed = itemOf(part);
  const item = typeof listed === "string" ? listed : undefined;
  const named = part && (item === undefined ? partName(part) : `${partName(part).slice(0, -2)} ${maskText(item)}`);
  const what = part && part.kind !== "document"
    ? `kept your ${change} ${isEdit ? "to" : "of"} ${named}`
    : `kept your ${change}`;
  const edit = isEdit ? editId(claim, file, state) : undefined;
  if (!artifact) {
    const effect = receipt?.replaced ? "puts back what you had before" : "removes it";
    // A folder that stays whole has no one file that a yes would replace.
    const staysWhole = file !== undefined && state === "";
    const standing = staysWhole ? "It was to go, but all of it stays, and still loads" : "It is no longer installed";
    const message = `${what}. ${standing}. \`kitbag sync --force\` ${effect}, with a backup.`;
    return { level: "edited", path, message, edit };
  }
  const [first, second] = pathsOf(artifact.origin);
  const origin = second === undefined ? first && [first, file ?? []].flat().join("/") : dirname(first ?? "");
  const name = shellQuote(item ?? artifact.subject?.name ?? path);
  const hasWayBack = isOwn(artifact.origin) || ["joined", "fetched"].includes(artifact.origin.via);
  if (side === "both" && isPushed && hasWayBack) {
    const message = `${what}, though ${origin} has another version. \`kitbag push\` merges the two or shows both, ` +
      `and \`kitbag sync --force --only ${name}\` takes the kit's, with a backup.`;
    return { level: "edited", path, message, edit };
  }
  const push = isPushed && hasWayBack ? "`kitbag push` takes that, and " : "";
  const message = isEdit
    ? `${what}. ${origin ? `It belongs in ${origin}. ` : ""}${push}\`kitbag sync --force\` replaces it, with a backup.`
    : `${what}. ${push}\`kitbag sync --force --only ${name}\` takes it back.`;
  return { level: "edited", path, message, edit };
}
