import type { Notice } from "../base/notice.ts";
import type { Artifact } from "./artifact.ts";

export type Action = "create" | "update" | "replace" | "restore" | "remove";

/** One line of a plan, as a person or a script reads it. */
export interface Change {
  action: Action;
  kind: Artifact["kind"] | "record";
  path: string;
  label?: string;
  /** Text of the user's leaves the disk, and is kept in a backup. */
  loss?: boolean;
  /** Our text in a shared file, with credentials masked. */
  diff?: { before: string; after: string };
  /** The files that change inside a folder. */
  files?: { action: Action; path: string }[];
}

export interface Report {
  changes: Change[];
  notices: Notice[];
}
