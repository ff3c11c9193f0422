import { type FoundHook, hooksAt, isOurHook, SESSION_START } from "../../agents/loading/hooks.ts";
import { edit } from "../../agents/loading/remedies.ts";
import { LOADED, type LoadState, type NamedLoadable, type ScopeKind, skipped } from "../../agents/loading/states.ts";
import type { AgentView } from "../../agents/loading/view.ts";
import type { Json } from "../../base/json.ts";
import { shellQuote } from "../../base/paths.ts";
import { shimState } from "./shim.ts";

function offSwitch(view: AgentView): LoadState | undefined {
  const set = view.quirks.hooksOff?.map(([key, off]) => ({ ...view.option(key), key: key.join("."), off }))
    .find(({ value }) => value !== undefined);
  if (!set || set.value !== set.off) return undefined;
  const remedy = edit(set.path, "Remove that setting");
  return skipped("hooks-off", `hooks are switched off by ${set.key} in ${set.path}`, remedy);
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

function permission(view: AgentView, scope: ScopeKind, found: FoundHook): LoadState {
  const [{ name, path, entry }, { hook }] = [found, view.agent[scope]];
  if (hook && "template" in hook && hook.executable && !view.isExecutable(path)) {
    return skipped("not-executable", "it is not executable", `Run \`chmod +x ${shellQuote(path)}\`.`);
  }
  if (name === SESSION_START && !matchesStartup(entry?.matcher)) {
    return skipped("matcher", "its matcher leaves out new sessions", edit(path, 'Remove "matcher" from its group'));
  }
  const distrust = scope === "project" ? view.client.distrust?.(view)?.state : undefined;
  return distrust ?? view.client.hookApproval?.(view, found) ??
    (view.agent.session?.approval?.[scope] ? view.unknownTrust() : LOADED);
}

/** Every hook in the agent's place for them. The command of someone else's is left out, since it may hold a secret. */
export function hooksFound(view: AgentView): NamedLoadable[] {
  const off = offSwitch(view);
  return view.scopes.flatMap((scope) =>
    hooksAt(view, scope).map((handler) => {
      const { name, path, entry } = handler;
      const shim = isOurHook(handler) ? shimState(view, String(entry?.handler.command)) : LOADED;
      return { scope, path, name, ...off ?? (shim.fault ? shim : permission(view, scope, handler)) };
    })
  );
}
