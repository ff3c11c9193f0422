import { type AgentHome, hiddenSettings, loadingOf, settingsFile } from "../../src/agents/loading/places.ts";
import { extraFor, translate, variablesIn } from "../../src/agents/mcp_shapes.ts";
import { SESSION_VARIABLES } from "../../src/agents/server_secrets.ts";
import { hash } from "../../src/base/hash.ts";
import type { Json } from "../../src/base/json.ts";
import { scriptsFolder, servedSecretsFile } from "../../src/base/paths.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { MADE } from "../../src/core/origin.ts";
import type { McpServer } from "../../src/kit/mcp.ts";
import type { Profile } from "../../src/kit/profile.ts";
import type { InstallContext, WantedServer } from "../installer.ts";
import defer * as scripts from "./server_scripts.ts";

/** `elsewhere` is a file and a key to use in place of the usual ones. */
export function mcpArtifacts(
  agentHome: AgentHome & { profile?: Profile },
  servers: readonly WantedServer[],
  context: InstallContext,
  elsewhere?: { live: string; key: readonly string[] },
): Artifact[] {
  const { agent, profile } = agentHome;
  const { mcp: place, pluginRows } = loadingOf(agentHome, context);
  const warn = (message: string): number => context.notices.push({ level: "warning", message });
  if (!place && !pluginRows && servers.length > 0) {
    warn(`${agent.name} has no MCP file at this scope; skipped ${servers.map(({ name }) => name).join(", ")}`);
  }
  if (!place) return [];
  const hidden = servers.length > 0 && hiddenSettings(agentHome, context);
  if (hidden) {
    context.notices.push({ level: "warning", path: hidden.path, message: `${hidden.reason}. ${hidden.remedy}` });
  }
  const hasSecrets = profile?.secrets !== undefined && context.root === undefined;
  const secretsIn = (server: McpServer): string[] =>
    hasSecrets ? scripts.namesIn([JSON.stringify(server)]).filter((name) => profile.secrets?.[name]) : [];
  const served = new Set<string>();
  const unserved = new Set<string>();
  const artifacts = servers.flatMap(
    ({ name, declaredAs, server: declared, further = {}, origin, owners }): Artifact[] => {
      const id = hash(JSON.stringify([agent.id, profile?.name, name, elsewhere?.live, elsewhere?.key])).slice(0, 8);
      const path = `${scriptsFolder(context.kitbagHome)}/${name.replace(/[^\w-]/g, "-")}-${id}`;
      const { server = declared, keys, script } =
        (hasSecrets ? scripts.scripted(name, declared, path, place, profile, context) : undefined) ?? {};
      for (const secret of secretsIn(declared)) (secretsIn(server).includes(secret) ? unserved : served).add(secret);
      if (secretsIn(server).length > 0) {
        warn(
          `MCP server ${name}: no script can give ${agent.name} ${
            secretsIn(server).join(" and ")
          } there, so it comes from its environment`,
        );
      }
      const { entry, unsaid } = translate(server, place);
      const kept = Object.entries(further).filter(([key]) => place.further?.includes(key));
      unsaid.push(...Object.keys(further).filter((key) => !place.further?.includes(key)).map((key) => `its ${key}`));
      if (unsaid.length > 0) warn(`MCP server ${name}: ${agent.name} cannot say ${[...new Set(unsaid)].join(", ")}`);
      const needed = place.unset ? variablesIn(entry) : [];
      if (needed.length > 0) {
        warn(
          `MCP server ${name}: ${agent.name} starts no server of its file, yours included, while ${
            needed.join(" or ")
          } is unset or empty in its own environment`,
        );
      }
      const unset = variablesIn({ ...server } as Json).filter((each) =>
        /^\w+$/.test(each) && !context.env[each] && !profile?.secrets?.[each] && !SESSION_VARIABLES.includes(each)
      );
      const setting: Artifact = {
        kind: "entry",
        path: elsewhere?.live ?? settingsFile(place, agentHome, context),
        format: place.format,
        key: [...elsewhere?.key ?? place.key, name],
        value: { ...entry, ...Object.fromEntries(kept), ...extraFor(server, agent), ...keys },
        mode: context.root === undefined ? 0o600 : undefined,
        label: `MCP server ${name}${declaredAs ? ` (${agent.name} takes no name like "${declaredAs}")` : ""}`,
        subject: origin.via === "made" ? undefined : { kind: "server", name },
        whenWritten: unset.length > 0 && context.root === undefined && origin.via !== "made"
          ? `MCP server ${name} needs ${
            unset.join(" and ")
          }. Export that where ${agent.name} starts, or give its command under \`secrets\`.`
          : undefined,
        grants: true,
        origin,
        owners,
      };
      const label = `secrets of the MCP server ${name}`;
      return script
        ? [{ kind: "file", path, content: script, mode: 0o700, label, origin: MADE, owners, grants: true }, setting]
        : [setting];
    },
  );
  const names = [...served.difference(unserved)];
  if (names.length === 0 || elsewhere || !profile) return artifacts;
  return [...artifacts, {
    kind: "file",
    path: servedSecretsFile(context.kitbagHome, agent.id, profile.name),
    content: `${names.join("\n")}\n`,
    label: "secrets that a launch leaves to the servers",
    origin: MADE,
    owners: servers.flatMap(({ owners }) => owners),
    grants: true,
  }];
}
