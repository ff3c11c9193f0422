// Puts the user's MCP servers in a manifest, and decides which of their own entries stay.
import { placeholdersOf } from "../../../installers/installer.ts";
import { entryName } from "../../../installers/native/settings.ts";
import { settingsFile } from "../../agents/loading/places.ts";
import { membersOf, translate } from "../../agents/mcp_shapes.ts";
import { hash } from "../../base/hash.ts";
import { canonicalJson, isObject, type JsonObject, mapText, sameJson } from "../../base/json.ts";
import type { Receipt } from "../../core/receipts.ts";
import type { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import { type McpServer, mcpServerSchema } from "../../kit/mcp.ts";
import { filledJson, hasPlaceholders, withHomePlaceholder } from "../../kit/placeholders.ts";
import { USER } from "../../state/state.ts";
import { setEntriesLeft, setLeftAs } from "./left_in_place.ts";
import { CHOOSE, type ImportedHome, type ImportScan } from "./scan.ts";
import { findServers, type FoundServer, variablesIn, withServers } from "./servers.ts";
import { digestOf, localAction } from "./three_way.ts";

/** A variable that a manifest has already may stand for another token. */
export function reserveVariables({ machine: { disk }, tokens }: ImportScan, kit: string): void {
  const manifests = disk.list(`${kit}/profiles`).filter((name) => /\.ya?ml$/.test(name));
  for (const name of manifests.flatMap((file) => variablesIn(disk.text(`${kit}/profiles/${file}`) ?? ""))) {
    tokens.set(name, "");
  }
}

function unnamed(text: string): string {
  return text.replace(/\$\{\w+\}/g, "${}");
}

/** Equal for two servers that differ only in what their variables are called. */
function outline({ type, command, args = [], env = {}, url, headers = {} }: McpServer, extra: JsonObject = {}): string {
  return unnamed(canonicalJson([type === "sse", command, args, env, url, headers, extra]));
}

/** Says what becomes of the user's entry, and tells whether it stays theirs. `server` is what the kit has for it. */
function stays(scan: ImportScan, found: FoundServer, server: McpServer, mayAdopt: boolean): boolean {
  const { name, agentHome: { agent }, path, references } = found;
  const isUnsayable = agent.user.mcp !== undefined && translate(server, agent.user.mcp).unsaid.length > 0;
  const variables = variablesIn(canonicalJson(server)).filter((each) => !references.includes(each));
  const needsVariables = variables.length + found.variables.length > 0;
  const isKept = !mayAdopt || isUnsayable || (needsVariables && !scan.force);
  if (variables.length === 0) return isKept;
  const here = isUnsayable
    ? `Here your entry stays as it is, since ${agent.name} cannot fill in a variable there.`
    : isKept
    ? "Here your entry stays as it is, until `kitbag import --force`."
    : "Set it here too.";
  const named = variables.map((each) => `\${${each}}`).join(", ");
  scan.warn(path, `MCP server ${name}: the kit has ${named} for its token; set that on each machine. ${here}`);
  return isKept;
}

/** A manifest's server with one agent's version of it. */
function changedTo(written: JsonObject, { declared, extra, variables, agentHome: { agent } }: FoundServer): JsonObject {
  const { type: _type, command: _command, args: _args, env: _env, url: _url, headers: _headers, extra: all, ...rest } =
    written;
  const extras = membersOf({ ...isObject(all) && all, [agent.id]: extra }).filter(([, each]) => membersOf(each).length);
  // The other machines have set the variables that the kit names, so those keep their names.
  const texts: string[] = [];
  mapText(written, (text) => (texts.push(text), text));
  const asWritten = (text: string): string => {
    const index = texts.findIndex((each) => unnamed(each) === unnamed(text));
    const isToken = variablesIn(text).some((name) => variables.includes(name));
    return isToken && index >= 0 ? texts.splice(index, 1)[0] ?? text : text;
  };
  return { ...mapText(declared, asWritten), ...rest, ...extras.length > 0 && { extra: Object.fromEntries(extras) } };
}

class ServerImport {
  /** The manifest's own `mcp`, as it is being changed. */
  readonly mcp: JsonObject;
  readonly fresh: FoundServer[] = [];
  readonly adopted: string[] = [];

  constructor(
    readonly scan: ImportScan,
    readonly editor: ManifestEditor,
    readonly receipts: readonly Receipt[],
    readonly mayAdopt: (path: string) => boolean,
  ) {
    this.mcp = Object.fromEntries(membersOf(editor.get("mcp")));
  }

  #portable(found: FoundServer): FoundServer {
    const { home } = this.scan.machine.context;
    const [declared = {}, extra = {}] = mapText(
      [found.declared, found.extra],
      (text) => withHomePlaceholder(text, home),
    );
    return { ...found, declared, extra };
  }

  /** The other agents keep it. */
  #remove(key: string, id: string): void {
    const written = this.mcp[key];
    if (!isObject(written)) return;
    const { machine } = this.scan;
    const all = [written.agents ?? this.editor.get("installers") ?? []].flat().map((each) =>
      machine.agent(String(each))
    );
    const agents = all.flatMap((agent) => agent?.user.mcp && agent.id !== id ? agent.id : []);
    if (agents.length > 0) this.mcp[key] = { ...written, agents };
    else delete this.mcp[key];
  }

  agent(agentHome: ImportedHome): void {
    const { scan, editor, scan: { machine } } = this;
    const { agent, slot, folder, agent: { user: { mcp: place } } } = agentHome;
    if (!place) return;
    const [intent, context] = [machine.intent(USER), machine.contextAt(USER)];
    const [profile, path] = [machine.profile(editor.kit, editor.profile), settingsFile(place, agentHome, context)];
    const declared = new Map(
      Object.entries(profile.mcp ?? {}).filter(([, { agents }]) =>
        agents?.some((id) => machine.agent(id)?.id === agent.id) ?? true
      ).map(([key, server]) => [server.name ?? key, key]),
    );
    const writtenAs = (name: string): string | undefined =>
      this.receipts.find(({ path: at, part, adopted }) =>
        at === machine.disk.real(path) && part?.kind === "entry" && sameJson(part.key, [...place.key, name]) &&
        adopted !== "withdrawn"
      )?.digest;
    // What a source gave is not the manifest's to change.
    const { found, names } = findServers(
      scan,
      agentHome,
      (name, entry) => writtenAs(name) !== undefined && (!declared.has(name) || writtenAs(name) === digestOf(entry)),
    );
    const left: string[] = [];
    for (const name of new Set([...names, ...machine.disk.typeOf(path) ? declared.keys() : []])) {
      const [own, key, written] = [found.find((each) => each.name === name), declared.get(name), writtenAs(name)];
      const raw = key === undefined ? undefined : profile.mcp?.[key];
      const server = raw && filledJson(raw, placeholdersOf(profile, folder, context), profile.path);
      if (!own && names.includes(name)) {
        // One that was skipped must not be replaced by the manifest's of that name.
        if (server && !written) left.push(name);
        continue;
      }
      const [id, extra] = [`server ${name}`, server?.extra?.[agent.id]];
      const here = own && hash(outline(mcpServerSchema.parse(own.declared), own.extra));
      const kit = server && hash(outline(server, extra));
      const isKitAsWritten = server && written === digestOf({ ...translate(server, place).entry, ...extra });
      const local = localAction({ here, kit, last: isKitAsWritten ? kit : written ?? intent.leftAs?.[slot]?.[id] });
      let agrees = here === kit;
      if (local) {
        const isComputed = own && hasPlaceholders(JSON.stringify(raw ?? "").replaceAll("{{kitbag.home}}", ""));
        const conflict = local.clashes
          ? CHOOSE
          : key !== undefined && (isComputed || !(key in this.mcp))
          ? "It is inherited, or has placeholders, so change it in the kit."
          : undefined;
        agrees = scan.changes.takes({ action: local.action, kind: "server", name, slot, path, conflict });
        if (agrees && key === undefined && own) this.fresh.push(this.#portable(own));
        else if (agrees && key !== undefined && !own) this.#remove(key, agent.id);
        else if (agrees && key !== undefined && own) {
          this.mcp[key] = changedTo(this.mcp[key] as JsonObject, this.#portable(own));
        }
      }
      const kept = agrees && local && own
        ? mcpServerSchema.parse(key === undefined ? own.declared : this.mcp[key])
        : server;
      const isLeft = own && kept && ((local && !agrees) || stays(scan, own, kept, this.mayAdopt(path)));
      if (isLeft && !written) left.push(name);
      else if (own && kept) this.adopted.push(`${path} ${entryName(path, { key: [...place.key, name] })}`);
      if (agrees || (kept && !isLeft)) setLeftAs(intent, slot, id, isLeft && !written ? here : undefined);
    }
    setEntriesLeft(intent, slot, ["server"], left.map((name) => `server ${name}`));
  }
}

/** Gives the entries that become ours, each as its file and its name, and the texts of the profile's servers. */
export function declareServers(
  scan: ImportScan,
  editor: ManifestEditor,
  agentHomes: readonly ImportedHome[],
  receipts: readonly Receipt[],
  mayAdopt: (path: string) => boolean,
): { adopted: string[]; texts: string[] } {
  const job = new ServerImport(scan, editor, receipts, mayAdopt);
  for (const agentHome of agentHomes) job.agent(agentHome);
  const mcp = withServers(job.mcp, job.fresh, agentHomes.length);
  if (!sameJson(mcp, editor.get("mcp") ?? {})) editor.set("mcp", mcp);
  return { adopted: job.adopted, texts: [JSON.stringify(mcp).replaceAll("{{kitbag.home}}", "~")] };
}
