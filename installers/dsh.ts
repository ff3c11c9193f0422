// dsh has no file for MCP servers or hooks. Both are rows in a YAML list of plugins, which we add in a block.
import { BRIDGE, BRIDGED_HOOKS, canRunHook } from "../src/agents/loading/hooks.ts";
import { loadingOf, placePath } from "../src/agents/loading/places.ts";
import { Exit, inFile, KitbagError } from "../src/base/errors.ts";
import type { JsonObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { outsideBlocks } from "../src/formats/block.ts";
import { storedText } from "../src/formats/stored.ts";
import { parseYaml, yamlText } from "../src/formats/yaml.ts";
import { hookCommand, syncServers } from "./hook.ts";
import type { AgentInstall, InstallContext, Installer } from "./installer.ts";

const COMMENT = { open: "#" };

function serverRows(install: AgentInstall, context: InstallContext): JsonObject[] {
  const { servers, agent } = install;
  return [...servers, ...syncServers(install, context)].flatMap(
    ({ name, server: { command, args = [], env } }): JsonObject[] => {
      const unsaid = command === undefined
        ? ["an HTTP server"]
        : JSON.stringify([command, args, env]).match(/\$\{[^}]*\}/g);
      if (unsaid) {
        const message = `MCP server ${name}: ${agent.name} cannot say ${unsaid.join(", ")}`;
        context.notices.push({ level: "warning", message });
      }
      if (command === undefined) return [];
      return [{
        id: `kitbag-mcp-${name}`,
        name: "@deepseek-ai/dsh-mcp-client",
        config: { serverName: name, transport: "stdio", command, args, ...env && { env } },
      }];
    },
  );
}

function pluginRows(install: AgentInstall, context: InstallContext): Artifact[] {
  const declared = loadingOf(install, context).pluginRows;
  if (declared === undefined) return [];
  const hook = install.hooks.includes("session-start") && canRunHook(install, context)
    ? hookCommand("session-start", install, context)
    : undefined;
  const configPath = `${install.folder}/${BRIDGED_HOOKS}`;
  const rows = [
    ...serverRows(install, context),
    ...hook ? [{ id: "kitbag-hooks", name: BRIDGE, config: { configPath } }] : [],
  ];
  if (rows.length === 0) return [];
  const path = placePath(declared, install, context);
  const own = inFile(path, () => outsideBlocks(context.disk.text(path) ?? "", COMMENT));
  const text = yamlText([{ insert: rows }]);
  parseYaml(own, path, Exit.badTarget);
  if (!/^(?:\s*(?:#.*|---)?\n)*(?:- |\s*$)/.test(own.replace(/^\uFEFF/, "") + "\n")) {
    const message = "is not a list with one `- ` row on each line, so rows cannot be added below it";
    const remedy = "If it holds only [], delete it. Otherwise write its list in that form.";
    throw new KitbagError(Exit.badTarget, message, { path, remedy });
  }
  const common = {
    owners: [...new Set([install.owner, ...install.servers.flatMap(({ owners }) => owners)])],
    grants: true,
  } as const;
  const hooks = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: hook, timeout: 5 }] }] } };
  return [
    { kind: "block", path, name: "plugins", text, comment: COMMENT, label: "plugin rows", ...common },
    ...hook
      ? [
        { kind: "file", path: configPath, content: storedText(hooks), label: "session-start hook", ...common } as const,
      ]
      : [],
  ];
}

/** It also serves an agent of `agents.json` that declares `pluginRows`. */
export const dsh: Installer = {
  id: "dsh",
  artifacts: (_installs, context) => context.agentInstalls.flatMap((install) => pluginRows(install, context)),
};
