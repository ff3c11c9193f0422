// Looks for an item of a source in what the agent loads. Receipts and markers prove nothing: only the text counts.
import { basename, dirname } from "node:path";
import { promptsOf, promptText } from "../../../installers/content/prompts.ts";
import { hasContextChannel } from "../../../installers/hook.ts";
import { loadingOf } from "../../agents/loading/places.ts";
import { byteLength } from "../../base/text.ts";
import { inertText } from "../../formats/markdown.ts";
import { blockNamesIn } from "../../formats/markers.ts";
import { promptExcess } from "../../kit/session_limits.ts";
import { isDefinition } from "../../sources/kinds.ts";
import { SESSION_START } from "./hooks.ts";
import {
  type Delivery,
  type Diagnosis,
  type Found,
  isCarried,
  LOADED,
  type RuleFile,
  type Scope,
  skipped,
  type Subject,
  type Verdict,
  type Wanted,
} from "./model.ts";
import type { Probe } from "./probe.ts";
import { entryRemedy, projectCommand } from "./remedies.ts";
import { SYNC } from "./wording.ts";

export type Loads = Pick<Diagnosis, "subject" | "rules" | "skills" | "hooks">;
type Outcome = Verdict & Pick<Delivery, "paths" | "bytes">;

const NOWHERE = { paths: [], bytes: 0 };

/** As `list` shows it. */
export function sourceLabel({ id, name, ref }: Wanted["source"]): string {
  return ref?.kit ? name : id;
}

export function wantedBy({ installs }: Subject): Wanted[] {
  return (["user", "project"] satisfies Scope[]).flatMap((scope) =>
    (installs[scope]?.sources ?? []).flatMap((source) =>
      source.items.filter(({ kind }) => !isDefinition(kind)).map((item) => ({ item, source, scope }))
    )
  );
}

/** The item's text as it stands in `text`, on lines of its own. */
export function textIn(text: string, { item }: Wanted): string | undefined {
  if (item.kind === "memory") return memoryLine(text, item.name);
  const ruleText = inertText(item.document.body);
  return `\n${text.replace(/^\uFEFF/, "")}\n`.includes(`\n${ruleText}\n`) ? ruleText : undefined;
}

export function memoryLine(text: string, name: string): string | undefined {
  const escaped = RegExp.escape(name);
  return new RegExp(`^- ${escaped}[: ].*\\.agents/memories/${escaped}\\.md\\)$`, "m").exec(text)?.[0];
}

function outcomeOf(arrived: readonly Found[], bytes: number): Outcome {
  const best = arrived.find(({ status }) => status === "loaded") ?? arrived[0];
  return {
    ...best?.status === "cut" ? LOADED : { status: best?.status ?? "skipped", fault: best?.fault },
    paths: arrived.map(({ path }) => path),
    bytes,
  };
}

function missed(held: Found | undefined, otherwise: Verdict): Outcome {
  return held ? { status: "skipped", fault: held.fault, paths: [held.path], bytes: 0 } : { ...otherwise, ...NOWHERE };
}

function absence(probe: Probe, rules: readonly RuleFile[], { source, scope }: Wanted): Outcome {
  const { agent } = probe.install;
  if (loadingOf(probe.install, probe.contextAt(scope)).rules.length === 0) {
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

function deliverText(probe: Probe, { rules }: Loads, wanted: Wanted): Outcome {
  const { item, scope } = wanted;
  const isScoped = "paths" in item && item.paths !== undefined;
  const holders = rules.filter(({ whole }) => textIn(whole, wanted) !== undefined);
  const arrived = holders.filter((file) =>
    (isCarried(file) || isScoped && file.fault?.code === "scoped") && textIn(file.text, wanted) !== undefined
  );
  const [first] = arrived;
  const held = holders.find((file) => file.scope === scope) ?? holders[0];
  if (!first) return held ? missed(held, LOADED) : absence(probe, rules, wanted);
  const body = `${scope === "user" ? probe.context.home : probe.context.root}/.agents/memories/${item.name}.md`;
  if (item.kind === "memory" && probe.typeOf(body) !== "file") {
    return {
      ...skipped("dangling", "its line loads, but the file that it points to is gone", SYNC),
      paths: [body],
      bytes: 0,
    };
  }
  return outcomeOf(arrived, byteLength(textIn(first.text, wanted) ?? ""));
}

/** The hook passes the prompts of both scopes together, or none of them. */
function hookExcess(probe: Probe, { agent, installs }: Subject): string | undefined {
  const texts = probe.scopes.flatMap((scope) => {
    const install = installs[scope];
    return install && probe.attempt(() => hasContextChannel(install, probe.contextAt(scope)))
      ? promptsOf([install]).map(promptText)
      : [];
  });
  return promptExcess([...new Set(texts)], agent.id);
}

function deliverPrompt(probe: Probe, loads: Loads, wanted: Wanted): Outcome {
  const inFile = deliverText(probe, loads, wanted);
  const install = loads.subject.installs[wanted.scope];
  if (
    inFile.status !== "skipped" || !install ||
    !probe.attempt(() => hasContextChannel(install, probe.contextAt(wanted.scope)))
  ) return inFile;
  const excess = hookExcess(probe, loads.subject);
  if (excess) {
    const remedy = "Shorten them, or run `kitbag disable NAME`.";
    return { ...skipped("limit", `the session prompts come to ${excess}`, remedy), ...NOWHERE };
  }
  const hooks = loads.hooks.filter(({ name }) => name === SESSION_START);
  const running = hooks.filter(isCarried).slice(0, 1);
  if (running.length > 0) return outcomeOf(running, byteLength(inertText(wanted.item.document.body)));
  const remedy = hooks[0]?.fault?.remedy ?? entryRemedy(probe, install.agent[wanted.scope].hook, wanted.scope);
  return { ...skipped("no-hook", "the hook that brings it does not run", remedy), ...NOWHERE };
}

function deliverSkill({ skills }: Loads, { item, scope }: Wanted): Outcome {
  const held = skills.filter(({ name, path }) => name === item.name || basename(dirname(path)) === item.name)
    .sort((a, b) => Number(b.scope === scope) - Number(a.scope === scope));
  const arrived = held.filter(({ status }) => status !== "skipped");
  if (arrived.length > 0) return outcomeOf(arrived, Math.max(...arrived.map(({ bytes }) => bytes)));
  return missed(held[0], skipped("missing", "it is in no folder that the agent reads", SYNC));
}

export function deliver(probe: Probe, loads: Loads, wanted: Wanted): Delivery {
  const { item: { kind, name, document }, source, scope } = wanted;
  const outcome = kind === "skill"
    ? deliverSkill(loads, wanted)
    : document.body.trim() === "" && kind !== "memory"
    ? missed(undefined, skipped("empty", "it has no text", `Write some, or run \`kitbag disable ${name}\`.`))
    : (kind === "prompt" ? deliverPrompt : deliverText)(probe, loads, wanted);
  return { kind, name, source: sourceLabel(source), scope, ...outcome };
}
