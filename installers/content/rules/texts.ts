import { canRunHook } from "../../../src/agents/loading/hooks.ts";
import type { RulePlaces } from "../../../src/agents/loading/rules.ts";
import { byText, shellQuote } from "../../../src/base/paths.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { vaultIn } from "../../../src/kit/vault.ts";
import { textOf } from "../../../src/sources/document.ts";
import type { Prompt, Rule } from "../../../src/sources/item.ts";
import { hasContextChannel } from "../../hook.ts";
import { type AgentInstall, type InstallContext, PROFILE_BLOCK } from "../../installer.ts";
import { shimPath } from "../../shims/mod.ts";
import { toTranslate } from "../in_place.ts";
import { memoryTexts } from "../memories.ts";
import { promptsOf } from "../prompts.ts";
import { ownersOf, type Wanted } from "../wanted.ts";
import type { RuleText } from "./files.ts";

/** Whether the agent lacks the line. One that the user keeps is not repeated, and yields only to a vault they chose. */
function needsVaultLine({ vault }: AgentInstall, places: RulePlaces, { home, notices }: InstallContext): boolean {
  if (!vault) return false;
  for (const location of places.locations.filter((each) => !places.hiderOf(each, []))) {
    const own = vaultIn(places.usersText(location.real), home);
    if (own === vault.path || (own && !vault.chosen)) return false;
    if (own) {
      const message = `your own "Brain vault:" line names ${own}, not ${vault.path}`;
      notices.push({ level: "warning", path: location.path, message });
    }
  }
  return true;
}

function vaultTexts(readers: ReadonlyMap<AgentInstall, RulePlaces>, context: InstallContext): RuleText[] {
  const lacking = [...readers].filter(([install, places]) => needsVaultLine(install, places, context))
    .map(([install]) => install);
  return [...Map.groupBy(lacking, ({ vault }) => vault?.path)].map(([path, installs]) => ({
    text: inertText(`Brain vault: ${path}`),
    name: "vault",
    file: "vault",
    block: PROFILE_BLOCK,
    installs,
    owners: installs.map(({ owner }) => owner),
  }));
}

function textOfItem(wanted: Wanted<Rule | Prompt>): RuleText {
  const { item, item: { kind, name }, source, installs } = wanted;
  const place = { file: source.name, block: source.block, origin: source.show(item.origin) };
  const { paths, isOnRequest } = item.kind === "rule" ? item : { paths: undefined, isOnRequest: undefined };
  const scope = { paths, isOnRequest, description: textOf(item.document.data.description), lies: item.lies };
  return { text: inertText(item.document.body), name, kind, ...scope, ...place, installs, owners: ownersOf([wanted]) };
}

/** By block, and then in the order of their files' names. */
function rulesOf(installs: readonly AgentInstall[], context: InstallContext): Wanted<Rule>[] {
  return toTranslate(installs, "rule", context)
    .sort((a, b) => byText(a.source.block, b.source.block) || byText(`${a.item.name}.md`, `${b.item.name}.md`));
}

function lineFor(installs: AgentInstall[], text: string): RuleText[] {
  if (installs.length === 0) return [];
  const owners = installs.map(({ owner }) => owner);
  return [{ text: inertText(text), name: "sync", file: "sync", block: PROFILE_BLOCK, installs, owners }];
}

/** An agent with no hook is asked to do the syncing itself. One that no hook can speak to is told of a stale source. */
function syncTexts(installs: readonly AgentInstall[], context: InstallContext): RuleText[] {
  const wanting = installs.filter(({ hooks }) => context.root === undefined && hooks.includes("session-start"));
  const untold = wanting.filter((install) => install.stale.length > 0 && !hasContextChannel(install, context));
  const stale = [...new Set(untold.flatMap((install) => install.stale))].join(", ");
  const shim = shellQuote(shimPath(context));
  return [
    ...lineFor(
      wanting.filter((install) => !canRunHook(install, context)),
      `At the start of a session run \`kitbag sync --quiet\` (it is at \`${shim}\`), which keeps these rules current.`,
    ),
    ...lineFor(
      untold,
      `${stale} could not be refreshed, so its rules may be out of date. Tell the user to run \`kitbag update\`.`,
    ),
  ];
}

/** All that goes in the always-loaded layer, in order. */
export function ruleTextsOf(readers: ReadonlyMap<AgentInstall, RulePlaces>, context: InstallContext): RuleText[] {
  const installs = [...readers.keys()];
  return [
    ...vaultTexts(readers, context),
    ...rulesOf(installs, context).map(textOfItem),
    ...memoryTexts(installs, context),
    ...promptsOf(installs.filter((install) => !hasContextChannel(install, context))).map(textOfItem),
    ...syncTexts(installs, context),
  ].filter((
    { text },
  ) => text !== "");
}
