import defer * as personal from "./personal.ts";
import { CONTEXT_CHARACTERS, contextSize, lineCount, PROMPT_LINES, promptExcess } from "../../kit/session_limits.ts";
import type { News } from "./briefing.ts";
import type { Session } from "./session.ts";

/** The prompts as one text, and what is wrong with its size. A text that is too long is refused whole, never cut. */
export function composedPrompts({ traits, prompts }: Session): { text: string; fault?: string } {
  const excess = promptExcess(prompts, traits);
  if (excess) return { text: "", fault: `were left out: they have ${excess}` };
  const lines = lineCount(prompts);
  return {
    text: prompts.join("\n\n"),
    fault: lines > PROMPT_LINES.warned
      ? `have ${lines} lines, and past ${PROMPT_LINES.warned} a model follows them less well`
      : undefined,
  };
}

/** The changes in full, then as a pointer for when they do not fit. What changed at both scopes is said once. */
function changedRules(news: readonly News[]): string[] {
  const all = (part: "ruleFiles" | "rules" | "withdrawn"): string[] => [...new Set(news.flatMap((each) => each[part]))];
  const [files, rules, withdrawn] = [all("ruleFiles"), all("rules"), all("withdrawn").map((line) => `> ${line}`)];
  if (rules.length + withdrawn.length === 0) return [];
  const pointer = files.length > 0
    ? `Your rules changed after they were loaded. Read ${files.slice(0, 5).join(", ")} again.`
    : "Some of your rules were removed after they were loaded. Tell the user that a new session will be without them.";
  const taken = withdrawn.length > 0 &&
    `These lines were taken out of your rules after they were loaded, and no longer apply:\n\n${withdrawn.join("\n")}`;
  const given = rules.length > 0 &&
    `These rules changed after yours were loaded, and replace their earlier versions:\n\n${rules.join("\n\n")}`;
  return [[taken, given].filter(Boolean).join("\n\n"), pointer];
}

/** The parts share one budget, in this order. Each is passed whole, in the longest form that fits. */
export function composeContext(
  session: Session,
  card: string,
  notes: readonly string[],
  news: readonly News[],
): string {
  const parts = [
    [composedPrompts(session).text],
    [card, "(No room for the state card: see docs/plans/.)"].filter(() => card),
    ...notes.map((note) => [note]),
    session.traits.readsRulesFirst ? changedRules(news) : [],
    ...session.personal ? personal.personalParts(session.personal) : [],
  ];
  return parts.reduce((text: string, forms) => {
    const joined = forms.filter(Boolean).map((form) => text ? `${text}\n\n${form}` : form);
    return joined.find((each) => contextSize(session.traits, each) <= CONTEXT_CHARACTERS) ?? text;
  }, "");
}

/** The hook's output in the agent's own form; nothing when there is nothing to say. */
export function hookOutput(
  { traits }: Session,
  context: string,
  banner: string,
  reloadsSkills: boolean,
): string {
  const { channel } = traits;
  if (channel === "text") return context;
  const specific = {
    ...context && { additionalContext: context },
    ...reloadsSkills && traits.reloadsSkills && { reloadSkills: true },
  };
  const output = {
    ...channel === "hookSpecificOutput"
      ? Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName: "SessionStart", ...specific } }
      : channel && context && { [channel]: context },
    ...banner && traits.banner && { systemMessage: banner },
  };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : "";
}
