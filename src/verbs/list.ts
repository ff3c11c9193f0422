import { hasProfiles } from "../agents/claude/profiles.ts";
import { hooksAt, SESSION_START } from "../agents/loading/hooks.ts";
import { AgentView } from "../agents/loading/view.ts";
import { Disk } from "../base/disk.ts";
import { columns, type Paint } from "../base/terminal.ts";
import { unfollowedLockNotice } from "../edit/from_lock.ts";
import { Machine } from "../engine/machine.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import type { Call, Result } from "./shared/call.ts";
import { listing } from "./shared/listing.ts";

export function run({ context, flags }: Call): Result {
  const machine = new Machine(new Disk(), context);
  const scopes = machine.coveredScopes(flags);
  const { problems, installs, sources, items, agentInstalls } = listing(machine, scopes);
  const hooks = agentInstalls.flatMap(({ scope, profile, wantsHook, ...agentHome }) => {
    const view = new AgentView(agentHome, machine.contextAt(scope));
    const registered = hooksAt(view, scope === USER ? "user" : "project").some(({ name }) => name === SESSION_START);
    return registered || wantsHook ? [{ agent: agentHome.agent.id, profile, scope, registered }] : [];
  });

  function hookRows(scope: string): string[][] {
    return [...Map.groupBy(hooks.filter((hook) => hook.scope === scope), ({ registered }) => registered)]
      .map(([registered, group]) => [
        "hook",
        "session-start",
        group.map(({ agent, profile }) =>
          hasProfiles(agent) && profile !== DEFAULT_PROFILE ? `${agent}:${profile}` : agent
        ).join(","),
        registered ? "on the disk" : "missing; `kitbag sync` puts it back",
      ]);
  }

  function scopeLines(scope: string, paint: Paint): string[] {
    const installRows = installs.filter((install) => install.scope === scope)
      .map((
        { installer, profile, kit, folder },
      ) => [installer, `profile ${profile}`, `kit ${kit}`, scope === USER && folder || ""]);
    const itemRows = items.filter((item) => item.scope === scope).map((item) => [
      item.kind,
      item.name,
      item.hash,
      item.source,
      item.agents.join(","),
      [item.renamedFrom && `renamed from ${item.renamedFrom}`, item.disabled && "disabled"].filter(Boolean).join(", "),
    ]);
    const sourceRows = sources.filter((source) => source.scope === scope)
      .map(({ source, revision, pin, recordedIn, profile, stale }) => [
        source,
        revision?.slice(0, 7) ?? "live",
        [
          `profile ${profile}`,
          `in the ${recordedIn === "machine" ? "state of this machine" : recordedIn}`,
          pin && `pinned to ${pin}`,
          stale && "stale",
        ].filter(Boolean).join(", "),
      ]);
    if (installRows.length + sourceRows.length === 0) return [];
    const table = (rows: string[][]): string[] =>
      columns(rows.map((row) => row.map((cell) => paint(undefined, cell)))).map((row) => `  ${row}`);
    return [
      paint("bold", scope === USER ? "User" : `Project ${scope}`),
      ...[installRows, sourceRows, itemRows, hookRows(scope)].flatMap((rows) =>
        rows.length > 0 ? [...table(rows), ""] : []
      ),
    ];
  }

  return {
    data: { installs, sources, items, hooks },
    notices: [
      ...problems.map((message) => ({ level: "warning", message }) as const),
      ...unfollowedLockNotice(machine, flags),
    ],
    lines(paint) {
      const lines = scopes.flatMap((scope) => scopeLines(scope, paint));
      return lines.length > 0
        ? lines
        : [paint(undefined, "Nothing is installed. `kitbag install codex` installs the starter kit.")];
    },
  };
}
