// What counts as last agreed at a place, where that is not simply its receipt.
import type { Disk } from "../../base/disk.ts";
import { dirname } from "../../base/path.ts";
import { isOwn } from "../origin.ts";
import type { Receipt } from "../receipts.ts";
import type { Claim } from "./claims.ts";
import { UNKNOWN } from "./compare.ts";
import type { ScopeOptions } from "./options.ts";
import { linkIntoRepository } from "./places.ts";
import type { Target } from "./target.ts";

/** Whether writing at a claim's place would replace a link of the user's, or write into the repository behind one. */
export function isBehindLink(disk: Disk, home: string, { artifact, part, path }: Claim): boolean {
  if (!artifact || artifact.kind === "link") return false;
  const isLink = !part && disk.status(path)?.type === "link";
  return isLink || linkIntoRepository(disk, home, part ? artifact.path : dirname(artifact.path)) !== undefined;
}

/** In a project, a teammate's unedited output. */
function inherited(
  { artifact, path, part }: Claim,
  { present, digest }: Target,
  options: ScopeOptions,
): Receipt | undefined {
  if (!artifact || !present || !(present.intact ?? present.digest === digest)) return undefined;
  if (!options.inherits?.(artifact, present.intact === true)) return undefined;
  return { kind: artifact.kind, path, part, digest: present.digest, inherited: true };
}

/** The user's own file or entry is taken on where it lies, if their kit has the same or an import says so. */
function takenOn(claim: Claim, { present, digest }: Target, options: ScopeOptions): Receipt | undefined {
  const { artifact, path, part } = claim;
  if (!artifact || !present || !options.places || !isOwn(artifact.origin)) return undefined;
  const isEqual = present.digest === digest;
  const taken = options.taken?.(claim);
  if (present.intact !== undefined && !taken) return undefined;
  if (!isEqual && !taken && !options.toleratesConflicts) return undefined;
  const files = artifact.kind === "folder" ? {} : undefined;
  return { kind: artifact.kind, path, part, digest: isEqual ? present.digest : UNKNOWN, takenOn: true, files };
}

/** Returns the receipt to judge a claim by. */
export function agreementAt(disk: Disk, claim: Claim, target: Target, options: ScopeOptions): Receipt | undefined {
  const { artifact } = claim;
  const { present } = target;
  const isWithdrawn = claim.receipt?.adopted === "withdrawn";
  const recorded = target.disowned || (isWithdrawn && present) ? undefined : claim.receipt;
  const taken = options.taken?.(claim);
  // What the kit no longer has, and an import has taken in another form, is the user's again.
  if (taken === "over" || (!artifact && present && taken && taken !== "given-up")) return undefined;
  let receipt = recorded ?? inherited(claim, target, options) ?? takenOn(claim, target, options);
  if (!receipt) return undefined;
  // Where the project says what its output is, whatever a kitbag wrote gives way to that.
  // An entry carries no mark, so the project's lock vouches for one that is to go.
  const isListedEntry = receipt.digest === UNKNOWN && receipt.kind === "entry" && !artifact;
  if (options.committed && present && (present.intact || isListedEntry)) return { ...receipt, digest: present.digest };
  if (artifact && present && receipt.takenOn && receipt.stays !== "credential" && options.places) {
    receipt = { ...receipt, stays: isBehindLink(disk, options.places.home, claim) ? "link" : undefined };
  }
  if (!taken || taken === "given-up" || artifact?.kind === "folder") return receipt;
  if (!present || target.digest === undefined) return artifact ? undefined : receipt;
  const agreed = { ...receipt, mode: undefined, modeHere: undefined, digestHere: undefined, hasBase: undefined };
  if (taken === "into-kit") return { ...agreed, digest: present.digest };
  const isBehind = taken === "behind-with-credential";
  if (isBehind && target.digest !== receipt.digest) return { ...agreed, digest: present.digest, stays: "credential" };
  const stays = isBehind || taken === "with-credential" ? "credential" : receipt.stays === "link" ? "link" : undefined;
  return { ...agreed, digest: target.digest, digestHere: present.digest, stays };
}
