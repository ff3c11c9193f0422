import type { Node } from "../../base/disk.ts";
import type { Change } from "../artifact.ts";
import type { Draft, Handling, SavedNode } from "../draft.ts";
import type { Receipt, ScopeReceipts } from "../receipts.ts";
import type { Difference, Versions } from "./compare.ts";
import type { ItemRun } from "./item_run.ts";
import type { Taken } from "./options.ts";
import type { Present } from "./verdict.ts";

/** What the planner lends to one claim's target. A `file` is one of a folder's. */
export interface Workspace {
  draft: Draft;
  recorded: ScopeReceipts;
  itemRun: ItemRun;
  force: boolean;
  /** A project, whose files git checks out. */
  shared: boolean;
  /** A deletion or a new mode is the user's change, and no damage to repair. */
  keepsLocal: boolean;
  toleratesConflicts: boolean;
  /** The user's kit no longer has it. What was only disabled or uninstalled is not dropped. */
  isDropped: boolean;
  /** Like `Draft.write`, and notes the folders it makes so that they go when they are empty again. */
  put(path: string, node: Node | null, handling?: Handling): void;
  isForced(file: string | undefined): boolean;
  /** Whether the user gives up their local change, by force or by a yes to it in this state. */
  givesUp(file: string | undefined, state: string): boolean;
  taken(file: string | undefined): Taken | undefined;
  /** Returns the files in a folder, if the run lists those that the user added. */
  addedIn(folder: string): string[];
  /** Lists a difference. With a `state`, a local change is named as kept. */
  differs(difference: Omit<Difference, "claim">, state?: string): void;
  conflict(path: string): void;
  warn(path: string, message: string): void;
}

export type Effect = Pick<Change, "diff" | "files" | "loss">;

/** One artifact's place on the disk. Each kind of artifact reads and writes its own; `judge` decides for all. */
export interface Target {
  /** The digest of what is wanted there, if anything is. */
  digest: string | undefined;
  present: Present | undefined;
  /** Nothing is there, and not because it was emptied, or lost with the file that held it. */
  wasDeleted: boolean;
  /** What is wanted and what is there. A folder compares each of its files instead. */
  versions?: Versions;
  /** The user has given it another mode, which stays. */
  hasOwnMode?: boolean;
  /** It has the wanted digest, yet `write` may have work: a mode to set, or a folder's files to check. */
  needsRepair?: boolean;
  /** It lacks the mark that ours always carries, so a receipt proves nothing. */
  disowned?: boolean;
  /** An empty folder that we may fill, and must leave behind. */
  underlay?: Receipt["replaced"];
  /** After a forced `write`: the user's files inside it that made way, and come back when it goes. */
  displaced?: Record<string, SavedNode>;
  /** Takes what stands there for safekeeping, ahead of a `write` or `revert`. */
  save(): Receipt["replaced"];
  write(): Effect;
  /** What its kind adds to a receipt, once it is as wanted. */
  recorded?(): Partial<Receipt>;
  /** What a later merge needs, by place. */
  bases(): [place: string, content: Uint8Array][];
  /** Leaves what is there to the user, without our marks. */
  release(): void;
  /** Removes ours, and puts back what it replaced. `undefined` when a hand edit keeps part of it there. */
  revert(replaced: Receipt["replaced"]): Effect | undefined;
}
