import type { Node } from "../../base/disk.ts";
import type { Change } from "../artifact.ts";
import type { Draft, Handling, SavedNode } from "../draft.ts";
import type { Receipt, ScopeReceipts } from "../receipts.ts";
import type { Present } from "./verdict.ts";

export interface Workspace {
  draft: Draft;
  recorded: ScopeReceipts;
  force: boolean;
  /** A project, whose files git checks out. */
  shared: boolean;
  /** Like `Draft.write`, and notes the folders it makes so that they go when they are empty again. */
  put(path: string, node: Node | null, handling?: Handling): void;
  /** Whether the user said yes to replacing the hand edit at `path`, in this state. */
  isAgreed(path: string, state: string): boolean;
  keptEdit(path: string, state: string): void;
  conflict(path: string): void;
  warn(path: string, message: string): void;
}

export type Effect = Pick<Change, "diff" | "files" | "loss">;

/** One artifact's place on the disk. Each kind of artifact reads and writes its own; `judge` decides for all. */
export interface Target {
  /** The digest of what is wanted there, if anything is. */
  digest: string | undefined;
  present: Present | undefined;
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
  /** Removes ours, and puts back what it replaced. `undefined` when a hand edit keeps part of it there. */
  revert(replaced: Receipt["replaced"]): Effect | undefined;
}
