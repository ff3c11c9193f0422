import type { Receipt } from "../receipts.ts";

/** What the disk holds at an artifact's place. */
export interface Present {
  digest: string;
  /** Set when the disk itself marks it as ours: whether it is still as some kitbag wrote it. */
  intact?: boolean;
  /** It holds a comment of the user's: a hand edit that matters only once the entry has to change. */
  annotated?: boolean;
}

export interface Situation {
  wanted: { digest: string; ifAbsent?: boolean; adopts?: boolean; yields?: boolean } | undefined;
  present: Present | undefined;
  receipt: Receipt | undefined;
  /** Other people's kitbags write here too, and their output is committed. */
  shared: boolean;
  force: boolean;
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
  /** A hand edit, which is kept. */
  | "edited"
  /** Someone else's, or a hand edit, goes to a backup. */
  | "overwrite"
  /** The user's, which they have asked us to own. */
  | "adopt"
  | "conflict";

/** The ownership rules, for every kind of artifact. */
export function judge({ wanted, present, receipt, shared, force }: Situation): Verdict {
  // In a project, what is gone and unwanted was removed by a teammate, and what it once replaced must not return.
  if (!present) return wanted ? "create" : shared ? "release" : "remove";
  const marked = present.intact !== undefined;
  const asWritten = present.digest === receipt?.digest;
  const intact = present.intact || asWritten;
  if (!wanted) {
    if (intact && shared && !asWritten) return "release";
    if (intact && !present.annotated) return "remove";
    if (receipt?.ifAbsent) return "release";
    return force ? "overwrite" : "edited";
  }
  if (!receipt && wanted.yields && !force) return "leave";
  if (!receipt && wanted.adopts) return "adopt";
  if (present.digest === wanted.digest) {
    if (!receipt && ((shared && !force) || !marked)) return "leave";
    return present.intact === false ? "update" : "current";
  }
  if (wanted.ifAbsent && !asWritten) return "release";
  if (!receipt && !marked) return force ? "overwrite" : "conflict";
  if (!intact || present.annotated) return force ? "overwrite" : "edited";
  const teammateMovedOn = shared && !asWritten && wanted.digest === receipt?.digest;
  return teammateMovedOn && !force ? "leave" : "update";
}
