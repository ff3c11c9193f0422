import { isEmptyContainer } from "../../installers/native/settings.ts";
import { trackedOwner, trackedOwnerOf } from "../../installers/owners.ts";
import type { TrackedHome } from "../../installers/tracked/homes.ts";
import { serversOf } from "../../installers/tracked/places.ts";
import type { McpPlace } from "../agents/agent.ts";
import { loadingOf, settingsFile } from "../agents/loading/places.ts";
import { serversAt } from "../agents/loading/servers.ts";
import { AgentView } from "../agents/loading/view.ts";
import { stateKeyOf } from "../agents/machine_state.ts";
import { type Declaration, declarationOf, membersOf, OWN_SERVER, variablesIn } from "../agents/mcp_shapes.ts";
import { withoutScript } from "../agents/server_secrets.ts";
import { KitbagError, orElse } from "../base/errors.ts";
import {
  canonicalJson,
  isObject,
  type Json,
  type JsonObject,
  mapText,
  overlay,
  parseExactly,
  sameJson,
  valueAt,
  withValueAt,
} from "../base/json.ts";
import { decodeLossily } from "../base/text.ts";
import type { EntryArtifact, Part } from "../core/artifact.ts";
import type { ManifestPlace, Origin } from "../core/origin.ts";
import { partId } from "../core/plan/claims.ts";
import type { Difference } from "../core/plan/compare.ts";
import { CONFLICT, mergeValues } from "../formats/merge.ts";
import type { Doubt } from "../gate/doubt.ts";
import { textsIn } from "../gate/mod.ts";
import { manifestFiles } from "../kit/kit.ts";
import { mcpServerSchema } from "../kit/mcp.ts";
import type { Home } from "./homes.ts";
import { KitWriter } from "./kit_writer.ts";
import { bothChanged, type Offer, offerAt, offerOfNew } from "./offer.ts";
import { portableValue } from "./portable.ts";
import { Tokens } from "./server_tokens.ts";
import { Survey } from "./survey.ts";

// What this machine added, changed or removed among its MCP servers.

/** A live entry, as a manifest would declare it. */
interface Declared extends Declaration {
  /** The variables that stand in for its tokens. */
  variables: string[];
}

/** The keys of a manifest's server that an agent's entry decides. */
const OF_THE_ENTRY = ["type", "command", "args", "env", "url", "headers"];

function unnamed(text: string): string {
  return text.replace(/\$\{\w+\}/g, "${}");
}

/** Equal for two entries that differ only in spelling, or in what their variables are called. */
function outline({ declared, extra }: Declaration): string {
  return unnamed(canonicalJson([mcpServerSchema.safeParse(declared).data ?? declared, extra]));
}

/** Whether two commands are one program, as two machines have it installed. */
function isSameProgram(a: Json | undefined, b: Json | undefined): boolean {
  const programOf = (command: Json | undefined): string | undefined =>
    /^(?:.*\/(?:bin|shims)\/)?([^/]+)$/.exec(String(command))?.[1];
  return typeof a === "string" && a !== b && programOf(a) !== undefined && programOf(a) === programOf(b);
}

/** Returns what `overlay` needs to make `wanted` of `inherited`. */
function overlayFor(inherited: Json | undefined, wanted: Json): Json {
  if (!isObject(inherited) || !isObject(wanted)) return wanted;
  const names = [...new Set([...Object.keys(inherited), ...Object.keys(wanted)])];
  return Object.fromEntries(
    names.filter((name) => !sameJson(inherited[name], wanted[name]))
      .map((name) => [name, overlayFor(inherited[name], wanted[name] ?? null)]),
  );
}

/** Changes a server of a manifest. One that the profile inherits gets only the difference. */
function editServer(
  kit: KitWriter,
  place: ManifestPlace,
  change: (written: JsonObject) => JsonObject | undefined,
): void {
  const inherited = kit.parentOf(place)?.mcp?.[place.key[1] ?? ""] as JsonObject | undefined;
  const written = overlay(inherited, kit.get(place) ?? {});
  const changed = isObject(written) ? change(written) : undefined;
  if (changed) kit.set(place, overlayFor(inherited, changed));
  else kit.unset(place);
}

