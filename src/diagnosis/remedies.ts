// Commands that give an agent what it lacks, and nothing else: a bare `install` would bring a whole profile.
import type { HookPlace, McpPlace } from "../agents/agent.ts";
import { type ScopeKind, SYNC } from "../agents/loading/findings.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { commandLine } from "../engine/commands.ts";
import type { SourceRef } from "../engine/source_refs.ts";

function command(words: readonly string[], profile: string, scope: ScopeKind): string {
  return `\`${commandLine(words, scope, profile)}\``;
}

export function installCommand(agent: string, profile: string, scope: ScopeKind): string {
  return command(["install", agent], profile, scope);
}

/** Gives one more agent a source that the scope has. */
export function linkCommand({ added, id, profile }: SourceRef, agent: string, scope: ScopeKind): string {
  return added ? command(["link", id, "-a", agent], profile, scope) : installCommand(agent, profile, scope);
}

/** Gives an agent, in this project, the rules of one of the user's sources. */
export function projectCommand({ added, entry, profile }: SourceRef, agent: string): string {
  if (!added) return installCommand(agent, profile, "project");
  const chosen = { from: entry.subdir, pin: entry.pin, only: entry.only?.join(), skip: entry.skip?.join() };
  const flags = Object.entries(chosen).flatMap(([name, value]) => value ? [`--${name}`, value] : []);
  return command(["add", entry.from, ...flags, "--rule", "-a", agent], profile, "project");
}

/** For an entry that is not found. A sync cannot help while the agent rejects the file that holds it. */
export function entryRemedy(view: AgentView, place: HookPlace | McpPlace | undefined, scope: ScopeKind): string {
  return place && "key" in place && view.broken.get(view.setting(place, scope).path)?.remedy || SYNC;
}
