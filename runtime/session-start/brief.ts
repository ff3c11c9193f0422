// The slow way to a briefing, through the engine. It is loaded only when the remembered one no longer holds.
import { BUILT_IN_AGENTS } from "../../agents/registry.ts";
import { foldWaiting } from "../../core/change.ts";
import { toLf } from "../../core/bytes.ts";
import type { Disk } from "../../core/disk.ts";
import { Exit, KitbagError, messageOf } from "../../core/errors.ts";
import { isWithin } from "../../core/paths.ts";
import type { Report } from "../../core/plan.ts";
import { clonedKits } from "../../engine/kit_pulls.ts";
import type { ScopeContent } from "../../engine/wanted.ts";
import { type WatchedSync, watchedSync } from "../../engine/watched_sync.ts";
import { hasContextChannel } from "../../installers/hooks.ts";
import { promptsOf, promptText } from "../../installers/prompts.ts";
import { withScopeInWords } from "../../installers/rule_files.ts";
import { skillFolders } from "../../installers/seat.ts";
import type { Context } from "../../kit/context.ts";
import type { Audience, Briefing, News } from "./briefing.ts";

export interface Briefed {
  briefing: Briefing;
  news: News[];
  /** The view that a briefing worth remembering was made through. */
  steadyDisk?: Disk;
}

function folderOf({ facts: { root, disk } }: ScopeContent, folder: string): string | undefined {
  return root === undefined ? disk.real(folder) : undefined;
}

function audiencesOf(content: ScopeContent): Audience[] {
  return [...content.posts].map(([slot, { agent, folder, profile }]) => {
    const seat = content.seats.find(({ owner }) => owner === slot);
    const prompts = seat && hasContextChannel(seat, content.facts) ? promptsOf([seat]) : [];
    return {
      agent: agent.id,
      folder: folderOf(content, folder),
      prompts: prompts.map((prompt) => ({ name: `${prompt.item.name}.md`, text: promptText(prompt) })),
      inRuleFiles: seat
        ? content.layout().readBy(seat).filter(({ kind }) => kind === "prompt").map(({ text }) => text)
        : [],
      vault: seat?.vault?.path,
      checks: profile?.checks ?? [],
    };
  });
}

/** Runs before the plan is applied, while the disk still has what the agent loaded. */
function newsOf(content: ScopeContent, { changes }: Report): News[] {
  const { facts, seats } = content;
  const layout = content.layout();
  const textAt = (real: string): string => {
    const isFolder = facts.disk.typeOf(real) === "folder";
    const files = isFolder
      ? facts.disk.list(real).filter((name) => name.startsWith("kitbag-")).map((name) => `${real}/${name}`)
      : [real];
    return toLf(files.map((path) => facts.disk.text(path) ?? "").join("\n"));
  };
  return (changes.length === 0 ? [] : seats).map((seat) => {
    const places = layout.readers.get(seat)?.spots.map(({ real }) => real) ?? [];
    const touched = changes.filter(({ path }) => places.some((real) => isWithin(real, path)));
    const loaded = places.filter((real) => touched.some(({ path }) => isWithin(real, path))).map((real) =>
      [real, textAt(real)] as const
    );
    const fresh = layout.readBy(seat).filter((passage) =>
      loaded.some(([real, text]) =>
        layout.placed.get(passage)?.includes(real) && !`\n${text}\n`.includes(`\n${passage.text}\n`)
      )
    );
    const skills = skillFolders(seat, facts).map((folder) => facts.disk.real(folder));
    return {
      agent: seat.agent.id,
      folder: folderOf(content, seat.folder),
      rules: fresh.map(withScopeInWords),
      ruleFiles: [...new Set(touched.map(({ path }) => path))],
      skills: changes.some(({ path }) => skills.some((folder) => isWithin(folder, path))),
    };
  });
}

function described(error: unknown): string {
  const remedy = error instanceof KitbagError ? error.details.remedy?.split("\n")[0] : undefined;
  return `${messageOf(error).replace(/\s*\n\s*/g, " ")}. ${remedy ?? "Run `kitbag sync` to see more."}`;
}

function driftOf({ outcome, contents }: WatchedSync): string[] {
  const records = contents.flatMap(({ uses, bundles, world }) =>
    uses.flatMap(({ key }) => key ? bundles.store.record(world.disk, key) : [])
  );
  const stale = [...records, ...contents[0] ? clonedKits(contents[0].world) : []].flatMap(({ error }) => error ?? []);
  const notices = foldWaiting(outcome.notices).filter(({ level }) => level === "edited" || level === "waiting");
  return [
    ...new Set([
      ...outcome.failures.map(described),
      ...notices.map(({ path, message }) => path ? `${path}: ${message}` : message),
      ...stale.filter((error) => !outcome.failures.some(({ message }) => message.includes(error))).map((error) =>
        `${error}. Run \`kitbag update\`.`
      ),
    ]),
  ];
}

/** Syncs from the store if `syncs`, and else only looks. Whatever goes wrong becomes drift. */
export async function brief(context: Context, syncs: boolean): Promise<Briefed> {
  const news = new Map<string, News[]>();
  try {
    const sync = await watchedSync(context, {
      command: "hook session-start",
      unattended: true,
      fetch: "never",
      dryRun: !syncs,
      inspect: (content, report) => news.set(content.scope, newsOf(content, report)),
    });
    const agents = sync.contents[0]?.world.agents ?? BUILT_IN_AGENTS;
    const briefing = {
      sessions: Object.fromEntries(agents.map(({ id, session }) => [id, session])),
      audiences: sync.contents.flatMap(audiencesOf),
      drift: driftOf(sync),
      dueAt: sync.steady?.dueAt ?? 0,
    };
    return { briefing, news: sync.outcome.transaction ? [...news.values()].flat() : [], steadyDisk: sync.steady?.disk };
  } catch (error) {
    // A sync that could not write still leaves prompts to say. Another run's lock is nobody's fault.
    const looked = syncs ? await brief(context, false) : undefined;
    const sessions = Object.fromEntries(BUILT_IN_AGENTS.map(({ id, session }) => [id, session]));
    const briefing = looked?.briefing ?? { sessions, audiences: [], drift: [], dueAt: 0 };
    const isBusy = error instanceof KitbagError && error.exit === Exit.locked;
    return {
      briefing: { ...briefing, drift: [...new Set([...briefing.drift, ...isBusy ? [] : [described(error)]])] },
      news: [],
    };
  }
}
