// Makes a briefing with the engine. That is slow, so this is loaded only when the remembered briefing is out of date.
import { claudeFolder } from "../../agents/claude/profiles.ts";
import { BUILT_IN_AGENTS } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, messageOf, orElse } from "../../base/errors.ts";
import { cloneOf } from "../../base/git_folder.ts";
import { foldWaiting } from "../../base/output.ts";
import { folderBindings, ownKits } from "../../engine/bindings.ts";
import { type CacheableSync, cacheableSync } from "../../engine/cached_sync.ts";
import { pulledKits } from "../../engine/kit_pulls.ts";
import type { ResolvedScope } from "../../engine/resolve.ts";
import { USER } from "../../kit/names.ts";
import { keysOf, PROJECTS, projectWith } from "../../kit/projects.ts";
import type { Briefing, News } from "./briefing.ts";
import { installBriefings, readableScopes } from "./install_briefings.ts";
import { newsOf, type Pending, pendingOf } from "./news.ts";

export interface Briefed {
  briefing: Briefing;
  news: News[];
  /** Set if the briefing may be remembered: the disk that recorded what it read. */
  cacheableDisk?: Disk;
}

function described(error: unknown): string {
  const remedy = error instanceof KitbagError ? error.remedies.find(({ flags }) => !flags)?.text : undefined;
  return `${messageOf(error).replace(/\s*\n\s*/g, " ")}. ${remedy ?? "Run `kitbag sync` to see more."}`;
}

function driftOf({ outcome, resolvedScopes }: CacheableSync): string[] {
  // A source that could not be loaded at all is among the failures.
  const records = resolvedScopes.flatMap(({ sources, machine }) =>
    sources.all().flatMap(({ ref: { key } }) => key ? sources.store.record(machine.disk, key) : [])
  );
  const kits = resolvedScopes[0] ? pulledKits(resolvedScopes[0].machine) : [];
  const notices = foldWaiting(outcome.notices).filter(({ level }) => level === "edited" || level === "waiting");
  return [
    ...new Set([
      ...outcome.failures.map(described),
      ...notices.map(({ path, message }) => path ? `${path}: ${message}` : message),
      ...kits.flatMap(({ kit, waiting }) => waiting ? `${kit}: ${waiting}` : []),
      ...kits.flatMap(({ unpushed }) => unpushed ?? []),
      ...[...records, ...kits].flatMap(({ error }) => error ? `${error}. Run \`kitbag update\`.` : []),
    ]),
  ];
}

function boundHomes({ machine, installs }: ResolvedScope): NonNullable<Briefing["bindings"]> {
  return folderBindings(machine).map((binding) => {
    const own = installs.filter(({ profile }) => profile.name === binding.profile).map((
      { installer, folder },
    ) => [installer, folder]);
    // Before it is installed too, another account of Claude must not stand in for it.
    const homes = [["claude", claudeFolder({ name: binding.profile }, undefined, machine.context)], ...own];
    return { ...binding, homes: Object.fromEntries(homes.map(([id, folder = ""]) => [id, machine.disk.real(folder)])) };
  });
}

/** Any folder can claim any remote, so a clone is only offered what the kit has for it. */
function untrackedKeys({ machine, scope, intent }: ResolvedScope): string[] {
  const { disk, context: { cwd } } = machine;
  const kits = scope === USER ? ownKits(machine).filter((kit) => disk.typeOf(`${kit}/${PROJECTS}`)) : [];
  const clone = kits.length > 0 && cloneOf(disk, cwd);
  if (!clone || intent.tracked?.[clone.root]) return [];
  return kits.flatMap((kit) => projectWith(disk, kit, keysOf(disk, clone))?.key ?? []);
}

/** Syncs from the store if `syncs`, and else only looks. Whatever goes wrong becomes drift. */
export async function brief(context: Context, syncs: boolean): Promise<Briefed> {
  const pending = new Map<string, Pending>();
  try {
    const sync = await cacheableSync(context, {
      command: "hook session-start",
      unattended: true,
      fetch: "never",
      dryRun: !syncs,
      inspect: (resolved, report) => pending.set(resolved.scope, pendingOf(resolved, report)),
    });
    const resolvedScopes = sync.outcome.failures.length === 0
      ? sync.resolvedScopes
      : readableScopes(context, sync.resolvedScopes);
    const agents = resolvedScopes[0]?.machine.agents ?? BUILT_IN_AGENTS;
    const briefing = {
      sessions: Object.fromEntries(agents.map(({ id, session }) => [id, session])),
      installs: resolvedScopes.flatMap(installBriefings),
      bindings: resolvedScopes.filter(({ scope }) => scope === USER).flatMap(boundHomes),
      drift: driftOf(sync),
      untracked: resolvedScopes.flatMap((resolved) => orElse(() => untrackedKeys(resolved)) ?? [])[0],
      dueAt: sync.cacheable?.dueAt ?? 0,
    };
    const news = sync.outcome.transaction ? newsOf([...pending.values()]) : [];
    return { briefing, news, cacheableDisk: sync.cacheable?.disk };
  } catch (error) {
    // If the sync could not write, a dry run still finds the prompts. A lock held by another run is not reported.
    const looked = syncs ? await brief(context, false) : undefined;
    const sessions = Object.fromEntries(BUILT_IN_AGENTS.map(({ id, session }) => [id, session]));
    const briefing = looked?.briefing ?? { sessions, installs: [], drift: [], dueAt: 0 };
    const isBusy = error instanceof KitbagError && error.exit === Exit.locked;
    return {
      briefing: { ...briefing, drift: [...new Set([...briefing.drift, ...isBusy ? [] : [described(error)]])] },
      news: [],
    };
  }
}
