import type { Receipt } from "../receipts.ts";

/** What the disk holds at an artifact's place. */
export interface Present {
  digest: string;
  /** Set when the disk itself marks it as ours: whether it is still as some kitbag wrote it. */
  intact?: boolean;
  isLink?: boolean;
  /** It holds a comment of the user's: a hand edit that matters only once the entry has to change. */
  annotated?: boolean;
  /** Differs after any edit, where `digest` overlooks comments. */
  fingerprint?: string;
}

export interface Situation {
  wanted: { digest: string; ifAbsent?: boolean; takesOver?: boolean } | undefined;
  present: Present | undefined;
  receipt: Receipt | undefined;
  /** Other people's kitbags write here too, and their output is committed. */
  shared: boolean;
  force: boolean;
  /** The user gives up their change: by force, or by a yes to it as it is now. */
  givesUp: boolean;
  /** Nothing is there because the user deleted this one thing. */
  wasDeleted: boolean;
  /** The link that led us here no longer does. */
  cutOff: boolean;
  folderIsMissing: boolean;
  /** Whoever wanted it is still installed. */
  hasOwner: boolean;
  /** An entry of the user's that was adopted is to stay off the disk, until its owner is uninstalled. */
  staysWithdrawn: boolean;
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
  /** A local change, which is kept: an edit or a deletion. */
  | "kept"
  /** The same, for a value that its program saved by itself. Nothing is said of it. */
  | "self-saved"
  /** The kit's change waits, since it would replace the user's link or credential. */
  | "held"
  /** Someone else's, or a hand edit, goes to a backup. */
  | "overwrite"
  /** The user's, which they have asked us to take over. */
  | "adopt"
  | "conflict";

function isAsWritten({ present, receipt }: Situation): boolean {
  return receipt !== undefined && present?.digest === (receipt.digestHere ?? receipt.digest);
}

function judgeUnwanted(situation: Situation): Verdict {
  const { present, receipt, shared, givesUp, cutOff, folderIsMissing, hasOwner, staysWithdrawn } = situation;
  if (!receipt || (receipt.inherited && situation.keepsInherited)) return "release";
  // What was taken on was the user's all along. It goes only if their kit drops it.
  if (receipt.takenOn && (!hasOwner || cutOff || receipt.staysIfDropped)) return "release";
  if (!present) {
    // In a project, what is gone and unwanted was removed by a teammate, and what it once replaced must not return.
    if (shared) return "release";
    if (cutOff && folderIsMissing) return "leave";
    return staysWithdrawn ? "withdraw" : "remove";
  }
  // What stands in the place of our link is somebody's own file.
  if (receipt.kind === "link" && !present.isLink) return "release";
  const isUnproven = receipt.followed && present.intact === undefined;
  if (isUnproven && (receipt.kind === "file" || (cutOff && !receipt.replaced))) return "unproven";
  const asWritten = isAsWritten(situation);
  if (receipt.stays && !givesUp) return asWritten ? "held" : "kept";
  if (receipt.stays === "link") return "held";
  if (present.intact && shared && !asWritten) return "release";
  if ((present.intact || asWritten) && !present.annotated) return staysWithdrawn ? "withdraw" : "remove";
  if (receipt.ifAbsent) return "release";
  return givesUp ? "overwrite" : "kept";
}

/** The ownership rules, for every kind of artifact. */
export function judge(situation: Situation): Verdict {
  const { wanted, present, receipt, shared, force, givesUp, wasDeleted } = situation;
  if (!wanted) return judgeUnwanted(situation);
  if (!present) return wasDeleted && !givesUp ? wanted.ifAbsent ? "self-saved" : "kept" : "create";
  if (wanted.takesOver) return "adopt";
  const marked = present.intact !== undefined;
  const asWritten = isAsWritten(situation);
  if (present.digest === wanted.digest) {
    if (!receipt && ((shared && !force) || !marked)) return "leave";
    return present.intact === false ? "update" : "current";
  }
  const isKitAsWritten = wanted.digest === receipt?.digest;
  if (asWritten && isKitAsWritten) return "current";
  if (wanted.ifAbsent && !asWritten) return "self-saved";
  if (!receipt && !marked) return force ? "overwrite" : "conflict";
  const stays = receipt?.stays === "link" || (receipt?.stays === "credential" && !givesUp);
  if (stays && receipt.kind !== "folder") return asWritten ? "held" : "kept";
  if (!(present.intact || asWritten) || present.annotated || receipt?.stays === "credential") {
    return givesUp ? "overwrite" : "kept";
  }
  const teammateMovedOn = shared && !asWritten && isKitAsWritten;
  return teammateMovedOn && !force ? "leave" : "update";
}
