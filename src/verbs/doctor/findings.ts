// Turns what does not load into findings, one for each cause.
import { dirname } from "node:path";
import { canRunHook } from "../../agents/loading/hooks.ts";
import { loadingOf } from "../../agents/loading/places.ts";
import { absolutePath } from "../../base/context.ts";
import { valueAt } from "../../base/json.ts";
import { inertText } from "../../formats/markdown.ts";
import { usersPart } from "../../formats/markers.ts";
import { claudeSettings } from "./claude.ts";
import { reportDoubles } from "./doubles.ts";
import { isOurHook } from "./hooks.ts";
import { type Diagnosis, isCarried, type RuleFile, skipped, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { entryRemedy } from "./remedies.ts";
import { shimVerdict } from "./shim.ts";
import { some } from "./wording.ts";

type Seen = Pick<Diagnosis, "subject" | "rules" | "skills" | "servers" | "hooks" | "items">;

interface Case extends Verdict {
  what: string;
  path?: string;
  /** Whether we installed it for this agent. */
  isMeant: boolean;
}

/** Causes that a person chose, or that nothing can mend. */
const HARMLESS = ["switched-off", "no-place", "empty", "needs-trust"];
/** Causes that are a fault in anyone's file. */
const SERIOUS = ["limit", "link", "outside", "dangling", "unparsable", "displaced"];

/** A hidden file loses nothing while it arrives as our copy, or its lines and what they import do by another file. */
function losesText(probe: Probe, { path, whole }: RuleFile, carried: readonly RuleFile[]): boolean {
  const [own, loaded] = [usersPart(whole), carried.map(({ text }) => text).join("\n")];
  const importsCarried = (line: string): boolean =>
    line.startsWith("@") &&
    carried.some((file) => file.path === absolutePath(line.slice(1), probe.context.home, dirname(path)));
  return !loaded.includes(inertText(own)) &&
    own.split("\n").map((line) => line.trim()).some((line) => !loaded.includes(line) && !importsCarried(line));
}

function casesOf(probe: Probe, { subject, rules, skills, servers, hooks, items }: Seen): Case[] {
  // A prompt that waits for its hook is told of with that hook.
  const lost = items.filter(({ status, fault }) => status === "skipped" && fault?.code !== "no-hook");
  const isTold = (path: string): boolean => lost.some(({ paths }) => paths.includes(path));
  const carried = rules.filter(isCarried);
  return [
    ...lost.map((item) => ({ ...item, what: `${item.kind} ${item.name}`, path: item.paths[0], isMeant: true })),
    ...rules.filter((file) => file.fault && !isTold(file.path))
      .filter((file) => file.status === "cut" || losesText(probe, file, carried))
      .map((file) => ({ ...file, what: "", isMeant: false })),
    ...skills.filter(({ path }) => !isTold(path)).map((skill) => ({
      ...skill,
      what: `skill ${skill.name}`,
      isMeant: false,
    })),
    ...servers.map((server) => ({
      ...server,
      what: `MCP server ${server.name}`,
      isMeant: subject.installs[server.scope]?.servers.some(({ name }) => name === server.name) ?? false,
    })),
    ...hooks.map((hook) => ({ ...hook, what: `hook ${hook.name}`, isMeant: isOurHook(hook) })),
  ];
}

function reportCases(probe: Probe, cases: readonly Case[]): void {
  const faulty = cases.filter(({ fault, status }) => fault && status !== "scoped");
  for (const group of Map.groupBy(faulty, ({ fault }) => JSON.stringify(fault)).values()) {
    const { fault, path, status } = group[0] ?? {};
    if (!fault) continue;
    const names = some(group.map(({ what }) => what).filter(Boolean));
    const isSerious = group.some(({ isMeant }) => isMeant)
      ? !HARMLESS.includes(fault.code)
      : SERIOUS.includes(fault.code);
    const outcome = status === "unverified" ? "may not load" : status === "cut" ? "is cut" : "will not load";
    probe.report({
      ...fault,
      level: isSerious ? "problem" : "note",
      path: !names || group.every((each) => each.path === path) ? path : undefined,
      reason: `${names && `${names} `}${outcome}: ${fault.reason}`,
    });
  }
}

/** Hooks and servers that were asked for, and are not in the settings. */
function absentEntries(probe: Probe, { subject, hooks, servers }: Seen): Case[] {
  return probe.scopes.flatMap((scope) => {
    const [install, context] = [subject.installs[scope], probe.contextAt(scope)];
    if (!install) return [];
    const { hook, mcp } = loadingOf(install, context);
    const canHook = probe.attempt(() => canRunHook(install, context));
    const lacks = (found: Seen["hooks"]) => (name: string): boolean =>
      !found.some((each) => each.scope === scope && each.name === name);
    const wantedHooks = canHook ? install.hooks : [];
    const reason = "it is in no settings that the agent accepts";
    const absent = (kind: string, place: typeof hook | typeof mcp) => (name: string): Case => ({
      what: `${kind} ${name}`,
      isMeant: true,
      ...skipped("missing", reason, entryRemedy(probe, place, scope)),
    });
    return [
      ...wantedHooks.filter(lacks(hooks)).map(absent("hook", hook)),
      ...(mcp ? install.servers : []).map(({ name }) => name).filter(lacks(servers)).map(absent("MCP server", mcp)),
    ];
  });
}

function reportStatusline(probe: Probe): void {
  const statusline = claudeSettings(probe).map(({ data }) => valueAt(data, ["statusLine", "command"])).find(Boolean);
  if (typeof statusline === "string" && /\/bin\/kitbag'? statusline/.test(statusline)) {
    const { fault } = shimVerdict(probe, statusline);
    if (fault) probe.report({ ...fault, level: "problem", reason: `the statusline stays blank: ${fault.reason}` });
  }
}

export function reportLosses(probe: Probe, seen: Seen): void {
  reportCases(probe, [...casesOf(probe, seen), ...absentEntries(probe, seen)]);
  reportDoubles(probe, seen);
  reportStatusline(probe);
}
