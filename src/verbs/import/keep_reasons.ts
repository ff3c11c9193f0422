// Why an original must stay where it is, although the kit gets a copy.
import { basename, dirname, resolve } from "node:path";
import { placePath } from "../../agents/loading/places.ts";
import type { Disk } from "../../base/disk.ts";
import { tryDecode } from "../../base/text.ts";
import { folderFor } from "../../engine/installs.ts";
import { DEFINITION_KINDS, KINDS } from "../../sources/kinds.ts";
import { USER } from "../../state/state.ts";
import { type FoundItem, importsIn, instructionsPath } from "./find_content.ts";
import type { ImportScan, Setup } from "./scan.ts";

/** A path, and every path that its links lead through. */
function trail(disk: Disk, path: string, passed: readonly string[] = []): string[] {
  const own = disk.ownPath(path);
  if (passed.includes(own)) return [...passed];
  const node = disk.status(own)?.type === "link" ? disk.node(own) : null;
  return node?.type === "link" ? trail(disk, resolve(dirname(own), node.target), [...passed, own]) : [...passed, own];
}

/** The paths that reading an instruction file passes: its links, and what it imports. */
function reachOf({ disk, context }: ImportScan["machine"], file: string): string[] {
  const text = disk.typeOf(file) === "file" ? tryDecode(disk.bytes(file) ?? new Uint8Array()) ?? "" : "";
  return [file, ...importsIn(text, dirname(disk.real(file)), context.home)].flatMap((path) => trail(disk, path));
}

/** By path, who still reads it after the import: an agent that is left alone, or an instruction file that is skipped. */
function otherReaders({ machine, setups }: ImportScan, found: readonly FoundItem[]): Map<string, string> {
  const { disk } = machine;
  const ofAgents = machine.agents.flatMap((agent) => {
    const folder = folderFor(machine, agent.id);
    if (!folder || !disk.typeOf(folder) || setups.some(({ installer }) => installer === agent.id)) return [];
    const at = (declared: string): string => placePath(declared, { folder }, machine.contextAt(USER));
    return agent.user.rules.flatMap(({ file, hiddenBy }) =>
      file === undefined || hiddenBy?.some((other) => disk.typeOf(at(other))) ? [] : [[at(file), agent.name] as const]
    );
  });
  const skipped = setups.filter(({ installer }) => installer === "claude").map(instructionsPath)
    .filter((path) => !found.some(({ original }) => original === path)).map((path) => [path, path] as const);
  return new Map(
    [...ofAgents, ...skipped].flatMap(([file, reader]) =>
      reachOf(machine, file).map((path) => [path, reader] as const)
    ),
  );
}

function contentFolders({ machine }: ImportScan, { installer, folder }: Setup): string[] {
  return installer === "claude"
    ? (["rule", "skill", ...DEFINITION_KINDS] as const).map((kind) => `${folder}/${KINDS[kind].folder}`)
    : [`${machine.context.home}/.agents/skills`];
}

/** Each profile gets its own copy in the kit, and a folder that two of them share can hold only one. */
export function sharedFolders(scan: ImportScan, setup: Setup): string[] {
  const { disk } = scan.machine;
  const others = scan.setups.filter(({ profile }) => profile !== setup.profile)
    .flatMap((other) => contentFolders(scan, other)).map((folder) => disk.real(folder));
  return contentFolders(scan, setup).filter((folder) => others.includes(disk.real(folder)));
}

/** A skill is installed under its name, and Codex's in the folder that all agents share. */
function namesFolderThatMoves({ item, setup, original }: FoundItem): boolean {
  const moves = item.name !== basename(original) ||
    (setup.installer === "codex" && dirname(original) === `${setup.folder}/skills`);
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
    if (reader) return `${reader} reads it too`;
    const { folder } = KINDS[each.item.kind];
    if (sharedFolders(scan, each.setup).some((shared) => basename(shared) === folder)) {
      return `two profiles share one ${folder} folder`;
    }
    return namesFolderThatMoves(each) ? "it names its own folder, and would be installed in another" : undefined;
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
