import type { KitbagError, Notice } from "../base/errors.ts";
import type { Report } from "../core/artifact.ts";
import type { Draft } from "../core/draft.ts";
import type { Claim } from "../core/plan/claims.ts";
import type { ScopeOptions, ScopeReport } from "../core/plan/options.ts";
import type { Power } from "../sources/powers.ts";
import type { ScopeIntent } from "../state/state.ts";
import type { Fetcher, FetchPolicy, NewRevision } from "./fetcher.ts";
import type { MachineDraft, ScopeFlags } from "./machine.ts";
import type { ResolvedScope } from "./resolve.ts";
import type { ItemChange, TextChange } from "./review.ts";
import type { SourceRef } from "./source_refs.ts";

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
  /** What an import has settled. With it, something of the user's that differs from their kit fails no run. */
  taken?: ScopeOptions["taken"];
  /** The claims that this run leaves as they are. */
  holds?(claim: Claim): boolean;
  /** An uninstall leaves all on the disk, without our marks. */
  leavesAll?: boolean;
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
  /** With `force`, the only local changes to give up. */
  only?: readonly string[];
  /** The run is to list every difference, so it tolerates conflicts, and this gives it the files in our folders. */
  listsAdded?: ScopeOptions["listsAdded"];
  /** The hand edits to replace, as their notices identified them. */
  agreed?: ReadonlySet<string>;
  /** Sees each scope as it was planned, before anything is applied. The last call for a scope is the one that counts. */
  inspect?(resolved: ResolvedScope<MachineDraft>, report: ScopeReport): void;
  /** It plans the edit alone, and no scope. */
  editOnly?: boolean;
  /** It may run more than once, each time on a fresh draft. */
  edit?(machine: MachineDraft): Edit;
  /** In place of `edit`, for one that compares the disk with the kit, and needs nothing fetched. */
  take?(machine: MachineDraft): Promise<Edit>;
}

/** A source's move from one revision to another. */
export interface Update {
  source: string;
  from: string;
  to: string;
  items?: ItemChange[];
  /** With `--verbose`. */
  diffs?: TextChange[];
}

/** An update that waits for a yes. */
export interface Held extends Update {
  revision: NewRevision;
  powers: Power[];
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

export interface ScopeRun {
  draft: Draft;
  machine: MachineDraft;
  scope: string;
  /** The scope's intent before this run. */
  recorded: ScopeIntent;
  request: Request;
  /** The verb's edit, if it is to this scope. */
  edit: Edit | undefined;
  fetcher: Fetcher;
}
