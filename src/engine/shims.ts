import { shimArtifacts, shimPath } from "../../installers/shims/mod.ts";
import { tryDecode } from "../base/text.ts";
import type { Report } from "../core/artifact.ts";
import type { Draft } from "../core/draft.ts";
import { planScope } from "../core/plan/mod.ts";
import { readReceipts, type ScopeReceipts } from "../core/receipts.ts";
import { USER } from "../state/state.ts";
import type { Machine } from "./machine.ts";
import { ScopeInstalls } from "./scope_installs.ts";

/** The shims serve every scope, so they have receipts of their own. */
const SCOPE = "shims";

function callsShims(scope: ScopeInstalls): boolean {
  return scope.machine.installers.some((installer) => installer.needsShims?.(scope.installsOf(installer), scope));
}

/** Whether a hand-edited entry, which an uninstall keeps, still calls the shim. */
function isCalledByKeptEntry(draft: Draft, recorded: ScopeReceipts | undefined, { context }: Machine): boolean {
  const entries = Object.values(recorded?.artifacts ?? {}).filter(({ kind }) => kind === "entry");
  return [...new Set(entries.map(({ path }) => path))].some((path) => {
    const node = draft.read(path);
    return node?.type === "file" && tryDecode(node.bytes)?.includes(shimPath(context));
  });
}

export function planShims(draft: Draft, machine: Machine, force: boolean | undefined): Report {
  const allInstalls = Object.keys(machine.state.scopes).map((scope) => new ScopeInstalls(machine, scope));
  const byScope = readReceipts(draft);
  const isInstalled = SCOPE in byScope;
  // What cannot be read may well have a hook.
  const isWanted =
    allInstalls.some((scopeInstalls) => callsShims(scopeInstalls) || (isInstalled && scopeInstalls.frozen.size > 0)) ||
    (isInstalled && isCalledByKeptEntry(draft, byScope[USER], machine));
  return planScope(draft, isWanted ? shimArtifacts(machine.context) : [], { scope: SCOPE, force, adopts: () => true });
}
