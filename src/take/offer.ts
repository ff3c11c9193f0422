import { Disk } from "../base/disk.ts";
import { type Notice, orElse } from "../base/errors.ts";
import type { Json } from "../base/json.ts";
import { shellQuote } from "../base/paths.ts";
import type { Artifact, Part } from "../core/artifact.ts";
import type { Claim } from "../core/plan/claims.ts";
import type { Difference } from "../core/plan/compare.ts";
import type { Taken } from "../core/plan/options.ts";
import { type Nameable, nameableOf } from "../engine/naming.ts";
import type { Doubt } from "../gate/doubt.ts";
import { KitWriter } from "./kit_writer.ts";
import type { LocalChange } from "./local_change.ts";

/** A place on this machine, as an artifact or a receipt names it. */
export interface Place {
  path: string;
  part?: Part;
  /** In a copied folder, the file's name. */
  file?: string;
}

/** A local change, with all that it takes to put it in the kit. */
export interface Offer extends LocalChange {
  places: Place[];
  /** What the places are once it is taken. */
  settles: Taken;
  /** Its text or value. For a removal, that is what the kit has. */
  value?: Json;
  /** The kit's version, where that has changed too. */
  theirs?: Json;
  /** For an item or a file that is new, the end of its path in a kit. */
  inKit?: string;
  isSelfSaved?: boolean;
  /** It was a conflict, and what it writes follows the side that the user named. */
  isSettled?: boolean;
  /** It is a file that was added to an installed folder. */
  isNewFile?: boolean;
  doubts: Doubt[];
  /** It changes only this machine's records, so nobody is told or asked. */
  isSilent?: boolean;
  /** Writes this machine's version to the kit. An offer that has no way into the kit has none. */
  write?(kit: KitWriter): void;
  /** Gives the kit's version this place, where no artifact has it yet. */
  giveUp?(kit: KitWriter): void;
  /** For an edit that may spoil the kit: whether the artifacts, with it written, give what is here. */
  verify?(artifacts: readonly Artifact[]): boolean;
}

/** Returns the `conflict` of something that both this machine and the kit have changed. */
export function bothChanged(name: string, what = "The kit has changed it too"): string {
  const word = shellQuote(name);
  return `${what}. \`kitbag push --mine ${word}\` keeps yours, and \`kitbag push --theirs ${word}\` takes the kit's.`;
}

/** Returns the `conflict` of an edit that has no way into the kit. */
export function belongsIn(origin: string, name: string, reason: string): string {
  return `${reason}. Make the change in ${origin}, then run \`kitbag sync --force --only ${shellQuote(name)}\`.`;
}

export function placeOf({ artifact, receipt, path, part, editedAs }: Claim, file?: string): Place {
  return { path: artifact?.path ?? receipt?.via ?? path, part: editedAs ?? part, file };
}

/** Returns what every offer has that comes from a difference. */
export function offerAt({ claim, file, disk, kit, base }: Difference): Offer {
  const thing = nameableOf(claim, file);
  const isAdded = !kit && !base && file === undefined;
  return {
    ...thing,
    action: !disk && file === undefined ? "removed" : isAdded ? "added" : "changed",
    slot: thing.slot ?? "",
    places: [placeOf(claim, file)],
    settles: "into-kit",
    isNewFile: !kit && !base && file !== undefined,
    doubts: [],
  };
}

/** Returns what every offer has that a finder makes. What was found keeps its bytes, however the kit would spell it. */
export function offerOfNew(thing: Nameable, slot: string, part?: Part): Offer {
  return { ...thing, action: "added", slot, places: [{ path: thing.path, part }], settles: "as-it-is", doubts: [] };
}

/** Returns the notices, less those of kept edits that one of the offers stands for. */
export function withoutEditsOf(offers: readonly Offer[], notices: readonly Notice[], disk: Disk): Notice[] {
  const paths = new Set(offers.flatMap(({ path }) => orElse(() => [disk.ownPath(path), disk.real(path)]) ?? []));
  return notices.filter(({ level, path = "", cause }) =>
    level !== "edited" || cause === "held-update" || !paths.has(path)
  );
}
