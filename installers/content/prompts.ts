import { Exit, KitbagError } from "../../src/base/errors.ts";
import { byText } from "../../src/base/paths.ts";
import { toLf } from "../../src/base/text.ts";
import { inertText } from "../../src/formats/markdown.ts";
import { lineCount, PROMPT_LINES, promptExcess } from "../../src/kit/session_limits.ts";
import type { Prompt } from "../../src/sources/item.ts";
import { type Facts, type Seat, type Wanted, wantedOf } from "../installer.ts";
import { hasContextChannel } from "./hooks.ts";

/** The session prompts in file-name order. A text that is already a rule, or an earlier prompt, is not said twice. */
export function promptsOf(seats: readonly Seat[]): Wanted<Prompt>[] {
  const prompts = wantedOf(seats, "prompt").sort((a, b) => byText(`${a.item.name}.md`, `${b.item.name}.md`));
  const said = new Map<string, Seat[]>();
  const say = ({ item, seats }: Pick<Wanted<Prompt>, "seats"> & { item: Pick<Prompt, "document"> }): Seat[] => {
    const text = toLf(item.document.body).trim();
    const earlier = said.get(text) ?? [];
    said.set(text, [...earlier, ...seats]);
    return seats.filter((seat) => !earlier.includes(seat));
  };
  if (prompts.length > 0) wantedOf(seats, "rule").filter(({ item }) => !item.paths).forEach(say);
  return prompts.map((prompt) => ({ ...prompt, seats: say(prompt) })).filter(({ seats }) => seats.length > 0);
}

export function promptText({ item }: Wanted<Prompt>): string {
  return inertText(item.document.body);
}

/** Prompts are never cut: too many lines are refused here, and again when the hook runs. */
export function checkPromptBudget(seat: Seat, facts: Facts): void {
  const prompts = promptsOf([seat]);
  const texts = prompts.map(promptText);
  const lines = lineCount(texts);
  const excess = promptExcess(texts, hasContextChannel(seat, facts) ? seat.agent.id : undefined);
  const longest = prompts.toSorted((a, b) => promptText(b).length - promptText(a).length)[0];
  if (!longest || (!excess && lines <= PROMPT_LINES.warned)) return;
  const path = longest.bundle.show(longest.item.origin);
  const remedy = `Shorten this one, the longest, or run \`kitbag disable ${longest.item.name}\`.`;
  if (excess) throw new KitbagError(Exit.overBudget, `the session prompts come to ${excess}`, { path, remedy });
  facts.notices.push({
    level: "warning",
    path,
    message: `the session prompts come to ${lines} lines; past ${PROMPT_LINES.warned} a model follows them less well`,
  });
}
