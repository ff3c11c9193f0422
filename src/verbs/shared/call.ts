import type { Context } from "../../base/context.ts";
import type { Output } from "../../base/output.ts";
import type { Paint } from "../../base/terminal.ts";
import type { Change } from "../../core/artifact.ts";
import type { Update } from "../../engine/request.ts";
import type { Power } from "../../sources/powers.ts";
import type { Verb } from "../table.ts";
import type { Flags } from "./flags.ts";

/** One command line, parsed. */
export interface Call {
  context: Context;
  verb: Verb;
  flags: Flags;
  args: string[];
  /** The line as the history shows it. */
  command: string;
}

/** What a verb has to say. Verbs print nothing themselves, so that text and `--json` cannot differ. */
export interface Result extends Omit<Output, "lines" | "totals"> {
  changes?: Change[];
  powers?: Power[];
  updates?: Update[];
  needsYes?: boolean;
  /** It found nothing to write or to ask. */
  isIdle?: boolean;
  /** The same as `data`, for a person. */
  lines?(paint: Paint): string[];
  /** The person has just seen this plan, and agreed to it. */
  isShown?: boolean;
  /** The changes have left this machine, so an undo would not take them back. */
  isFinal?: boolean;
  /** The last line: what to run now. */
  next?: string;
  /** The changes were not made, whatever the flags say. */
  isPreview?: boolean;
  /** In place of "Nothing was written", for a preview that follows other work. */
  previewEnding?: string;
  /** The lines are for a script, so paths are not abbreviated. */
  verbatim?: boolean;
}
