// Reads what a project's kit lists under `inPlace` as one source. Only an agent that no link can serve gets a copy.
import { PROFILE_BLOCK } from "../../../installers/installer.ts";
import { conditionOf } from "../../agents/loading/scoping.ts";
import { listedFiles, type OwnFile, type ProjectContext, serverOf, textOf } from "../../agents/repository/own_file.ts";
import { linkTo, reachOf } from "../../agents/repository/reach.ts";
import { orElse } from "../../base/errors.ts";
import { mcpServerSchema } from "../../kit/mcp.ts";
import type { Profile } from "../../kit/profile.ts";
import { readSkillOnce } from "../../sources/cached_skill.ts";
import type { Candidate, Discovery } from "../../sources/discover.ts";
import type { Item } from "../../sources/item.ts";
import { readMarkdownItem } from "../../sources/markdown_item.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { SourceRef } from "../source_refs.ts";
import type { ChosenServer } from "../source_servers.ts";

export function ownFilesRef({ inPlace, kit, name: profile }: Profile, root: string): SourceRef[] {
  if (!inPlace) return [];
  return [{
    id: "repository",
    name: "repository",
    block: PROFILE_BLOCK,
    profile,
    // The team's agents read these files already, so nothing in them is refused.
    entry: { from: ".", rule: true, allowHidden: true, internal: true },
    location: { type: "folder", path: kit, live: true },
    key: undefined,
    kit: root,
    isLocked: true,
    inPlace,
  }];
}

/** Returns a folder's name as a glob that matches that name alone. A list of globs may be split at any comma. */
export function literalGlob(folder: string): string {
  return folder.replace(/[*?[{}()!]/g, (sign) => sign === "!" ? "?" : `[${sign}]`).replaceAll(",", "?");
}

function itemOf(file: OwnFile, context: ProjectContext): Item | undefined {
  const { kind, path, name, scope, place } = file;
  const [tree, plugin] = [new SourceTree(context.disk, context.root, true), { name: "repository", root: context.root }];
  if (kind === "server") return undefined;
  if (kind === "skill") return readSkillOnce(tree, plugin, path, name);
  const text = textOf(file, context);
  const item = readMarkdownItem(tree, plugin, kind, path, name, text);
  if (item.kind !== "rule") return item;
  const globs = (place?.scoping ? item.paths : undefined) ?? (scope === "" ? undefined : ["**"]);
  const isOnRequest = !globs && conditionOf(place?.scoping, text) === "when it is asked for";
  return { ...item, paths: globs?.map((glob) => literalGlob(scope) + glob), isOnRequest };
}

export function readOwnFiles(
  { inPlace }: SourceRef,
  context: ProjectContext,
): { discovery: Discovery; servers: Map<string, ChosenServer> } {
  const listed = listedFiles(inPlace, context);
  const names = new Set<string>();
  const candidates = listed.flatMap(({ file, agents }): Candidate[] => {
    const read = orElse(() => itemOf(file, context));
    if (!read) return [];
    const isServed = context.agents.filter((agent) =>
      agents.includes(agent.id)
        ? read.kind === "skill" || linkTo(agent, file, context)
        : reachOf(agent, file, context) !== "never"
    ).map(({ id }) => id);
    // Two agents' rules of one name would share one generated file.
    const name = read.kind === "rule" && names.has(read.name) ? `${read.name}-${file.agent.id}` : read.name;
    if (read.kind === "rule") names.add(name);
    const lies = { key: file.key, readBy: isServed };
    const item = { ...read, name, lies, when: undefined, agents: agents.filter((id) => !isServed.includes(id)) };
    return [{ kind: item.kind, name, path: file.path, plugin: item.plugin, read: () => item }];
  });
  const servers = listed.flatMap(({ file, agents }): [string, ChosenServer][] => {
    const { declared, extra = {} } = file.kind === "server" && agents.length > 0 && serverOf(file, context) || {};
    const server = declared && mcpServerSchema.safeParse({ ...declared, agents }).data;
    return server ? [[file.name, { server, further: extra, path: file.path }]] : [];
  });
  return { discovery: { candidates, unlisted: [], plugins: [], declared: [], remote: [] }, servers: new Map(servers) };
}
