// Finds a repository's own files: what git would give the team, in the places where agents look, less kitbag's output.
import {
  isPresent,
  type OwnFile,
  ownFileAt,
  type ProjectContext,
  serversIn,
} from "../../agents/repository/own_file.ts";
import { reachOf } from "../../agents/repository/reach.ts";
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { readGit } from "../../base/git.ts";
import { distinct } from "../../base/lists.ts";
import { dirname } from "../../base/path.ts";
import { FOLDER_MARKER, foldersAbove } from "../../base/paths.ts";
import { decodeLossily } from "../../base/text.ts";
import { storedReceipts } from "../../core/receipts.ts";
import { Machine } from "../../engine/machine.ts";
import { committedOutput, type Output } from "../../engine/team/committed.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { walk } from "../walk.ts";

/** Files in such folders are about some other project. */
const OF_ANOTHER_PROJECT = /(?:^|\/)(?:node_modules|vendor|third_party|templates?|fixtures?|testdata|__\w+__|skills)\//;

/** Returns the paths that git tracks or would add, from the root. What it ignores is one person's. */
export function sharedPaths({ disk, env, root }: ProjectContext): string[] {
  const listed = readGit(disk, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { env, cwd: root });
  const names = listed
    ? decodeLossily(listed).split("\0")
    : walk(disk, root).map((path) => path.slice(root.length + 1));
  return [...new Set(names)].filter(Boolean).sort();
}

export function isLink(disk: Disk, path: string): boolean {
  return disk.status(disk.ownPath(path))?.type === "link";
}

/** Returns the keys that a path may stand for: a file, the skills in or behind it, or its servers. */
function keysOf(name: string, context: ProjectContext): string[] {
  const { disk, root, agents } = context;
  const path = `${root}/${name}`;
  if (name.endsWith(`/${SKILL_FILE}`)) return [dirname(name)];
  const withServers = agents.find(({ project }) => [project.mcp?.file].flat().includes(name));
  if (withServers) return Object.keys(serversIn(path, withServers, context)).map((server) => `${name}#${server}`);
  if (!/(?:^|\/)\.[^/]+\/\w/.test(name) || !isLink(disk, path) || disk.typeOf(path) !== "folder") return [name];
  return [name, ...disk.list(path).map((entry) => `${name}/${entry}`)];
}

function outputId({ path, part }: Output): string {
  return part?.kind === "entry" ? `${path}#${part.key.at(-1)}` : part ? "" : path;
}

export function findOwnFiles(machine: Machine, context: ProjectContext): OwnFile[] {
  const paths = sharedPaths(context);
  const { disk, root, kitbagHome } = context;
  const written = [...committedOutput(machine, root), ...storedReceipts(disk, kitbagHome)];
  const outputs = new Set(written.filter(({ kind, path }) => kind !== "link" || isLink(disk, path)).map(outputId));
  const shared = new Set(paths.map((name) => `${root}/${name}`));
  const isOwn = (file: OwnFile): boolean => {
    const { kind, name, path, scope } = file;
    const real = disk.real(path);
    const isOutput = kind === "server"
      ? outputs.has(`${real}#${name}`)
      : outputs.has(real) || outputs.has(disk.ownPath(path));
    return !isOutput && !OF_ANOTHER_PROJECT.test(scope) &&
      shared.has(kind === "skill" ? `${real}/${SKILL_FILE}` : real) &&
      isPresent(file, context) && !(kind === "skill" && disk.typeOf(`${path}/${FOLDER_MARKER}`));
  };
  const found = paths.filter((name) => /\.(?:mdc?|jsonc?|toml)$|(?:^|\/)\./.test(name))
    .flatMap((name) => orElse(() => keysOf(name, context)) ?? [])
    .flatMap((key) => ownFileAt(key, context) ?? []).filter((file) => orElse(() => isOwn(file)));
  const isRead = (file: OwnFile): boolean => context.agents.some((agent) => reachOf(agent, file, context) !== "never");
  const skills = new Set(found.flatMap(({ kind, path }) => kind === "skill" ? path : []));
  const outermost = found.filter(isRead).filter(({ path }) => !foldersAbove(path).some((folder) => skills.has(folder)));
  // A link is only a way to read a file, so the file itself stands for it.
  const isDirect = ({ path }: OwnFile): boolean => disk.real(path) === path;
  const chosen = distinct(
    outermost.toSorted((a, b) => Number(isDirect(a)) - Number(isDirect(b))),
    ({ kind, name, path }) => disk.real(path) + (kind === "server" ? `#${name}` : ""),
  );
  return outermost.filter((file) => chosen.includes(file));
}
