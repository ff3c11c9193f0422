import { type AgentHome, hiddenSettings, loadingOf, settingsFile } from "../../src/agents/loading/places.ts";
import { extraFor, translate, variablesIn } from "../../src/agents/mcp_shapes.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import type { InstallContext, WantedServer } from "../installer.ts";

/** `elsewhere` is a file and a key to use in place of the usual ones. */
export function mcpArtifacts(
  agentHome: AgentHome,
  servers: readonly WantedServer[],
  context: InstallContext,
  elsewhere?: { live: string; key: readonly string[] },
): Artifact[] {
  const { agent } = agentHome;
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
  return servers.map(({ name, declaredAs, server, further = {}, origin, owners }) => {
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
    return {
      kind: "entry",
      path: elsewhere?.live ?? settingsFile(place, agentHome, context),
      format: place.format,
      key: [...elsewhere?.key ?? place.key, name],
      value: { ...entry, ...Object.fromEntries(kept), ...extraFor(server, agent) },
      mode: context.root === undefined ? 0o600 : undefined,
      label: `MCP server ${name}${declaredAs ? ` (${agent.name} takes no name like "${declaredAs}")` : ""}`,
      subject: origin.via === "made" ? undefined : { kind: "server", name },
      grants: true,
      origin,
      owners,
    };
  });
}
