import { loadingOf, placePath } from "../../agents/loading/places.ts";
import { absolutePath, findOnPath } from "../../base/context.ts";
import { Exit } from "../../base/errors.ts";
import { isObject, type Json, valueAt } from "../../base/json.ts";
import { parseYaml } from "../../formats/yaml.ts";
import { claudeSettings } from "./claude.ts";
import { isCodex, projectTrust, untrustedProject } from "./codex.ts";
import { LOADED, type Named, type Scope, skipped, type Verdict } from "./model.ts";
import type { Probe } from "./probe.ts";
import { shimVerdict } from "./shim.ts";
import { unreadTrust } from "./skills.ts";
import { edit } from "./wording.ts";

function entriesOf(probe: Probe, scope: Scope): { path: string; entries: [string, Json | undefined][] } {
  const context = probe.contextAt(scope);
  const { mcp, pluginRows } = loadingOf(probe.install, context);
  if (mcp) {
    const { path, value } = probe.setting(mcp, scope);
    return { path, entries: isObject(value) ? Object.entries(value) : [] };
  }
  if (!pluginRows) return { path: "", entries: [] };
  const path = placePath(pluginRows, probe.install, context);
  const rows = probe.attempt(() => parseYaml(probe.text(path) ?? "[]", path, Exit.badTarget));
  const configs = [rows].flat().filter(isObject).flatMap(({ insert }) => [insert].flat()).map((row) =>
    valueAt(row, ["config"])
  );
  return {
    path,
    entries: configs.filter(isObject).filter(({ serverName }) => serverName).map((
      config,
    ) => [String(config.serverName), config]),
  };
}

function judge(probe: Probe, scope: Scope, path: string, name: string, entry: Json | undefined): Verdict {
  const context = probe.context;
  const { root } = context;
  const isRefused = scope === "project" &&
    claudeSettings(probe).some(({ data }) => [data.disabledMcpjsonServers].flat().includes(name));
  if (isRefused || valueAt(entry, ["enabled"]) === false || valueAt(entry, ["disabled"]) === true) {
    return skipped("switched-off", "it is switched off", edit(path, "Switch it on"));
  }
  if (scope === "project" && isCodex(probe) && projectTrust(probe) !== "trusted") return untrustedProject(probe);
  const [command] = [valueAt(entry, ["command"])].flat();
  // What a variable or the server's own environment leads to is known only at its start.
  if (
    typeof command === "string" && !/[${]/.test(command) && !valueAt(entry, ["env", "PATH"]) && !valueAt(entry, ["cwd"])
  ) {
    const isThere = command.includes("/")
      ? probe.isExecutable(absolutePath(command, context.home, root ?? context.cwd))
      : findOnPath(context, command);
    if (name === "kitbag" && command.endsWith("/bin/kitbag")) return shimVerdict(probe);
    // Only the first word is shown: a mistaken command may hold its arguments, and a token among them.
    if (!isThere) {
      return skipped(
        "no-command",
        `its command ${command.split(" ")[0]} is not found`,
        edit(path, "Install it, or correct the entry"),
      );
    }
  }
  return scope === "project" && probe.quirks.needsTrust?.includes("servers") ? unreadTrust(probe) : LOADED;
}

/** The MCP servers in the agent's settings. None is started. */
export function serversFound(probe: Probe): Named[] {
  return probe.scopes.flatMap((scope) => {
    const { path, entries } = entriesOf(probe, scope);
    return entries.map(([name, entry]) => ({ scope, path, name, ...judge(probe, scope, path, name, entry) }));
  });
}
