// Why an original must stay where it is, although the kit gets a copy.
import { reachedFrom } from "../../agents/loading/imports.ts";
import type { AgentHome } from "../../agents/loading/places.ts";
import type { Disk } from "../../base/disk.ts";
import { basename, dirname, resolve } from "../../base/path.ts";
import { tryDecode } from "../../base/text.ts";
import { folderFor } from "../../engine/installs.ts";
import { KINDS } from "../../sources/kinds.ts";
import { contentFolders, type FoundItem } from "./find_content.ts";
import { rulePlacesOf } from "./live_imports.ts";
import type { ImportedHome, ImportScan } from "./scan.ts";

/** A path, and every path that its links lead through. */
function trail(disk: Disk, path: string, passed: readonly string[] = []): string[] {
  const own = disk.ownPath(path);
  if (passed.includes(own)) return [...passed];
  const node = disk.status(own)?.type === "link" ? disk.node(own) : null;
  return node?.type === "link" ? trail(disk, resolve(dirname(own), node.target), [...passed, own]) : [...passed, own];
}

/** By path, who still reads it after the import: an agent that is left alone, or an instruction file that is skipped. */
function otherReaders(scan: ImportScan, found: readonly FoundItem[]): Map<string, string> {
  const { machine, machine: { disk }, agentHomes } = scan;
  const readsOf = (agentHome: AgentHome, file?: string): [path: string, reader: string][] => {
    const places = rulePlacesOf(scan, agentHome);
    return places.locations.filter((each) =>
      each.place.file && (file ?? each.path) === each.path && !places.hiderOf(each, [])
    )
      .flatMap(({ place, path }) => reachedFrom(places.view, place, "user", path))
      .flatMap(({ path }) => trail(disk, path)).map((path) => [path, file ?? agentHome.agent.name]);
  };
  const ofAgents = machine.agents.flatMap((agent) => {
    const folder = folderFor(machine, agent.id);
    return folder && disk.typeOf(folder) && !agentHomes.some((each) => each.agent.id === agent.id)
      ? readsOf({ agent, folder })
      : [];
  });
  const ofSkipped = agentHomes.flatMap((agentHome) =>
    rulePlacesOf(scan, agentHome).locations.flatMap(({ path }) =>
      found.some(({ original }) => original === path) ? [] : readsOf(agentHome, path)
    )
  );
  return new Map([...ofAgents, ...ofSkipped]);
}

/** The folders that an install writes the agent's items to. */
function writtenFolders(scan: ImportScan, agentHome: ImportedHome): string[] {
  return [...Map.groupBy(contentFolders(scan, agentHome), ({ kind }) => kind).values()].flatMap(([first]) =>
    first?.folder ?? []
  );
}

/** The folders that another profile uses too. What is installed there for one would reach both. */
export function sharedFolders(scan: ImportScan, agentHome: ImportedHome): string[] {
  const { disk } = scan.machine;
  const others = scan.agentHomes.filter((other) => other !== agentHome && other.agent.id === agentHome.agent.id)
    .flatMap((other) => writtenFolders(scan, other)).map((folder) => disk.real(folder));
  return writtenFolders(scan, agentHome).filter((folder) => others.includes(disk.real(folder)));
}

/** Whether a skill's files name its folder, while an install would put it in another. */
function namesFolderThatMoves(scan: ImportScan, { item, original }: FoundItem): boolean {
  const moves = !scan.agentHomes.some((agentHome) => writtenFolders(scan, agentHome).includes(dirname(original)));
  const path = original.split("/").slice(-3).join("/");
  return item.kind === "skill" && moves &&
    [...item.files.values()].some(({ bytes }) => tryDecode(bytes)?.includes(path));
}

export function reasonsToStay(scan: ImportScan, found: readonly FoundItem[]): Map<FoundItem, string> {
  const { disk } = scan.machine;
  const readers = otherReaders(scan, found);
  const ownReason = (each: FoundItem): string | undefined => {
    const [repository, reader] = [scan.repositoryOf(each.original), readers.get(disk.ownPath(each.original))];
    if (repository) return `it lives in the git work tree ${repository}`;
    if (each.isBehindLink) return "it is a link to a folder";
    if (each.imports) return `it imports ${each.imports}, whose later changes a rule would miss`;
    if (reader) return `${reader} reads it too`;
    const { folder } = KINDS[each.item.kind];
    if (sharedFolders(scan, each.agentHome).some((shared) => basename(shared) === folder)) {
      return `two profiles share one ${folder} folder`;
    }
    return namesFolderThatMoves(scan, each) ? "it names its own folder, and would be installed in another" : undefined;
  };
  const reasons = new Map<FoundItem, string>();
  for (const each of scan.force ? [] : found) {
    const reason = ownReason(each);
    if (reason) reasons.set(each, reason);
  }
  // What stays keeps what it links to or imports. The loop also visits the entries that it adds.
  for (const [{ item, original }] of reasons) {
    const needed = trail(disk, item.origin);
    for (const each of found.filter((each) => !reasons.has(each) && needed.includes(disk.ownPath(each.original)))) {
      reasons.set(each, `${original} leads to it, and stays`);
    }
  }
  return reasons;
}
