import { byteLength } from "../../core/bytes.ts";
import { CONTEXT_CHARACTERS, PROMPT_LINES } from "../../kit/session_limits.ts";
import type { News } from "./briefing.ts";
import type { Listener } from "./listener.ts";

/** Claude counts characters. The others count bytes, or have not said. */
function sizeFor({ agent }: Listener, text: string): number {
  return agent === "claude" ? text.length : byteLength(text);
}

/** The prompts as one text, and what is wrong with its size. A text that is too long is refused whole, never cut. */
export function composedPrompts(listener: Listener): { text: string; fault?: string } {
  const text = listener.prompts.join("\n\n");
  const lines = listener.prompts.reduce((sum, prompt) => sum + prompt.split("\n").length, 0);
  if (lines > PROMPT_LINES.refused) {
    return { text: "", fault: `were left out: they have ${lines} lines, and the limit is ${PROMPT_LINES.refused}` };
  }
  if (sizeFor(listener, text) > CONTEXT_CHARACTERS) {
    return { text: "", fault: `were left out: they are longer than the ${CONTEXT_CHARACTERS} that a hook can pass` };
  }
  return {
    text,
    fault: lines > PROMPT_LINES.warned
      ? `have ${lines} lines, and past ${PROMPT_LINES.warned} a model follows them less well`
      : undefined,
  };
}

/** The changed rules in full, then as a pointer for when they do not fit. */
function changedRules(news: readonly News[]): string[] {
  const [files, rules] = [[...new Set(news.flatMap(({ ruleFiles }) => ruleFiles))], news.flatMap((each) => each.rules)];
  if (files.length === 0) return [];
  const pointer = `Your rules changed after they were loaded. Read ${files.slice(0, 5).join(", ")} again.`;
  return rules.length === 0 ? [pointer] : [
    `These rules changed after yours were loaded, and replace their earlier versions:\n\n${rules.join("\n\n")}`,
    pointer,
  ];
}

/** The parts share one budget, in this order. Each is passed whole, in the longest form that fits. */
export function composeContext(
  listener: Listener,
  card: string,
  notes: readonly string[],
  news: readonly News[],
): string {
  const parts = [
    [composedPrompts(listener).text],
    [card, "(No room for the state card: see docs/plans/.)"].filter(() => card),
    ...notes.map((note) => [note]),
    listener.session.readsRulesFirst ? changedRules(news) : [],
  ];
  return parts.reduce((text: string, forms) => {
    const joined = forms.filter(Boolean).map((form) => text ? `${text}\n\n${form}` : form);
    return joined.find((each) => sizeFor(listener, each) <= CONTEXT_CHARACTERS) ?? text;
  }, "");
}

/** The hook's output in the agent's own form; nothing when there is nothing to say. */
export function hookOutput(
  { agent, session }: Listener,
  context: string,
  banner: string,
  reloadsSkills: boolean,
): string {
  const { channel } = session;
  if (channel === "text") return context;
  const specific = {
    ...context && { additionalContext: context },
    ...reloadsSkills && agent === "claude" && { reloadSkills: true },
  };
  const output = {
    ...channel === "hookSpecificOutput"
      ? Object.keys(specific).length > 0 && { hookSpecificOutput: { hookEventName: "SessionStart", ...specific } }
      : channel && context && { [channel]: context },
    ...banner && session.banner && { systemMessage: banner },
  };
  return Object.keys(output).length > 0 ? JSON.stringify(output) : "";
}
