import { shimArtifacts, shimPath } from "../../installers/shims/mod.ts";
import { tryDecode } from "../base/text.ts";
import type { Report } from "../core/change.ts";
import type { Draft } from "../core/draft.ts";
import { planScope } from "../core/plan/mod.ts";
import { type Ledger, readLedgers } from "../core/receipts.ts";
import { USER } from "../state/state.ts";
import type { World } from "./machine.ts";
import { Roster } from "./scope_installs.ts";

/** The shims serve every scope, so they have receipts of their own. */
const SCOPE = "shims";

function callsShims({ scope, installs, intent, profiles }: Roster): boolean {
  const hasLauncher = scope === USER &&
    [...installs.values()].some(({ installer }) => installer === "claude" || installer === "statusline");
  return hasLauncher || intent.hook === true || [...profiles.values()].some(({ hooks }) => hooks?.length);
}

/** An entry that was edited by hand outlives its uninstall. */
function isCalledByKeptEntry(draft: Draft, ledger: Ledger | undefined, { context }: World): boolean {
  const entries = Object.values(ledger?.artifacts ?? {}).filter(({ kind }) => kind === "entry");
  return [...new Set(entries.map(({ path }) => path))].some((path) => {
    const node = draft.read(path);
    return node?.type === "file" && tryDecode(node.bytes)?.includes(shimPath(context));
  });
}

export function planShims(draft: Draft, world: World, force: boolean | undefined): Report {
  const rosters = Object.keys(world.state.scopes).map((scope) => new Roster(world, scope));
  const ledgers = readLedgers(draft);
  const isInstalled = SCOPE in ledgers;
  // What cannot be read may well have a hook.
  const isWanted = rosters.some((roster) => callsShims(roster) || (isInstalled && roster.frozen.size > 0)) ||
    (isInstalled && isCalledByKeptEntry(draft, ledgers[USER], world));
  return planScope(draft, isWanted ? shimArtifacts(world.context) : [], { scope: SCOPE, force, adopts: () => true });
}
