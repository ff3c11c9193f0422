import { placePath } from "../../../agents/loading/places.ts";
import { serversAt } from "../../../agents/loading/servers.ts";
import type { AgentView } from "../../../agents/loading/view.ts";
import { orElse } from "../../../base/errors.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../../base/json.ts";
import { basename } from "../../../base/path.ts";
import { keeps } from "../../../kit/mode.ts";
import type { Client, LaunchRequest } from "../client.ts";
import { skillsIn, switches, viewsOf } from "../loadout.ts";
import { usage } from "../options.ts";
import { flagSettings, settingsFile, stateFile } from "./settings.ts";

function keysOf(value: Json | undefined): string[] {
  return isObject(value) ? Object.keys(value) : [];
}

/** Claude lists commands among its skills. One in a subfolder is `FOLDER:NAME`. */
function commandsIn(view: AgentView, folder: string): string[] {
  return view.list(folder).flatMap((name) =>
    name.endsWith(".md")
      ? name.slice(0, -".md".length)
      : view.isLink(`${folder}/${name}`)
      ? []
      : commandsIn(view, `${folder}/${name}`).map((each) => `${name}:${each}`)
  );
}

function serverNames(views: readonly AgentView[], { disk, context, profile }: LaunchRequest): string[] {
  const state = orElse(stateFile(disk, context, profile).read);
  return views.flatMap((view) => [
    ...view.scopes.flatMap((scope) => serversAt(view, scope).entries.map(([name]) => name)),
    ...keysOf(valueAt(state, ["projects", view.context.root ?? context.home, "mcpServers"])),
  ]);
}

/** The value of `--settings` for a mode's loadout. Claude keeps only the last such flag, so the user's own is merged in. */
export function settingsFor(client: Client, request: LaunchRequest, typed: string | undefined): string {
  const { disk, context, cwd, mode } = request;
  const views = viewsOf(client, request);
  const skills = skillsIn(views);
  const commands = views.flatMap((view) =>
    view.scopes.flatMap((scope) =>
      commandsIn(view, placePath(view.agent[scope].commands?.folder ?? "", view, view.contextAt(scope)))
    )
  );
  // A skill's folder can be a plugin too, and then goes by either list.
  const dropIns = skills.flatMap(({ name, folder }) => {
    const manifest = `${folder}/.claude-plugin/plugin.json`;
    return disk.typeOf(manifest)
      ? { name, id: `${orElse(settingsFile(disk, manifest).read)?.name ?? basename(folder)}@skills-dir` }
      : [];
  });
  const enabled = views.flatMap((view) => view.layers()).flatMap(({ data }) => keysOf(data?.enabledPlugins));
  const servers = switches(request, "mcp", serverNames(views, request));
  const entries = (names: readonly string[]): JsonObject[] => names.map((serverName) => ({ serverName }));
  const ours = {
    skillOverrides: Object.fromEntries(
      switches(request, "skills", [...skills.map(({ name }) => name), ...commands]).filter(([, stays]) => !stays)
        // A command can still be typed.
        .map(([name]) => [name, commands.includes(name) ? "user-invocable-only" : "off"]),
    ),
    enabledPlugins: Object.fromEntries([
      ...dropIns.filter(({ name }) => !keeps(mode?.skills, name)).map(({ id }) => [id, false]),
      ...switches(request, "plugins", [...enabled, ...dropIns.map(({ id }) => id)]),
    ]),
    ...mode?.mcp && {
      allowedMcpServers: entries(mode.mcp),
      // The user's own list of allowed servers adds to ours.
      deniedMcpServers: entries(servers.flatMap(([name, stays]) => stays ? [] : name)),
    },
  };

  const theirs = typed === undefined ? undefined : flagSettings(disk, context, cwd, typed);
  const own = theirs?.read() ?? {};
  // Other users of the machine can read a process's arguments.
  if (theirs && theirs.path !== "--settings" && (own.env || !disk.typeOf(theirs.path))) {
    const why = own.env ? "its env would be copied into the command line" : "it does not exist";
    throw usage(
      `--settings ${typed} cannot be joined with the loadout of ${mode?.name}: ${why}`,
      "Launch with --mode none, or without that flag.",
    );
  }
  const joined = Object.entries(ours).map(([key, value]) => {
    const given = own[key];
    return [
      key,
      Array.isArray(value) ? [...value, ...[given ?? []].flat()] : { ...value, ...isObject(given) && given },
    ];
  });
  return JSON.stringify({ ...own, ...Object.fromEntries(joined) });
}
