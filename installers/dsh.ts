// dsh has no file for MCP servers or hooks. Both are rows in a YAML list of plugins, which we add in a block.
import { MADE } from "../src/core/origin.ts";
import { BRIDGE, BRIDGED_HOOKS, canRunHook } from "../src/agents/loading/hooks.ts";
import { loadingOf, placePath } from "../src/agents/loading/places.ts";
import { asExpression, extraFor } from "../src/agents/mcp_shapes.ts";
import { Exit, inFile, KitbagError } from "../src/base/errors.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { outsideBlocks } from "../src/formats/block.ts";
import { parseYamlWithScripts, Script, yamlWithScripts } from "../src/formats/yaml.ts";
import { hookCommand, syncServers } from "./hook.ts";
import type { AgentInstall, InstallContext, Installer } from "./installer.ts";

const COMMENT = { open: "#" };

function withVariables(text: string): string | Script {
  const source = asExpression(text);
  return source === undefined ? text : new Script(source);
}

function eachWithVariables(map: Record<string, string>): Record<string, string | Script> {
  return Object.fromEntries(Object.entries(map).map(([key, text]) => [key, withVariables(text)]));
}

function serverRows(install: AgentInstall, context: InstallContext): object[] {
  const { servers, agent } = install;
  return [...servers, ...syncServers(install, context)].flatMap(({ name, declaredAs, server }) => {
    const { command = "", args = [], env, url, headers, type } = server;
    const say = (level: "info" | "warning", what: string): number =>
      context.notices.push({ level, message: `MCP server ${name}: ${agent.name} ${what}` });
    if (declaredAs) say("info", `takes no name like "${declaredAs}"`);
    if (type === "sse") {
      say("warning", "cannot say type: sse");
      return [];
    }
    const config = url === undefined
      ? {
        transport: "stdio",
        command: withVariables(command),
        args: args.map(withVariables),
        env: env && eachWithVariables(env),
      }
      : { transport: "streamable-http", url: withVariables(url), headers: headers && eachWithVariables(headers) };
    return {
      id: `kitbag-mcp-${name}`,
      name: "@deepseek-ai/dsh-mcp-client",
      config: { serverName: name, ...config, ...extraFor(server, agent) },
    };
  });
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
  const text = yamlWithScripts([{ insert: rows }]);
  parseYamlWithScripts(own, path, Exit.badTarget);
  if (!/^(?:\s*(?:#.*|---)?\n)*(?:- |\s*$)/.test(own.replace(/^\uFEFF/, "") + "\n")) {
    const message = "is not a list with one `- ` row on each line, so rows cannot be added below it";
    const remedy = "If it holds only [], delete it. Otherwise write its list in that form.";
    throw new KitbagError(Exit.badTarget, message, { path, remedy });
  }
  const common = {
    owners: [...new Set([install.owner, ...install.servers.flatMap(({ owners }) => owners)])],
    grants: true,
    origin: MADE,
  } as const;
  const hooks = { hooks: { SessionStart: [{ hooks: [{ type: "command", command: hook, timeout: 5 }] }] } };
  const hooksText = `${JSON.stringify(hooks, null, 2)}\n`;
  return [
    { kind: "block", path, name: "plugins", text, comment: COMMENT, label: "plugin rows", ...common },
    ...hook
      ? [
        { kind: "file", path: configPath, content: hooksText, label: "session-start hook", ...common } as const,
      ]
      : [],
  ];
}

/** It also serves an agent of `agents.json` that declares `pluginRows`. */
export const dsh: Installer = {
  id: "dsh",
  artifacts: (_installs, context) => context.agentInstalls.flatMap((install) => pluginRows(install, context)),
};
