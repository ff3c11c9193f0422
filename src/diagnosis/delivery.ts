// Looks for an item of a source in what the agent loads. Receipts and markers prove nothing: only the text counts.
import { promptsOf, promptText } from "../../installers/content/prompts.ts";
import { hasContextChannel } from "../../installers/hook.ts";
import {
  isCarried,
  type Loadable,
  LOADED,
  type LoadState,
  type RuleFile,
  type ScopeKind,
  skipped,
  SYNC,
} from "../agents/loading/findings.ts";
import { SESSION_START } from "../agents/loading/hooks.ts";
import { pointedAt } from "../agents/loading/pointers.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { basename, dirname } from "../base/path.ts";
import { byteLength } from "../base/text.ts";
import { blockNamesIn } from "../formats/block.ts";
import { inertText } from "../formats/markdown.ts";
import { promptExcess } from "../kit/session_limits.ts";
import { isDefinition } from "../sources/kinds.ts";
import type { Delivery, ExaminedHome, ExpectedItem, Loads } from "./model.ts";
import { entryRemedy, projectCommand } from "./remedies.ts";

type Outcome = LoadState & Pick<Delivery, "paths" | "bytes">;

const NOWHERE = { paths: [], bytes: 0 };

export function expectedBy({ installs }: ExaminedHome): ExpectedItem[] {
  return (["user", "project"] satisfies ScopeKind[]).flatMap((scope) =>
    (installs[scope]?.sources ?? []).flatMap((source) =>
      source.items.filter(({ kind, lies }) => !isDefinition(kind) && !lies).map((item) => ({ item, source, scope }))
    )
  );
}

/** The item's text as it stands in `text`, on lines of its own. */
export function textIn(text: string, { item }: ExpectedItem): string | undefined {
  if (item.kind === "memory") return memoryLine(text, item.name);
  const ruleText = inertText(item.document.body);
  return `\n${text.replace(/^\uFEFF/, "")}\n`.includes(`\n${ruleText}\n`) ? ruleText : undefined;
}

export function memoryLine(text: string, name: string): string | undefined {
  const escaped = RegExp.escape(name);
  return new RegExp(`^- ${escaped}[: ].*\\.agents/memories/${escaped}\\.md\\)$`, "m").exec(text)?.[0];
}

function outcomeOf(arrived: readonly Loadable[], bytes: number): Outcome {
  const best = arrived.find(({ status }) => status === "loaded") ?? arrived[0];
  return {
    ...best?.status === "cut" ? LOADED : { status: best?.status ?? "skipped", fault: best?.fault },
    paths: arrived.map(({ path }) => path),
    bytes,
  };
}

function missed(held: Loadable | undefined, otherwise: LoadState): Outcome {
  return held ? { status: "skipped", fault: held.fault, paths: [held.path], bytes: 0 } : { ...otherwise, ...NOWHERE };
}

function absence(view: AgentView, rules: readonly RuleFile[], { source, scope }: ExpectedItem): Outcome {
  const { agent } = view;
  if (agent[scope].rules.length === 0) {
    const remedy = `Install them in a project${source.ref ? `: ${projectCommand(source.ref, agent.id)}` : ""}.`;
    return missed(undefined, skipped("no-place", `${agent.name} has no file for rules at this scope`, remedy));
  }
  const home = rules.find(({ whole, path, scope: at }) =>
    at === scope &&
    (blockNamesIn(whole).includes(source.block) || basename(path).replace(/\..*/, "").endsWith(`-${source.name}`))
  );
  if (!home) return missed(undefined, skipped("missing", "it is in no file that the agent reads", SYNC));
  const remedy =
    "Run `kitbag sync`. If you edited it, `kitbag import` keeps the edit and `kitbag sync --force` drops it.";
  return { ...skipped("differs", "the text here is not the source's", remedy), paths: [home.path], bytes: 0 };
}

