// What a repository keeps for agents in their own places. A project's kit lists each under `inPlace`, and moves none.
import { Exit, orElse } from "../../base/errors.ts";
import { isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { basename, dirname } from "../../base/path.ts";
import { isWithin } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { usersPart } from "../../formats/block.ts";
import { parseData } from "../../formats/data.ts";
import { type Document, parseDocument } from "../../formats/frontmatter.ts";
import { DEFINITION_KINDS, type DefinitionKind, KINDS } from "../../sources/kinds.ts";
import { mainFileOf } from "../../sources/skill.ts";
import type { Agent, RulePlace } from "../agent.ts";
import type { ScopeContext } from "../loading/places.ts";
import { type Declaration, declarationOf } from "../mcp_shapes.ts";

export type ProjectContext = ScopeContext & { root: string };

export interface OwnFile {
  /** Its path from the root. A server's is `FILE#NAME`. */
  key: string;
  kind: "rule" | "skill" | DefinitionKind | "server";
  name: string;
  path: string;
  /** The folder that it is for, from the root and with its slash. It is empty at the root. */
  scope: string;
  /** The agent in whose own form it is written. */
  agent: Agent;
  /** For a rule, the place that it lies in. */
  place?: RulePlace;
}

/** Splits a path before the part that an agent's declaration names. */
function scopeOf(key: string): string {
  return /^(?:[^./][^/]*\/)*/.exec(key)?.[0] ?? "";
}

function asFileOf(agent: Agent, key: string, root: string): OwnFile[] {
  const scope = scopeOf(key);
  const rest = key.slice(scope.length);
  const common = { key, path: `${root}/${key}`, scope, agent };
  const stemIn = (folder: string | undefined, suffix = ".md"): string | undefined =>
    folder !== undefined && rest.startsWith(`${folder}/`) && rest.endsWith(suffix) && !/\/readme\.md$/i.test(rest)
      ? rest.slice(folder.length + 1, -suffix.length)
      : undefined;

  const rules = agent.project.rules.flatMap((place): OwnFile[] => {
    const stem = place.listedIn ? undefined : stemIn(place.folder, place.suffix);
    const name = place.file === rest && !place.personal ? key : stem && scope + stem;
    return name ? [{ ...common, kind: "rule", name, place }] : [];
  });
  const isSkill = agent.project.skills.some((folder) => isWithin(folder, dirname(rest)));
  const definitions = DEFINITION_KINDS.flatMap((kind): OwnFile[] => {
    const place = agent.project[KINDS[kind].place];
    const name = stemIn(place?.folder, place?.suffix ?? (place?.format === "toml" ? ".toml" : ".md"));
    return name && scope === "" ? [{ ...common, kind, name }] : [];
  });
  const [, file = "", server] = /^([^#]*)#(.+)$/s.exec(key) ?? [];
  if (server !== undefined && [agent.project.mcp?.file].flat().includes(file)) {
    return [{ ...common, kind: "server", name: server, path: `${root}/${file}` }];
  }
  return [...isSkill ? [{ ...common, kind: "skill" as const, name: basename(key) }] : [], ...definitions, ...rules];
}

/** Returns what a key stands for, by its path alone. Of several agents that read it, it is the one's that writes there. */
export function ownFileAt(key: string, { agents, root }: ProjectContext): OwnFile | undefined {
  const all = agents.flatMap((agent) => asFileOf(agent, key, root));
  const isNamedAfter = ({ agent }: OwnFile): boolean => key.toLowerCase().includes(agent.id);
  const isWritten = ({ place }: OwnFile): boolean => place !== undefined && place.write === undefined;
  return all.find((file) => file.place?.folder === undefined && file.scope === "" && isNamedAfter(file)) ??
    all.find(isWritten) ?? all[0];
}

/** Returns the servers in an agent's file for them. A file that cannot be read has none. */
export function serversIn(path: string, { project: { mcp } }: Agent, { disk }: ProjectContext): JsonObject {
  const servers = mcp && orElse(() => valueAt(parseData(disk.text(path) ?? "", mcp.format), mcp.key));
  return isObject(servers) ? servers : {};
}

export function serverOf({ path, name, agent }: OwnFile, context: ProjectContext): Declaration | undefined {
  const entry = serversIn(path, agent, context)[name];
  return isObject(entry) && agent.project.mcp ? declarationOf(entry, agent.project.mcp) : undefined;
}

/** A line that only imports another instruction file is a way to that file, and no text. */
const IMPORT_LINE = /^@(?:\S*\/)?(?:AGENTS|CLAUDE|GEMINI)\.md[ \t]*(?:\r?\n|$)/gm;

/** Returns the text that people wrote in it, without kitbag's blocks. */
export function textOf({ kind, path }: OwnFile, { disk }: ProjectContext): string {
  const main = kind === "server" ? path : mainFileOf({ kind, origin: path });
  const text = orElse(() => disk.typeOf(main) === "file" ? decodeLossily(disk.bytes(main)) : "") ?? "";
  return kind === "rule" ? usersPart(text).replace(IMPORT_LINE, "") : text;
}

export function documentOf(file: OwnFile, context: ProjectContext): Document | undefined {
  return orElse(() => parseDocument(textOf(file, context), file.path, Exit.refused));
}

/** Whether it is there, inside the project, with something in it. */
export function isPresent(file: OwnFile, context: ProjectContext): boolean {
  const isInside = isWithin(context.root, orElse(() => context.disk.real(file.path)) ?? "/");
  return isInside &&
    (file.kind === "server" ? serverOf(file, context) !== undefined : /\S/.test(textOf(file, context)));
}

/** Returns the files of a manifest's `inPlace` that are there, each with the further agents that get it. */
export function listedFiles(
  listed: Readonly<Record<string, readonly string[]>> = {},
  context: ProjectContext,
): { file: OwnFile; agents: readonly string[] }[] {
  return Object.entries(listed).flatMap(([key, agents]) => {
    const file = ownFileAt(key, context);
    return file && isPresent(file, context) ? { file, agents } : [];
  });
}
