// Servers and settings.
import { leavesOf } from "../../../../installers/native/settings.ts";
import { MCP_JSON } from "../../../agents/declarations/shapes.ts";
import { declarationOf, membersOf } from "../../../agents/mcp_shapes.ts";
import { isObject, type JsonObject, sameJson, valueAt } from "../../../base/json.ts";
import { callsShim } from "../../../base/paths.ts";
import { mcpServerSchema } from "../../../kit/mcp.ts";
import { dataIn } from "./rivals.ts";
import type { Survey } from "./survey.ts";

const CREDENTIAL = "they hold a credential or a server that a kit cannot declare; write ${NAME} for a token";

/** The manifest's keys for servers and settings. A file moves whole or not at all, so that nothing of it is lost. */
export function importSettings(survey: Survey): JsonObject {
  const { machine, kit } = survey;
  const mcp: Record<string, JsonObject> = {};
  const keys: JsonObject = {};
  const rivals = [[".ruler/ruler.toml", "mcp_servers"], [".ruler/mcp.json", "mcpServers"], [
    ".rulesync/mcp.json",
    "mcpServers",
  ], [".rulesync/.mcp.json", "mcpServers"]] as const;

  function admits(name: string, value: JsonObject): boolean {
    const { gate } = survey;
    return gate.admits(leavesOf(value, "toml").flatMap((leaf) => gate.doubtsAboutSetting(survey.path(name), leaf)));
  }

  function takeServers(
    name: string,
    servers: [string, unknown][],
    place: Parameters<typeof declarationOf>[1],
    agent: string,
  ): boolean {
    const read = servers.map(([server, entry]) => ({ server, ...declarationOf(isObject(entry) ? entry : {}, place) }));
    if (
      read.some(({ declared, extra }) =>
        !mcpServerSchema.safeParse(declared).success || !admits(name, { ...declared, ...extra })
      )
    ) return survey.leave(name, CREDENTIAL);
    for (const { server, declared, extra } of read) {
      const { extra: others, ...known } = mcp[server] ??= declared;
      if (!sameJson(known, declared)) {
        survey.notices.push({
          level: "warning",
          path: survey.path(name),
          message: `its server ${server} differs from the one that the kit took`,
        });
      } else if (membersOf(extra).length > 0) {
        mcp[server] = { ...known, extra: { ...isObject(others) && others, [agent]: extra } };
      }
    }
    return true;
  }

  for (const [name, key] of rivals.filter(([name]) => survey.files.includes(name))) {
    takeServers(name, membersOf(dataIn(survey, name)?.[key]), { file: name, ...MCP_JSON }, "claude");
  }
  const taken = new Set<string>();
  for (const { id, project: { mcp: place, settings } } of machine.agents) {
    for (const name of new Set([place?.file ?? [], settings?.file ?? []].flat())) {
      const data = taken.has(name) || !survey.files.includes(name) ? undefined : dataIn(survey, name);
      taken.add(name);
      if (!data) continue;
      survey.noteAgentOf(name);
      const hasServers = place && [place.file].flat().includes(name);
      const { [hasServers ? place.key[0] ?? "" : ""]: _servers, $schema: _schema, ...rest } = data;
      const hasRest = Object.keys(rest).length > 0;
      if (hasRest && ![settings?.file].flat().includes(name) || callsShim(JSON.stringify(rest))) {
        survey.leave(name, "they hold more than a kit can take");
      } else if (!admits(name, rest)) survey.leave(name, CREDENTIAL);
      else if (!hasServers || takeServers(name, membersOf(valueAt(data, place.key)), place, id)) {
        if (hasRest) {
          machine.write(`${kit}/settings/${id}.json`, `${JSON.stringify(rest, null, 2)}\n`, {
            label: `settings of ${id}`,
          });
          keys[id] = { settings: [`settings/${id}.json`] };
        }
        survey.remove(name);
      }
    }
  }
  return { ...Object.keys(mcp).length > 0 && { mcp }, ...keys };
}
