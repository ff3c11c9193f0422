// An agent that was renamed keeps its former id as an alias. Only ids are recorded, so a recorded alias is a former id.
import type { Agent } from "../agents/agent.ts";
import type { State } from "../state/state.ts";

/** Gives such installs today's id, and with it today's folder. The next sync moves what they hold. */
export function renameAgents({ scopes }: State, agentOf: (id: string) => Agent | undefined): void {
  const current = (id: string): string => agentOf(id)?.id ?? id;
  const all = (ids: readonly string[]): string[] => [...new Set(ids.map(current))];
  for (const { installs, follows, choices, sources, leftInPlace } of Object.values(scopes)) {
    for (const [slot, install] of Object.entries(installs)) {
      const installer = current(install.installer);
      if (installer === install.installer) continue;
      installs[installer] ??= { installer, profile: install.profile, kit: install.kit };
      delete installs[slot];
    }
    for (const [slot, left] of Object.entries(leftInPlace).filter(([slot]) => current(slot) !== slot)) {
      leftInPlace[current(slot)] = left;
      delete leftInPlace[slot];
    }
    for (const follow of Object.values(follows)) follow.except = all(follow.except);
    // A shared source keeps the lock's spelling, which a teammate's older kitbag knows.
    for (const source of Object.values(sources).filter(({ shared }) => !shared)) source.agents &&= all(source.agents);
    for (const { agents = {} } of Object.values(choices)) {
      for (const [source, ids] of Object.entries(agents)) agents[source] = all(ids);
    }
  }
}
