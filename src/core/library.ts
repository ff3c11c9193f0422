import { MADE } from "./origin.ts";
import { Disk } from "../base/disk.ts";
import { lockHome, PATIENCE_MS } from "../base/lock.ts";
import { resolve } from "../base/path.ts";
import { applyPlan, followMove, type Plan, planOf, repair } from "./apply/mod.ts";
import { checkWritable } from "./apply/perform.ts";
import type { Artifact } from "./artifact.ts";
import { Draft } from "./draft.ts";
import { Whereabouts } from "./journal/moved_home.ts";
import { planScope } from "./plan/mod.ts";
import { SCRIPT_SCOPE } from "./receipts.ts";

export interface PlanOptions {
  /** The folder for the lock, the journal and backups. With kitbag's own, `kitbag undo` sees these changes too. */
  home: string;
  /** Names this set of artifacts. What an earlier plan of the same name installed, and this one lacks, is removed. */
  name: string;
  /** Back up and take over what is someone else's or was edited by hand. */
  force?: boolean;
}

type WithoutOrigin<T> = T extends unknown ? Omit<T, "origin"> & { origin?: string } : never;

/** A script's artifact. Its `origin` is the file where a hand edit belongs. */
export type ScriptArtifact = WithoutOrigin<Artifact>;

export function plan(given: readonly ScriptArtifact[], { home, name, force }: PlanOptions): Plan {
  const artifacts = given.map(({ origin, ...rest }): Artifact => ({
    ...rest,
    origin: origin === undefined ? MADE : { via: "derived", path: origin },
  }));
  const moved = new Draft(new Disk(), resolve(home));
  // The plan rests on the records as `apply` will have rewritten them.
  new Whereabouts(moved.disk, { kitbagHome: moved.home }).follow(moved);
  const draft = new Draft(moved.disk, moved.home);
  const { changes, notices } = planScope(draft, artifacts, { scope: SCRIPT_SCOPE + name, force });
  const planned = planOf(draft, { changes, notices });
  checkWritable(draft.disk, planned.steps, draft.home);
  return planned;
}

export async function apply(planned: Plan, description: string): Promise<number | undefined> {
  if (planned.steps.length === 0) return undefined;
  using _lock = await lockHome(planned.home, PATIENCE_MS);
  const homes = { kitbagHome: planned.home };
  const provenance = { command: description, attended: true, time: new Date() };
  repair(homes);
  followMove(provenance, homes);
  return applyPlan(planned, provenance, homes);
}
