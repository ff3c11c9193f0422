import { Exit, KitbagError } from "../../src/base/errors.ts";
import { byText } from "../../src/base/paths.ts";
import { toLf } from "../../src/base/text.ts";
import { inertText } from "../../src/formats/markdown.ts";
import { lineCount, PROMPT_LINES, promptExcess } from "../../src/kit/session_limits.ts";
import type { Prompt } from "../../src/sources/item.ts";
import { hasContextChannel } from "../hook.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";
import { type Wanted, wantedOf } from "./wanted.ts";

/** The session prompts in file-name order. A text that is already a rule, or an earlier prompt, is not said twice. */
export function promptsOf(installs: readonly AgentInstall[]): Wanted<Prompt>[] {
  const prompts = wantedOf(installs, "prompt").sort((a, b) => byText(`${a.item.name}.md`, `${b.item.name}.md`));
  const said = new Map<string, AgentInstall[]>();
  const say = (
    { item, installs }: Pick<Wanted<Prompt>, "installs"> & { item: Pick<Prompt, "document"> },
  ): AgentInstall[] => {
    const text = toLf(item.document.body).trim();
    const earlier = said.get(text) ?? [];
    said.set(text, [...earlier, ...installs]);
    return installs.filter((install) => !earlier.includes(install));
  };
  if (prompts.length > 0) wantedOf(installs, "rule").filter(({ item }) => !item.paths).forEach(say);
  return prompts.map((prompt) => ({ ...prompt, installs: say(prompt) })).filter(({ installs }) => installs.length > 0);
}

export function promptText({ item }: Wanted<Prompt>): string {
  return inertText(item.document.body);
}

/** Throws if an agent's session prompts are too long, and warns if they nearly are. They are never cut. */
export function checkPromptBudget(install: AgentInstall, context: InstallContext): void {
  const prompts = promptsOf([install]);
  const texts = prompts.map(promptText);
  const lines = lineCount(texts);
  const excess = promptExcess(texts, hasContextChannel(install, context) ? install.agent.session ?? {} : undefined);
  const longest = prompts.toSorted((a, b) => promptText(b).length - promptText(a).length)[0];
  if (!longest || (!excess && lines <= PROMPT_LINES.warned)) return;
  const path = longest.source.show(longest.item.origin);
  const remedy = `Shorten this one, the longest, or run \`kitbag disable ${longest.item.name}\`.`;
  if (excess) throw new KitbagError(Exit.overBudget, `the session prompts come to ${excess}`, { path, remedy });
  context.notices.push({
    level: "warning",
    path,
    message: `the session prompts come to ${lines} lines; past ${PROMPT_LINES.warned} a model follows them less well`,
  });
}
