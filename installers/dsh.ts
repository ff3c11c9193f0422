// dsh has no file for MCP servers or hooks. Both are rows in a YAML list of plugins, which we add in a block.
import { dirname } from "node:path";
import { placesOnPath } from "../src/base/context.ts";
import { Exit, inFile, KitbagError } from "../src/base/errors.ts";
import type { JsonObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { outsideBlocks } from "../src/formats/block.ts";
import { storedText } from "../src/formats/stored.ts";
import { parseYaml, yamlText } from "../src/formats/yaml.ts";
import { type Facts, loadingOf, placePath, type Seat } from "./installer.ts";

const BRIDGE = "@deepseek-ai/dsh-hooks-claude-code";
const COMMENT = { open: "#" };

/** A row that names a missing package stops dsh from starting, so the bridge is used only where it is found. */
export function hasHookBridge(seat: Pick<Seat, "agent" | "folder">, facts: Facts): boolean {
  if (!loadingOf(seat, facts).pluginRows) return false;
  // Through the disk view, so that a remembered sync notices when dsh arrives.
  const command = placesOnPath(facts.context, seat.agent.command ?? seat.agent.id).find((path) =>
    facts.disk.typeOf(path) === "file"
  );
  const folders = [seat.folder, `${seat.folder}/profiles`];
  for (let folder = command ? facts.disk.real(command) : "/"; folder !== "/";) folders.push(folder = dirname(folder));
  return folders.some((folder) => facts.disk.typeOf(`${folder}/node_modules/${BRIDGE}/package.json`));
}

function serverRows({ servers, agent }: Seat, facts: Facts): JsonObject[] {
  return servers.flatMap(({ name, server: { command, args = [], env } }): JsonObject[] => {
    const unsaid = command === undefined
      ? ["an HTTP server"]
      : JSON.stringify([command, args, env]).match(/\$\{[^}]*\}/g);
    if (unsaid) {
      facts.notices.push({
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
export function pluginRowArtifacts(seat: Seat, hook: string | undefined, facts: Facts): Artifact[] {
  const declared = loadingOf(seat, facts).pluginRows;
  if (declared === undefined) return [];
  const configPath = `${seat.folder}/kitbag-hooks.json`;
  const rows = [
    ...serverRows(seat, facts),
    ...hook ? [{ id: "kitbag-hooks", name: BRIDGE, config: { configPath } }] : [],
  ];
  if (rows.length === 0) return [];
  const path = placePath(declared, seat, facts);
  const own = inFile(path, () => outsideBlocks(facts.disk.text(path) ?? "", COMMENT));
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
    owners: [...new Set([seat.owner, ...seat.servers.flatMap(({ owners }) => owners)])],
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
