import type { Artifact, Report } from "../artifact.ts";
import type { Receipt } from "../receipts.ts";
import type { Claim } from "./claims.ts";
import type { Difference } from "./compare.ts";
import type { Places } from "./places.ts";

/** How an import has settled what stands at an artifact's place. */
export type Taken =
  /** The kit has it, perhaps with changes of its own, so the kit's text may be written there. */
  | "into-kit"
  /** The kit has the same in other words. The disk keeps its own until the kit changes. */
  | "as-it-is"
  /** The same, but the disk has a credential that the kit does not, so it is never replaced. */
  | "with-credential"
  /** It holds a credential, and lacks a change of the kit's, which then waits. */
  | "behind-with-credential"
  /** It goes to a backup, and so does a link that leads to it. */
  | "over"
  /** The user has chosen the kit's side. */
  | "given-up";

export interface ScopeOptions {
  /** Names the receipts. Whatever they record and `artifacts` lacks is removed. */
  scope: string;
  /** A project's root: nothing outside it is written, and other people's output in it is respected. */
  root?: string;
  /** The user's scope alone has links that lead out of it, and keeps what the user deleted or set the mode of. */
  places?: Places;
  force?: boolean;
  /** With it, `force` is only for these claims, or for these files of them. */
  forces?(claim: Claim, file?: string): boolean;
  unattended?: boolean;
  /** The claims that stay as they are, with their receipts. */
  isFrozen?(claim: Claim): boolean;
  /** `file` is one of a folder's. */
  taken?(claim: Claim, file?: string): Taken | undefined;
  /** Something of the user's that differs from their kit fails no run, and counts as changed on both sides. */
  toleratesConflicts?: boolean;
  /** Its draft is thrown away, so no conflict stops it. */
  onlyCompares?: boolean;
  /** The differences include the files that the user added to our folders, which takes a walk of each. */
  listsAdded?(folder: string): string[];
  /** The artifacts that take charge of a teammate's unedited output. `isMarked`: it shows that a kitbag wrote it. */
  inherits?(artifact: Artifact, isMarked: boolean): boolean;
  /** What the project itself shows to be kitbag's output. It counts as inherited, where this machine has no receipt. */
  committed?: readonly Pick<Receipt, "kind" | "path" | "part">[];
  /** What was inherited and is no longer wanted stays on the disk, for the team. */
  keepsInherited?: boolean;
  /** Whether something that is no longer wanted stays on the disk, without our marks. What is kitbag's own never does. */
  leaves?(claim: Claim): boolean;
  isInstalled?(owner: string): boolean;
  isDisabled?(name: string): boolean;
  /** The hand edits to replace, as their notices identified them. */
  agreed?: ReadonlySet<string>;
  /** Whether the run fails if this claim's place cannot be read or written. If not, the rest goes on without it. */
  needs?(claim: Claim): boolean;
}

export interface ScopeReport extends Report {
  differences: Difference[];
  /** The places that are kitbag's to account for. */
  claims: Claim[];
}
