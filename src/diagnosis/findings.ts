// Turns what does not load into findings, one for each cause.
import { isCarried, type LoadState, type RuleFile, skipped, some } from "../agents/loading/findings.ts";
import { canRunHook, isOurHook } from "../agents/loading/hooks.ts";
import { hiddenSettings } from "../agents/loading/places.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { dirname } from "../base/path.ts";
import { absolutePath } from "../base/paths.ts";
import { usersPart } from "../formats/block.ts";
import { inertText } from "../formats/markdown.ts";
import { reportDoubles } from "./doubles.ts";
import { reportMissing } from "./missing.ts";
import type { Delivered } from "./model.ts";
import { reportPlugins } from "./plugins.ts";
import { entryRemedy } from "./remedies.ts";
import { shimState } from "./runnables.ts";

interface Case extends LoadState {
  what: string;
  path?: string;
  /** Whether we installed it for this agent. */
  isMeant: boolean;
}

/** Codes that are only a note even for what we installed: a person chose it, or nothing can mend it. */
const HARMLESS = ["switched-off", "no-place", "empty", "needs-trust"];
/** Codes that are a problem even in a file that we did not install. */
const SERIOUS = ["limit", "link", "outside", "dangling", "unparsable", "displaced", "server-name", "unset-variable"];

/** Whether some of a hidden file's text is in no loaded file, neither as our copy nor line by line nor by import. */
function losesText(view: AgentView, { path, whole }: RuleFile, carried: readonly RuleFile[]): boolean {
  const [own, loaded] = [usersPart(whole), carried.map(({ text }) => text).join("\n")];
  const importsCarried = (line: string): boolean =>
    line.startsWith("@") &&
    carried.some((file) => file.path === absolutePath(line.slice(1), view.context.home, dirname(path)));
  return !loaded.includes(inertText(own)) &&
    own.split("\n").map((line) => line.trim()).some((line) => !loaded.includes(line) && !importsCarried(line));
}

function casesOf(view: AgentView, { examined, rules, skills, servers, hooks, items }: Delivered): Case[] {
  // A prompt whose hook does not run is reported as a fault of that hook.
  const lost = items.filter(({ status, fault }) => status === "skipped" && fault?.code !== "no-hook");
  const isTold = (path: string): boolean => lost.some(({ paths }) => paths.includes(path));
  const carried = rules.filter(isCarried);
  return [
    ...lost.map((item) => ({ ...item, what: `${item.kind} ${item.name}`, path: item.paths[0], isMeant: true })),
    ...rules.filter((file) => file.fault && !isTold(file.path))
      .filter((file) => file.status === "cut" || losesText(view, file, carried))
      .map((file) => ({ ...file, what: "", isMeant: false })),
    ...skills.filter(({ path }) => !isTold(path)).map((skill) => ({
      ...skill,
      what: `skill ${skill.name}`,
      isMeant: false,
    })),
    ...servers.map((server) => ({
      ...server,
      what: `MCP server ${server.name}`,
      isMeant: examined.installs[server.scope]?.servers.some(({ name }) => name === server.name) ?? false,
    })),
    ...hooks.map((hook) => ({ ...hook, what: `hook ${hook.name}`, isMeant: isOurHook(hook) })),
  ];
}

function reportCases(view: AgentView, cases: readonly Case[]): void {
  const failing = cases.filter(({ fault, status }) => fault && status !== "scoped");
  for (const group of Map.groupBy(failing, ({ fault }) => JSON.stringify(fault)).values()) {
    const { fault, path, status } = group[0] ?? {};
    if (!fault) continue;
    const names = some(group.map(({ what }) => what).filter(Boolean));
    const isSerious = group.some(({ isMeant }) => isMeant)
      ? !HARMLESS.includes(fault.code)
      : SERIOUS.includes(fault.code);
    const outcome = status === "unverified" ? "may not load" : status === "cut" ? "is cut" : "will not load";
    view.report({
      ...fault,
      level: isSerious ? "problem" : "note",
      path: !names || group.every((each) => each.path === path) ? path : undefined,
      reason: `${names && `${names} `}${outcome}: ${fault.reason}`,
    });
  }
}

/** Hooks and servers that were asked for, and are not in the settings. */
function absentEntries(view: AgentView, { examined, hooks, servers }: Delivered): Case[] {
  return view.scopes.flatMap((scope) => {
    const [install, context] = [examined.installs[scope], view.contextAt(scope)];
    if (!install) return [];
    const { hook, mcp } = install.agent[scope];
    const canHook = view.attempt(() => canRunHook(install, context));
    const lacks = (found: Delivered["hooks"]) => (name: string): boolean =>
      !found.some((each) => each.scope === scope && each.name === name);
    const wantedHooks = canHook ? install.hooks : [];
    const reason = "it is in no settings that the agent accepts";
    const absent = (kind: string, place: typeof hook | typeof mcp) => (name: string): Case => ({
      what: `${kind} ${name}`,
      isMeant: true,
      ...skipped("missing", reason, entryRemedy(view, place, scope)),
    });
    return [
      ...wantedHooks.filter(lacks(hooks)).map(absent("hook", hook)),
      ...(mcp ? install.servers : []).map(({ name }) => name).filter(lacks(servers)).map(absent("MCP server", mcp)),
    ];
  });
}

function reportStatusline(view: AgentView): void {
  const statusline = view.option(["statusLine", "command"]).value;
  if (typeof statusline === "string" && /\/bin\/kitbag'? statusline/.test(statusline)) {
    const { fault } = shimState(view, statusline);
    if (fault) view.report({ ...fault, level: "problem", reason: `the statusline stays blank: ${fault.reason}` });
  }
}

export function reportLosses(view: AgentView, delivered: Delivered): void {
  reportCases(view, [...casesOf(view, delivered), ...absentEntries(view, delivered)]);
  for (const scope of view.scopes) {
    const hidden = view.attempt(() => hiddenSettings(view, view.contextAt(scope)));
    if (hidden) view.report({ level: "problem", code: "hidden", ...hidden });
  }
  reportDoubles(view, delivered);
  reportStatusline(view);
  reportMissing(view, delivered.examined.installs.user?.profile);
  reportPlugins(view, delivered.skills);
}
