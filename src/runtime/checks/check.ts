import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import type { WorkTree } from "../../base/git_folder.ts";
import type { Listener } from "../session_start/listener.ts";

export interface CheckContext {
  context: Context;
  disk: Disk;
  /** Nothing outside a git project, where the checks of a project are silent. */
  project: WorkTree | undefined;
  listener: Listener;
  drift: readonly string[];
  /** Whether a warning of this check would go unseen, so that a costly search for one can be spared. */
  isMuted(name: string): boolean;
}

/** `ok` is silent, `note` is one line for the model, and `warn` is for the user and ends with its remedy. */
export interface Verdict {
  status: "ok" | "note" | "warn";
  message: string;
}

export type Check = (context: CheckContext) => Verdict | Promise<Verdict>;

export const OK: Verdict = { status: "ok", message: "" };
