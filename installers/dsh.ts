// dsh has no file for MCP servers or hooks. Both are rows in a YAML list of plugins, which we add in a block.
import { dirname } from "node:path";
import { type AgentHome, loadingOf, placePath, type ScopeContext } from "../src/agents/loading/places.ts";
import { placesOnPath } from "../src/base/context.ts";
import { Exit, inFile, KitbagError } from "../src/base/errors.ts";
import type { JsonObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { outsideBlocks } from "../src/formats/block.ts";
import { storedText } from "../src/formats/stored.ts";
import { parseYaml, yamlText } from "../src/formats/yaml.ts";
import type { AgentInstall, InstallContext } from "./installer.ts";

const BRIDGE = "@deepseek-ai/dsh-hooks-claude-code";
const COMMENT = { open: "#" };

/** A row that names a missing package stops dsh from starting, so the bridge is used only where it is found. */
export function hasHookBridge(install: AgentHome, context: ScopeContext): boolean {
  if (!loadingOf(install, context).pluginRows) return false;
  // Through the disk view, so that a remembered sync notices when dsh arrives.
  const command = placesOnPath(context, install.agent.command ?? install.agent.id).find((path) =>
    context.disk.typeOf(path) === "file"
  );
  const folders = [install.folder, `${install.folder}/profiles`];
  for (let folder = command ? context.disk.real(command) : "/"; folder !== "/";) folders.push(folder = dirname(folder));
  return folders.some((folder) => context.disk.typeOf(`${folder}/node_modules/${BRIDGE}/package.json`));
}

function serverRows({ servers, agent }: AgentInstall, context: InstallContext): JsonObject[] {
  return servers.flatMap(({ name, server: { command, args = [], env } }): JsonObject[] => {
    const unsaid = command === undefined
      ? ["an HTTP server"]
      : JSON.stringify([command, args, env]).match(/\$\{[^}]*\}/g);
    if (unsaid) {
      context.notices.push({
        level: "warning",
        message: `MCP server ${name}: ${agent.name} cannot say ${unsaid.join(", ")}`,
      });
    }
    if (command === undefined) return [];
    return [{
      id: `kitbag-mcp-${name}`,
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: name, transport: "stdio", command, args, ...env && { env } },
    }];
  });
}

/** `hook` is the command for the session-start hook, if one is wanted and the bridge is there. */
export function pluginRowArtifacts(
  install: AgentInstall,
  hook: string | undefined,
  context: InstallContext,
): Artifact[] {
  const declared = loadingOf(install, context).pluginRows;
  if (declared === undefined) return [];
  const configPath = `${install.folder}/kitbag-hooks.json`;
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
    throw new KitbagError(
      Exit.badTarget,
      "is not a list with one `- ` row on each line, so rows cannot be added below it",
      {
        path,
        remedy: "If it holds only [], delete it. Otherwise write its list in that form.",
      },
    );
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
