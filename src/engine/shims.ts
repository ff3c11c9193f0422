import { shimArtifacts, shimPath } from "../../installers/shims/mod.ts";
import { type AgentHome, settingsFile } from "../agents/loading/places.ts";
import { orElse } from "../base/errors.ts";
import { callsShim, SHIM } from "../base/paths.ts";
import { tryDecode } from "../base/text.ts";
import { isRecognised, type Report } from "../core/artifact.ts";
import type { Draft } from "../core/draft.ts";
import { planScope } from "../core/plan/mod.ts";
import { readReceipts, type ScopeReceipts } from "../core/receipts.ts";
import { USER } from "../kit/names.ts";
import type { Machine } from "./machine.ts";
import type { Request } from "./request.ts";
import { ScopeInstalls } from "./scope_installs.ts";

/** The shims serve every scope, so they have receipts of their own. */
const SCOPE = "shims";

function callsShims(scope: ScopeInstalls): boolean {
  const context = scope.machine.contextAt(scope.scope);
  // A hook that came with the clone is in nobody's intent here.
  const hasCommittedHook = (agentHome: AgentHome): boolean => {
    const { hook } = agentHome.agent.project;
    const file = hook && orElse(() => context.disk.text(settingsFile(hook, agentHome, context)));
    return callsShim(file);
  };
  return scope.machine.installers.some((installer) => installer.needsShims?.(scope.installsOf(installer), scope)) ||
    scope.intent.replayed === true && [...scope.agentSources.values()].some(hasCommittedHook);
}

/** Whether something that an uninstall kept, such as a hand edit, still calls the shim. What cannot be read may. */
function isCalledByWhatStays(draft: Draft, byScope: Record<string, ScopeReceipts>, { context }: Machine): boolean {
  const holds = (path: string, word: string): boolean | undefined => {
    const node = orElse(() => draft.read(path));
    return node?.type === "file" ? tryDecode(node.bytes)?.includes(word) : undefined;
  };
  return Object.entries(byScope).some(([scope, { artifacts }]) =>
    Object.values(artifacts).some(({ kind, path, part, grants }) =>
      scope === USER
        ? (kind === "entry" || (kind === "file" && grants)) && (holds(path, shimPath(context)) ?? true)
        : isRecognised(part) && holds(path, SHIM)
    )
  );
}

export function planShims(draft: Draft, machine: Machine, { force, agreed }: Request): Report {
  const allInstalls = Object.keys(machine.state.scopes).map((scope) => new ScopeInstalls(machine, scope));
  const byScope = readReceipts(draft);
  const isInstalled = SCOPE in byScope;
  // What cannot be read may well have a hook.
  const isWanted =
    allInstalls.some((scopeInstalls) => callsShims(scopeInstalls) || (isInstalled && scopeInstalls.frozen.size > 0)) ||
    (isInstalled && isCalledByWhatStays(draft, byScope, machine));
  return planScope(draft, isWanted ? shimArtifacts(machine.context) : [], {
    scope: SCOPE,
    force,
    agreed,
    taken: ({ artifact, receipt }) => artifact && !receipt ? "over" : undefined,
  });
}