function deliverText(view: AgentView, { rules }: Loads, expected: ExpectedItem): Outcome {
  const { item, scope } = expected;
  const isScoped = "paths" in item && item.paths !== undefined;
  const holders = rules.filter(({ whole }) => textIn(whole, expected) !== undefined);
  const arrived = holders.filter((file) =>
    (isCarried(file) || isScoped && file.fault?.code === "scoped") && textIn(file.text, expected) !== undefined
  );
  const [first] = arrived;
  const held = holders.find((file) => file.scope === scope) ?? holders[0];
  const pointer = !first && scope === "project" &&
    rules.find((file) =>
      isCarried(file) &&
      pointedAt(file.text).some((path) => textIn(view.text(`${view.context.root}/${path}`) ?? "", expected))
    );
  if (pointer) return { ...LOADED, paths: [pointer.path], bytes: 0 };
  if (!first) return held ? missed(held, LOADED) : absence(view, rules, expected);
  const body = `${scope === "user" ? view.context.home : view.context.root}/.agents/memories/${item.name}.md`;
  if (item.kind === "memory" && view.typeOf(body) !== "file") {
    return {
      ...skipped("dangling", "its line loads, but the file that it points to is gone", SYNC),
      paths: [body],
      bytes: 0,
    };
  }
  return outcomeOf(arrived, byteLength(textIn(first.text, expected) ?? ""));
}

/** The hook passes the prompts of both scopes together, or none of them. */
function hookExcess(view: AgentView, { agent, installs }: ExaminedHome): string | undefined {
  const texts = view.scopes.flatMap((scope) => {
    const install = installs[scope];
    return install && view.attempt(() => hasContextChannel(install, view.contextAt(scope)))
      ? promptsOf([install]).map(promptText)
      : [];
  });
  return promptExcess([...new Set(texts)], agent.session ?? {});
}

function deliverPrompt(view: AgentView, loads: Loads, expected: ExpectedItem): Outcome {
  const inFile = deliverText(view, loads, expected);
  const install = loads.examined.installs[expected.scope];
  if (
    inFile.status !== "skipped" || !install ||
    !view.attempt(() => hasContextChannel(install, view.contextAt(expected.scope)))
  ) return inFile;
  const excess = hookExcess(view, loads.examined);
  if (excess) {
    const remedy = "Shorten them, or run `kitbag disable NAME`.";
    return { ...skipped("limit", `the session prompts come to ${excess}`, remedy), ...NOWHERE };
  }
  const hooks = loads.hooks.filter(({ name }) => name === SESSION_START);
  const running = hooks.filter(isCarried).slice(0, 1);
  if (running.length > 0) return outcomeOf(running, byteLength(inertText(expected.item.document.body)));
  const remedy = hooks[0]?.fault?.remedy ?? entryRemedy(view, install.agent[expected.scope].hook, expected.scope);
  return { ...skipped("no-hook", "the hook that brings it does not run", remedy), ...NOWHERE };
}

function deliverSkill({ skills }: Loads, { item, scope }: ExpectedItem): Outcome {
  const held = skills.filter(({ name, path }) => name === item.name || basename(dirname(path)) === item.name)
    .sort((a, b) => Number(b.scope === scope) - Number(a.scope === scope));
  const arrived = held.filter(({ status }) => status !== "skipped");
  if (arrived.length > 0) return outcomeOf(arrived, Math.max(...arrived.map(({ bytes }) => bytes)));
  return missed(held[0], skipped("missing", "it is in no folder that the agent reads", SYNC));
}

export function deliver(view: AgentView, loads: Loads, expected: ExpectedItem): Delivery {
  const { item: { kind, name, document }, source, scope } = expected;
  const outcome = kind === "skill"
    ? deliverSkill(loads, expected)
    : document.body.trim() === "" && kind !== "memory"
    ? missed(undefined, skipped("empty", "it has no text", `Write some, or run \`kitbag disable ${name}\`.`))
    : (kind === "prompt" ? deliverPrompt : deliverText)(view, loads, expected);
  return { kind, name, source: source.label, scope, ...outcome };
}
