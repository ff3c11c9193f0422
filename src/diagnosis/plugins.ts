// The plugins that an agent's settings switch on, and that it would not load, or would load beside a copy.
import { type FoundSkill, isCarried, some, SYNC } from "../agents/loading/findings.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { type EnabledPlugin, enabledPlugins, marketplacesOf, OWN_MARKET } from "../agents/plugins.ts";
import { shellQuote } from "../base/paths.ts";
import { SKILL_FILE } from "../sources/skill.ts";

/** With it, Claude installs the plugins of its known marketplaces before it starts. */
const INSTALLS_AT_START = "CLAUDE_CODE_SYNC_PLUGIN_INSTALL";

function reportAbsent(view: AgentView, { id, name, market, path }: EnabledPlugin): void {
  const isKnown = marketplacesOf(view).has(market) || market === "claude-plugins-official";
  if (isKnown && (view.context.env[INSTALLS_AT_START] ?? view.option(["env", INSTALLS_AT_START]).value)) return;
  const source = isKnown ? shellQuote(id) : `OWNER/REPO --plugin ${shellQuote(name)}`;
  view.report({
    level: "problem",
    code: "no-plugin",
    path,
    reason: `the plugin ${id} is switched on, and will not load: it is not installed here`,
    remedy: market === OWN_MARKET
      ? SYNC
      : `Run \`kitbag add ${source} --whole --save\`, which gives it to every machine.`,
  });
}

export function reportPlugins(view: AgentView, skills: readonly FoundSkill[]): void {
  const plugins = enabledPlugins(view);
  const twice = (what: string, where: string, remedy: string): void =>
    view.report({ level: "problem", code: "twice", reason: `sees ${what} twice, ${where}`, remedy });
  for (const plugin of plugins) {
    const { id, name, folder, path } = plugin;
    if (!folder) {
      reportAbsent(view, plugin);
      continue;
    }
    const namesake = plugins.find((other) => other.name === name && other.folder && other.id < id);
    if (namesake) twice(`the plugin ${name}`, `as ${namesake.id} and ${id}`, `Switch one off in ${path}.`);
    const own = view.list(`${folder}/skills`).filter((each) => view.typeOf(`${folder}/skills/${each}/${SKILL_FILE}`));
    const doubled = own.filter((each) => skills.some((skill) => isCarried(skill) && skill.name === each));
    const remedy = `Run \`kitbag disable ${
      doubled.map(shellQuote).join(" ")
    }\`, delete your copy, or switch the plugin off.`;
    if (doubled.length > 0) {
      twice(some(doubled.map((each) => `skill ${each}`)), `by itself and in the plugin ${id}`, remedy);
    }
  }
}
