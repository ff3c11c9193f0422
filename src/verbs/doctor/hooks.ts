import type { HookPlace } from "../../agents/agent.ts";
import { hookPattern } from "../../agents/loading/hooks.ts";
import { type AgentHome, loadingOf, placePath, type ScopeContext } from "../../agents/loading/places.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../base/json.ts";
import { shellQuote } from "../../base/paths.ts";
import { claudeSettings } from "./claude.ts";
import { codexSetting, hookTrust, isCodex, projectTrust, trustHash, untrustedProject } from "./codex.ts";
import { LOADED, type Named, type Scope, skipped, type Verdict } from "./model.ts";
import { Probe } from "./probe.ts";
import { shimVerdict } from "./shim.ts";
import { unreadTrust } from "./skills.ts";
import { edit } from "./wording.ts";

export const SESSION_START = "session-start";
const OUR_HOOKS = [SESSION_START, "guard", "nudge"] as const;

interface Handler {
  name: string;
  path: string;
  /** For an entry in settings: itself, its group's matcher, and its group's index with its own. */
  entry?: { handler: JsonObject; matcher: Json | undefined; position: string };
}

function ourName(command: Json | undefined): string | undefined {
  return OUR_HOOKS.find((hook) => typeof command === "string" && new RegExp(hookPattern(hook)).test(command));
}

function entriesAt(probe: Probe, place: Extract<HookPlace, { key: unknown }>, scope: Scope): Handler[] {
  const { path, value: events } = probe.setting({ ...place, key: place.key.slice(0, -1) }, scope);
  const stray = isCodex(probe) &&
    Object.keys(probe.settings(path, place.format) ?? {}).find((key) => !["hooks", "description"].includes(key));
  if (stray) probe.reject(path, `the key "${stray}" makes Codex ignore the whole file`);
  if (stray || !isObject(events)) return [];
  return Object.entries(events).flatMap(([event, groups]) =>
    [groups].flat().flatMap((group, groupIndex) =>
      [place.grouped ? valueAt(group, ["hooks"]) : group].flat().flatMap((handler, index) => {
        if (!isObject(handler)) return [];
        const [own, isStart] = [ourName(handler.command), event === place.key.at(-1)];
        const name = own && isStart === (own === SESSION_START) ? own : `${event} (not ours)`;
        return {
          name,
          path,
          entry: { handler, matcher: valueAt(group, ["matcher"]), position: `${groupIndex}:${index}` },
        };
      })
    )
  );
}

function handlersOf(probe: Probe, scope: Scope): Handler[] {
  const { install } = probe;
  const context = probe.contextAt(scope);
  const { hook, pluginRows } = loadingOf(install, context);
  if (hook && !("template" in hook)) return entriesAt(probe, hook, scope);
  const bridged = `${install.folder}/kitbag-hooks.json`;
  const isBridged = pluginRows && probe.text(placePath(pluginRows, install, context))?.includes("kitbag-hooks.json");
  const path = hook ? placePath(hook.file, install, context) : isBridged && bridged;
  if (!path || ourName(probe.text(path)) !== SESSION_START) return [];
  return path.endsWith(".json") && !probe.settings(path, "json") ? [] : [{ name: SESSION_START, path }];
}

/** Whether our session-start hook is registered: at project scope when `here` has a root, else at the user's. */
export function hasSessionHook(install: AgentHome, context: ScopeContext): boolean {
  return handlersOf(new Probe(install, context), context.root === undefined ? "user" : "project").some(({ name }) =>
    name === SESSION_START
  );
}

function offSwitch(probe: Probe): Verdict | undefined {
  const switches = isCodex(probe)
    ? ["hooks", "codex_hooks"].map((key) => ({
      ...codexSetting(probe, "features", key),
      key: `features.${key}`,
      off: false,
    }))
    : claudeSettings(probe).map(({ path, data }) => ({
      path,
      value: data.disableAllHooks,
      key: "disableAllHooks",
      off: true,
    }));
  for (const scope of probe.scopes.toReversed()) {
    const { hook } = loadingOf(probe.install, probe.contextAt(scope));
    if (!hook || "template" in hook) continue;
    for (const [key, off] of probe.quirks.hooksOff ?? []) {
      switches.push({ ...probe.setting({ ...hook, key }, scope), key: key.join("."), off });
    }
  }
  const set = switches.find(({ value }) => value !== undefined);
  if (!set || set.value !== set.off) return undefined;
  return skipped(
    "hooks-off",
    `hooks are switched off by ${set.key} in ${set.path}`,
    edit(set.path, "Remove that setting"),
  );
}

/** A matcher is a list of sources such as `startup|resume`, or else a pattern. */
function matchesStartup(matcher: Json | undefined): boolean {
  if (typeof matcher !== "string" || matcher === "" || matcher === "*") return true;
  if (/^[\w|]+$/.test(matcher)) return matcher.split("|").includes("startup");
  try {
    return new RegExp(matcher).test("startup");
  } catch {
    // A pattern that does not parse matches nothing.
    return false;
  }
}

function permission(probe: Probe, scope: Scope, { name, path, entry }: Handler): Verdict {
  const { hook } = loadingOf(probe.install, probe.contextAt(scope));
  if (hook && "template" in hook && hook.executable && !probe.isExecutable(path)) {
    return skipped("not-executable", "it is not executable", `Run \`chmod +x ${shellQuote(path)}\`.`);
  }
  if (name === SESSION_START && !matchesStartup(entry?.matcher)) {
    return skipped("matcher", "its matcher leaves out new sessions", edit(path, 'Remove "matcher" from its group'));
  }
  if (!isCodex(probe)) return probe.install.agent.session?.approval?.[scope] ? unreadTrust(probe) : LOADED;
  if (scope === "project" && projectTrust(probe) !== "trusted") return untrustedProject(probe);
  if (!entry || !/^session-?start/i.test(name)) return { status: "unverified" };
  return hookTrust(probe, path, entry.position, trustHash(entry.matcher, entry.handler));
}

/** Every hook in the agent's place for them. The command of someone else's is left out, since it may hold a secret. */
export function hooksFound(probe: Probe): Named[] {
  const off = offSwitch(probe);
  return probe.scopes.flatMap((scope) =>
    handlersOf(probe, scope).map((handler) => {
      const { name, path, entry } = handler;
      const shim = isOurHook(handler) ? shimVerdict(probe, String(entry?.handler.command)) : LOADED;
      return { scope, path, name, ...off ?? (shim.fault ? shim : permission(probe, scope, handler)) };
    })
  );
}

export function isOurHook({ name }: Pick<Named, "name">): boolean {
  return OUR_HOOKS.some((hook) => hook === name);
}
