// An item that was imported is installed as it was written, at the paths that its `installAt` names.
import { type AgentHome, contentFolders } from "../../src/agents/loading/places.ts";
import { cachedPart } from "../../src/base/cached_parts.ts";
import { basename, dirname } from "../../src/base/path.ts";
import { absolutePath, isWithin } from "../../src/base/paths.ts";
import { decodeLossily, encode } from "../../src/base/text.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import { type Files, folderDigest, summarised, summaryOf } from "../../src/core/folder_files.ts";
import { withoutOwnKeys } from "../../src/formats/own_keys.ts";
import type { Item, Skill } from "../../src/sources/item.ts";
import { ALL_KINDS } from "../../src/sources/kinds.ts";
import { SKILL_FILE } from "../../src/sources/skill.ts";
import type { AgentInstall, InstallContext } from "../installer.ts";
import { definitionGrants, skillGrants } from "./grants.ts";
import { itemOrigin, ownersOf, renameOrSkip, type Wanted, wantedOf } from "./wanted.ts";

interface Place {
  path: string;
  /** The agent's folder for that kind of item. */
  folder: string;
  install: AgentInstall;
}

/** Returns the path that one entry of `installAt` names, unless that is another agent's. */
export function pathOfPlace(named: string, { agent, folder }: AgentHome, home: string): string | undefined {
  const [, id = agent.id, rest = ""] = /^(?:([\w-]+):)?(.*)$/s.exec(named) ?? [];
  return id === agent.id ? absolutePath(rest, home, folder) : undefined;
}

/** Returns the item's own places, each in a folder that one of its agents reads. */
function placesOf({ item, source, installs }: Wanted<Item>, context: InstallContext): Place[] {
  if (!item.installAt || !source.isOwn || context.root !== undefined) return [];
  return installs.flatMap((install) =>
    (item.installAt ?? []).flatMap((named) => {
      const path = pathOfPlace(named, install, context.home);
      if (path === undefined) return [];
      const { folder } = contentFolders(install, context).find(({ kind, folder }) =>
        kind === item.kind && isWithin(folder, dirname(path))
      ) ?? {};
      return folder !== undefined ? { path, folder, install } : [];
    })
  );
}

/** Like `wantedOf`, less the installs that find the item at one of its own places, by a link or as a neighbour. */
export function toTranslate<Kind extends Item["kind"]>(
  installs: readonly AgentInstall[],
  kind: Kind,
  context: InstallContext,
): Wanted<Extract<Item, { kind: Kind }>>[] {
  const { disk } = context;
  return wantedOf(installs, kind).flatMap((wanted) => {
    if (!wanted.item.installAt) return wanted;
    const wanting = context.agentInstalls.filter(({ sources }) =>
      sources.some(({ items }) => items.some(({ origin }) => origin === wanted.item.origin))
    );
    const places = placesOf({ ...wanted, installs: wanting }, context);
    const reads = (install: AgentInstall): boolean =>
      contentFolders(install, context).some((read) =>
        read.kind === kind &&
        places.some(({ path, folder }) => disk.real(read.folder + path.slice(folder.length)) === disk.real(path))
      );
    const rest = wanted.installs.filter((install) => !reads(install));
    return rest.length > 0 ? { ...wanted, installs: rest } : [];
  });
}

function filesOf(skill: Skill): { files: Files; grants?: string } {
  let made: Files | undefined;
  const whole = (): Files =>
    made ??= new Map([...skill.files].map(([name, file]) => [
      name,
      name === SKILL_FILE ? { ...file, bytes: encode(withoutOwnKeys(decodeLossily(file.bytes))) } : file,
    ]));
  const { summary, grants } = cachedPart(
    () => ["in place", folderDigest(skill.files)],
    () => ({ summary: summaryOf(whole()), grants: skillGrants(whole()) }),
  );
  return { files: made ?? summarised(summary, whole), grants };
}

export function inPlaceArtifacts(installs: readonly AgentInstall[], context: InstallContext): Artifact[] {
  const placed = ALL_KINDS.flatMap((kind) => wantedOf(installs, kind))
    .flatMap((wanted) => placesOf(wanted, context).map((place) => ({ wanted, ...place })));
  // A profile's own item takes the place of one that it inherits, whose source is listed earlier.
  const rank = ({ wanted, install }: typeof placed[number]): number =>
    install.sources.findIndex(({ id }) => id === wanted.source.id);
  const winners = [...Map.groupBy(placed, ({ path }) => path).values()]
    .flatMap((rivals) =>
      rivals.filter((each) => !rivals.some((other) => other.install === each.install && rank(other) > rank(each)))
    );
  return winners.map(({ wanted, path, folder, install }): Artifact => {
    const { item, source } = wanted;
    const name = item.kind === "skill" ? basename(path) : item.name;
    const common = {
      path,
      within: folder,
      label: `${item.kind} ${name}`,
      subject: { kind: item.kind, name },
      origin: itemOrigin(wanted),
      owners: ownersOf([{ source, installs: [install] }]),
      remedy: renameOrSkip(item),
    };
    if (item.kind === "skill") return { kind: "folder", main: SKILL_FILE, ...filesOf(item), ...common };
    const content = withoutOwnKeys(item.text);
    return { kind: "file", content, grants: item.kind === "rule" ? undefined : definitionGrants(content), ...common };
  });
}