function withExtra(server: JsonObject, agent: string, extra: JsonObject): JsonObject {
  return withValueAt(server, ["extra", agent], isEmptyContainer(extra) ? undefined : extra) as JsonObject;
}

class ServerOffers {
  #tokens?: Tokens;

  /** `deleted` are the kit's servers that are gone here. */
  constructor(readonly survey: Survey, readonly deleted: readonly Difference[]) {}

  #declaration(entry: Json | undefined, place: McpPlace): Declaration {
    const { disk, context } = this.survey;
    return withoutScript(declarationOf(isObject(entry) ? entry : {}, place), place, disk, context.kitbagHome);
  }

  #declared(name: string, entry: Json | undefined, place: McpPlace): Declared {
    const { declared, extra } = this.#declaration(entry, place);
    return { extra, ...(this.#tokens ??= new Tokens(this.survey.gate)).without(name, declared) };
  }

  /** A server that was only renamed keeps its variables, which the other machines have set. */
  #asBeforeRename(here: Declared, place: McpPlace): Declared {
    const before = this.deleted.map(({ kit }) => this.#declaration(kit?.value, place))
      .find((each) => outline(each) === outline(here));
    return before && here.variables.length > 0 ? { ...before, variables: variablesIn(before.declared) } : here;
  }

  /** Judges what is left once each token has become a variable. An argument is judged with the flag before it. */
  #doubts(path: string, key: readonly string[], { declared, extra }: Declared): Doubt[] {
    return this.survey.gate.doubtsAboutSetting(path, { key, value: { ...declared, ...extra } });
  }

  #sayVariables(path: string, name: string, variables: readonly string[]): void {
    const named = variables.map((each) => `\${${each}}`).join(", ");
    const message = `MCP server ${name}: the kit has ${named} for its token; set that on each other machine`;
    if (variables.length > 0) this.survey.warn(path, message);
  }

  /** The other agents keep it. */
  #remove(kit: KitWriter, place: ManifestPlace, id: string): void {
    const { machine, resolved } = this.survey;
    const installed = resolved.installs.filter(({ profile }) => profile.name === place.profile);
    const all = [...installed[0]?.profile.installers ?? [], ...installed.map(({ installer }) => installer)];
    editServer(kit, place, (written) => {
      const listed = [written.agents ?? all].flat().flatMap((each) => machine.agent(String(each)) ?? []);
      const agents = [...new Set(listed.flatMap((agent) => agent.user.mcp && agent.id !== id ? agent.id : []))];
      return agents.length > 0 ? { ...withExtra(written, id, {}), agents } : undefined;
    });
  }

  changed(difference: Difference, { path, key, format }: EntryArtifact, origin: Origin & { via: "server" }): Offer[] {
    const { side, base, kit, disk } = difference;
    const { survey } = this;
    const offer = offerAt(difference);
    const agent = survey.machine.agent(origin.agent);
    const place = agent && loadingOf({ agent }, survey.context).mcp;
    if (!place || stateKeyOf(agent, key, disk?.value)) return [];
    const conflict = side === "both" ? bothChanged(offer.name) : undefined;
    if (!disk) {
      const write = (writer: KitWriter): void => this.#remove(writer, origin.declared, agent.id);
      return [{ ...offer, value: kit?.value, theirs: conflict && kit?.value, conflict, write }];
    }

    const baseText = side === "both" ? base?.content?.() : undefined;
    const sides = baseText && { base: parseExactly(decodeLossily(baseText)), ours: disk.value, theirs: kit?.value };
    const merged = sides ? mergeValues(sides, format, key) : CONFLICT;
    const here = this.#declared(offer.name, merged === CONFLICT ? disk.value : merged, place);
    const inKit = this.#declaration(kit?.value, place);
    const { command } = here.declared;
    const hasOwnProgram = survey.context.root === undefined && !trackedOwnerOf(offer.slot) &&
      isSameProgram(command, inKit.declared.command);
    const noteProgram = (): void => {
      const { intent } = survey.resolved;
      if (hasOwnProgram) intent.programs = { ...intent.programs, [offer.name]: String(command) };
    };
    const shared = hasOwnProgram ? { ...here.declared, command: inKit.declared.command ?? null } : here.declared;
    const withToken = merged === CONFLICT || sameJson(merged, disk.value)
      ? "with-credential"
      : "behind-with-credential";
    const settles = here.variables.length > 0 ? withToken : merged === CONFLICT ? "as-it-is" : "into-kit";
    if (outline({ ...here, declared: shared }) === outline(inKit)) {
      return [{ ...offer, settles, isSilent: true, write: noteProgram }];
    }
    if (!mcpServerSchema.safeParse(shared).success) {
      return survey.skip(path, `the MCP server ${offer.name}, which is neither stdio nor HTTP`);
    }

    const withChange = (written: JsonObject): JsonObject => {
      // The other machines have set the variables that the kit names, so those keep their names.
      const texts = textsIn(written);
      const named = mapText(shared, (text) => {
        const isToken = variablesIn(text).some((name) => here.variables.includes(name));
        const index = isToken ? texts.findIndex((each) => unnamed(each) === unnamed(text)) : -1;
        return index >= 0 ? texts.splice(index, 1)[0] ?? text : text;
      });
      this.#sayVariables(path, offer.name, variablesIn(named).filter((name) => here.variables.includes(name)));
      const values = survey.valuesFor(offer.slot);
      const rest = Object.entries(written).filter(([name]) => !OF_THE_ENTRY.includes(name));
      const keepsProgram = !trackedOwnerOf(offer.slot) && isSameProgram(named.command, written.command);
      const server = {
        ...portableValue(named, values, written),
        ...keepsProgram && { command: written.command },
        ...Object.fromEntries(rest),
      };
      return withExtra(server, agent.id, portableValue(here.extra, values, written));
    };
    const isConflict = conflict !== undefined && merged === CONFLICT;
    return [{
      ...offer,
      settles,
      value: disk.value,
      ...isConflict && { conflict, theirs: kit?.value },
      doubts: this.#doubts(path, key, here),
      write(writer) {
        noteProgram();
        editServer(writer, origin.declared, withChange);
      },
    }];
  }

  /** A server that several agents have is declared once. */
  #add(kit: KitWriter, { agent: { id }, slot }: Home, all: ManifestPlace, name: string, here: Declared): void {
    const [declared, extra] = [here.declared, here.extra].map((each) =>
      portableValue(each, this.survey.valuesFor(slot))
    );
    const isTwin = ([key, written]: [string, Json]): boolean =>
      isObject(written) && (written.name ?? key) === name && Array.isArray(written.agents) && !written.when &&
      OF_THE_ENTRY.every((each) => sameJson(written[each], declared?.[each]));
    const [twin, written] = membersOf(kit.get(all)).find(isTwin) ?? [];
    const taken = { ...kit.parentOf(all)?.mcp, ...Object.fromEntries(membersOf(kit.get(all))) };
    const key = twin ?? [name, `${name}-${id}`].find((each) => !Object.hasOwn(taken, each)) ??
      `${name}-${Object.keys(taken).length}`;
    const server = isObject(written) ? written : { ...key !== name && { name }, ...declared, agents: [] };
    const agents = [...[server.agents ?? []].flat(), id];
    kit.set({ ...all, key: ["mcp", key] }, withExtra({ ...server, agents }, id, extra ?? {}));
  }

  found(home: Home): Offer[] {
    const { survey, survey: { context, disk } } = this;
    const { agent, agent: { user: { mcp: place } } } = home;
    if (!place) return [];
    const path = settingsFile(place, home, context);
    if (/\/kitbag-[^/]+$/.test(path) || survey.isInAccountedFolder(path)) return [];
    const view = new AgentView(home, context, "strict");
    const usual = settingsFile({ file: place.file }, home, context);
    if (
      usual !== path && disk.typeOf(usual) &&
      Object.keys(valueAt(view.settings(usual, place.format), place.key) ?? {}).length > 0
    ) {
      survey.warn(
        usual,
        `skipped: ${agent.name} reads its MCP servers only while ${agent.home.variables?.[0]?.name} is set`,
      );
    }

    const entries = serversAt(view, "user").entries;
    return this.#unclaimed(home, { path, key: place.key }, entries, (kit) => kit.at(home.profile, "mcp"));
  }

  /** A tracked repository declares its servers in manifests of its own. */
  foundInClone(home: TrackedHome): Offer[] {
    const { context } = this.survey;
    const view = new AgentView(home, context, "strict");
    return serversOf(home, context).flatMap(({ live: path, key, profile, at }) => {
      const entries = membersOf(valueAt(view.settings(path, home.agent.user.mcp?.format ?? "json"), key));
      const manifestIn = ({ machine }: KitWriter): ManifestPlace => {
        const { folder } = home.project;
        if (!manifestFiles(machine.disk, folder).has(profile)) {
          const text = "# Your own MCP servers for this repository.\n";
          machine.write(`${folder}/profiles/${profile}.yaml`, text, { label: "servers" });
          machine.settle();
        }
        return { kit: folder, profile, key: ["mcp"] };
      };
      return this.#unclaimed(
        { ...home, profile, slot: trackedOwner(home.slot, at) },
        { path, key },
        entries,
        manifestIn,
      );
    });
  }

  #unclaimed(
    home: Home,
    { path, key }: { path: string; key: readonly string[] },
    entries: readonly [string, Json][],
    manifestIn: (kit: KitWriter) => ManifestPlace,
  ): Offer[] {
    const { survey } = this;
    const { agent, slot, agent: { user: { mcp: place } } } = home;
    if (!place) return [];
    const claimed = new Set(survey.partsIn(path).flatMap(({ part }) => part ? partId(part) : []));
    return entries.flatMap(([name, entry]): Offer[] => {
      const part: Part = { kind: "entry", format: place.format, key: [...key, name] };
      if (name === OWN_SERVER || claimed.has(partId(part)) || stateKeyOf(agent, part.key, entry)) return [];
      const here = this.#asBeforeRename(this.#declared(name, entry, place), place);
      if (!mcpServerSchema.safeParse(here.declared).success) {
        survey.warn(path, `skipped: the MCP server ${name}, which is neither stdio nor HTTP`);
        return [];
      }
      return [{
        ...offerOfNew({ kind: "server", name, path }, slot, part),
        settles: here.variables.length > 0 ? "with-credential" : "as-it-is",
        value: here.declared,
        doubts: this.#doubts(path, part.key, here),
        write: (kit) => {
          this.#sayVariables(path, name, here.variables);
          this.#add(kit, home, manifestIn(kit), name, here);
        },
      }];
    });
  }
}

/** `differences` are those of servers. */
export function serverOffers(survey: Survey, differences: readonly Difference[]): Offer[] {
  const offers = new ServerOffers(survey, differences.filter(({ disk }) => !disk));
  const changed = differences.flatMap((difference) => {
    const { artifact } = difference.claim;
    return artifact?.kind === "entry" && artifact.origin.via === "server"
      ? offers.changed(difference, artifact, artifact.origin)
      : [];
  });
  // A file that cannot be read is named by the finder of settings, or else here.
  const named = (error: KitbagError): Offer[] =>
    survey.orSkip(error.details.path ?? "", () => {
      throw error;
    });
  return [
    ...changed,
    ...survey.homes.flatMap((home) => orElse(() => offers.found(home), named)),
    ...survey.tracked.flatMap((home) => orElse(() => offers.foundInClone(home), named)),
  ];
}
