// The index of what Claude has learned here, which is part of every conversation.
import { personalContext } from "../../installers/tracked/context.ts";
import { INDEX_LIMITS, memoryFolder } from "../agents/claude/memory.ts";
import { hasProfiles } from "../agents/claude/profiles.ts";
import { edit } from "../agents/loading/findings.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { cloneOf } from "../base/git_folder.ts";
import { byteLength } from "../base/text.ts";
import { NOTE_INDEX } from "../formats/notes.ts";
import { USER } from "../kit/names.ts";
import { CONTEXT_CHARACTERS } from "../kit/session_limits.ts";
import type { AgentList } from "./agent_list.ts";
import type { Diagnosis, ExaminedHome } from "./model.ts";

/** A merge can add many entries at once, so an index is named before it is full. */
const NEARLY_FULL = 0.9;

function notesOf(
  view: AgentView,
  { installs }: ExaminedHome,
  agentList: AgentList,
  hasHook: boolean,
): string | undefined {
  const { disk, cwd, home } = view.context;
  if (hasProfiles(view.agent.id)) {
    return memoryFolder(disk, view.folder, cloneOf(disk, cwd)?.root ?? disk.real(cwd), home);
  }
  const resolved = agentList.resolvedScopes.get(USER);
  if (!resolved || !installs.user || !hasHook || !view.agent.session?.channel) return undefined;
  return personalContext(resolved, resolved.context, installs.user.owner)?.notes;
}

/** Returns what an agent gets of the index, and reports one that is at a limit. */
export function measureIndex(
  view: AgentView,
  examined: ExaminedHome,
  agentList: AgentList,
  hasHook: boolean,
): Diagnosis["index"] {
  const notes = view.attempt(() => notesOf(view, examined, agentList, hasHook));
  const path = `${notes}/${NOTE_INDEX}`;
  const text = notes && view.text(path)?.trim();
  if (!text) return undefined;
  const isClaude = hasProfiles(view.agent.id);
  const lines = text.split("\n");
  const room = isClaude ? INDEX_LIMITS.characters : CONTEXT_CHARACTERS;
  const gauges = [
    { name: "lines of the memory's index", used: lines.length, limit: INDEX_LIMITS.lines },
    { name: "characters of the memory's index", used: text.length, limit: room },
  ];
  view.gauges.push(...gauges);
  const [fullest] = gauges.filter(({ used, limit }) => used > limit * NEARLY_FULL)
    .sort((a, b) => b.used / b.limit - a.used / a.limit);
  if (fullest) {
    const { name, used, limit } = fullest;
    view.report({
      // The hook tells its agent where the rest is.
      level: isClaude && used > limit ? "problem" : "note",
      code: "limit",
      path,
      reason: `${view.agent.name} gets ${limit} ${name}, and it has ${used}`,
      remedy: edit(path, "Shorten it, or ask Claude to tidy its memory"),
    });
  }
  return { path, bytes: byteLength(lines.slice(0, INDEX_LIMITS.lines).join("\n").slice(0, room)) };
}
