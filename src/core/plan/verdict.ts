import type { Receipt } from "../receipts.ts";

/** What the disk holds at an artifact's place. */
export interface Present {
  digest: string;
  /** Set when the disk itself marks it as ours: whether it is still as some kitbag wrote it. */
  intact?: boolean;
  /** It holds a comment of the user's: a hand edit that matters only once the entry has to change. */
  annotated?: boolean;
  /** Differs after any edit, where `digest` overlooks comments. */
  fingerprint?: string;
}

export interface Situation {
  wanted: { digest: string; ifAbsent?: boolean; adopts?: boolean; yields?: boolean } | undefined;
  present: Present | undefined;
  receipt: Receipt | undefined;
  /** Other people's kitbags write here too, and their output is committed. */
  shared: boolean;
  force: boolean;
  /** The user was shown the hand edit as it is now, and said yes to replacing it. */
  agreed: boolean;
  /** The link that led us here no longer does. */
  cutOff: boolean;
  folderIsMissing: boolean;
  /** An imported entry is to stay off the disk, since the install that took it still reads this file. */
  standsIn: boolean;
  /** What a teammate wrote first stays for the team. */
  keepsInherited: boolean;
}

export type Verdict =
  /** Ours, and as wanted. */
  | "current"
  /** Not ours to change. The receipt, if any, stays. */
  | "leave"
  /** No longer ours: the receipt goes and the disk stays. */
  | "release"
  | "create"
  | "update"
  | "remove"
  /** It goes, and what it replaced does not come back yet. */
  | "withdraw"
  /** Like `release`, for what we only found behind a new link: it may be the user's own, or the source of our copy. */
  | "unproven"
  /** A hand edit, which is kept. */
  | "edited"
  /** Someone else's, or a hand edit, goes to a backup. */
  | "overwrite"
  /** The user's, which they have asked us to own. */
  | "adopt"
  | "conflict";

function judgeUnwanted(situation: Situation): Verdict {
  const { present, receipt, shared, force, agreed, cutOff, folderIsMissing, standsIn, keepsInherited } = situation;
  if (!receipt || (receipt.inherited && keepsInherited)) return "release";
  if (!present) {
    // In a project, what is gone and unwanted was removed by a teammate, and what it once replaced must not return.
    if (shared) return "release";
    if (cutOff && folderIsMissing) return "leave";
    return standsIn ? "withdraw" : "remove";
  }
  const isUnproven = receipt.followed && present.intact === undefined;
  if (isUnproven && (receipt.kind === "file" || (cutOff && !receipt.replaced))) return "unproven";
  const asWritten = present.digest === receipt.digest;
  if (present.intact && shared && !asWritten) return "release";
  if ((present.intact || asWritten) && !present.annotated) return standsIn ? "withdraw" : "remove";
  if (receipt.ifAbsent) return "release";
  return force || agreed ? "overwrite" : "edited";
}

/** The ownership rules, for every kind of artifact. */
export function judge(situation: Situation): Verdict {
  const { wanted, present, receipt, shared, force, agreed } = situation;
  if (!wanted) return judgeUnwanted(situation);
  if (!present) return "create";
  const marked = present.intact !== undefined;
  const asWritten = present.digest === receipt?.digest;
  const intact = present.intact || asWritten;
  if (!receipt && wanted.yields && !force) return "leave";
  if (!receipt && wanted.adopts) return "adopt";
  if (present.digest === wanted.digest) {
    if (!receipt && ((shared && !force) || !marked)) return "leave";
    return present.intact === false ? "update" : "current";
  }
  if (wanted.ifAbsent && !asWritten) return "release";
  if (!receipt && !marked) return force ? "overwrite" : "conflict";
  if (!intact || present.annotated) return force || agreed ? "overwrite" : "edited";
  const teammateMovedOn = shared && !asWritten && wanted.digest === receipt?.digest;
  return teammateMovedOn && !force ? "leave" : "update";
}
