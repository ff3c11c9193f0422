import type { KitbagError, Notice } from "../base/errors.ts";
import type { Artifact, Report } from "../core/artifact.ts";
import type { Power } from "../sources/powers.ts";
import type { FetchPolicy } from "./fetcher.ts";
import type { MachineDraft, ScopeFlags } from "./machine.ts";
import type { ResolvedScope } from "./resolve.ts";
import type { SourceRef } from "./source_refs.ts";
import type { Held, Update } from "./updates.ts";

/** What a verb did to the intent. */
export interface Edit {
  /** The scopes that it changed. If one of them fails, the edit is dropped. */
  scopes: string[];
  notices?: Notice[];
  /** `replay` installs the project's lock, and `leave` uninstalls it. Neither changes the lock itself. */
  lock?: "replay" | "leave";
  /** The sources whose newest revision it needs. */
  requires?(ref: SourceRef): boolean;
  /** The sources that it adds. Their notices are shown even if no file of theirs changes. */
  announces?(ref: SourceRef): boolean;
  adopts?(artifact: Artifact): boolean;
  /** These throw if what the edit asked for came to nothing, or to something else. */
  verify?(resolved: ResolvedScope): void;
  verifyPlan?(report: Report): void;
}

export interface Request extends ScopeFlags, FetchPolicy {
  /** What the history shows. */
  command: string;
  force?: boolean;
  /** A person will be asked about an update with new powers, so it is held. */
  canAsk?: boolean;
  /** No update is held: the person has said yes, or only looks. */
  agreesToUpdates?: boolean;
  /** The person has said yes to all that the project's own kit brings. */
  agreesToProject?: boolean;
  /** It only asks whether the project is as its kit and lock say, so all marked output counts as theirs. */
  checksProject?: boolean;
  /** Each update comes with its text. */
  showsText?: boolean;
  /** What the user deleted here stays deleted while their kit has it unchanged, so that an import can still take that. */
  keepsRemovals?: boolean;
  /** The hand edits to replace, as their notices identified them. */
  agreed?: ReadonlySet<string>;
  /** Sees each scope as it was planned, before anything is applied. The last call for a scope is the one that counts. */
  inspect?(resolved: ResolvedScope, report: Report): void;
  /** It plans the edit alone, and no scope. */
  editOnly?: boolean;
  /** It may run more than once, each time on a fresh draft. */
  edit?(machine: MachineDraft): Edit;
}

export interface Outcome extends Report {
  /** A scope that failed is unchanged, unless the failure only held back a part of it (exit 2). */
  failures: KitbagError[];
  powers?: Power[];
  updates?: Update[];
  held?: Held[];
  /** A project's kit brings something new, and that project was left as it is. */
  needsYes?: boolean;
  transaction?: number;
  /** It found nothing to write, not even a receipt, and fetched nothing. */
  isIdle?: boolean;
}
