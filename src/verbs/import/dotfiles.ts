import { applies } from "../../../installers/files/entry.ts";
import { profileWideOwner } from "../../../installers/owners.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { abbreviateHome, absolutePath, foldersAbove, isWithin } from "../../base/paths.ts";
import type { Artifact, FolderFile } from "../../core/artifact.ts";
import { install } from "../../edit/install.ts";
import { openManifest, ownKit } from "../../edit/kit/own_kit.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import { dotfileName } from "./file_homes.ts";
import { byHomePath, closedModes } from "./modes.ts";
import { addNativeFiles } from "./native.ts";
import type { ImportScan } from "./scan.ts";

export interface DotfileOptions {
  kit?: string;
  profile?: string;
  force?: boolean;
}

/** Whether it comes from a profile's `files`. */
export function isDotfile({ owners = [] }: Artifact): boolean {
  return owners.some((owner) => owner.startsWith(profileWideOwner("")));
}

function privateAmongOthers(path: string): KitbagError {
  return new KitbagError(Exit.refused, "is private, and a folder has one mode for all its files on another machine", {
    path,
    remedy: "Import the files one by one.",
  });
}

function admits({ gate }: ImportScan, path: string, { bytes }: FolderFile): boolean {
  return gate.admits(gate.doubtsAboutFile({ path, bytes }));
}

function copyToKit(scan: ImportScan, path: string, { bytes, executable }: FolderFile, inKit: string): void {
  const { machine } = scan;
  machine.write(inKit, bytes, { label: "dotfile", executable });
  if (!scan.isPrivate(path)) return;
  machine.draft.write(machine.disk.real(inKit), { type: "file", bytes, mode: executable ? 0o700 : 0o600 }, {
    durable: true,
  });
}

/** The folder of the agents' skill that `file` belongs to. */
function skillHolding({ machine, machine: { disk }, agentHomes }: ImportScan, file: string): string | undefined {
  return agentHomes.flatMap((agentHome) => skillFolders(agentHome, machine.contextAt(USER))).filter((folder) =>
    isWithin(folder, file)
  )
    .map((folder) => `${folder}/${relative(folder, file).split("/")[0]}`)
    .find((skill) => disk.typeOf(skill) === "folder" && disk.typeOf(`${skill}/${SKILL_FILE}`));
}

export function addDotfile(
  scan: ImportScan,
  path: string,
  { kit: typed, profile = DEFAULT_PROFILE, force = false }: DotfileOptions,
): Notice[] {
  const { machine } = scan;
  const { disk, context: { home, kitbagHome } } = machine;
  const tree = new SourceTree(disk, "/", true);
  const type = tree.typeOf(path);
  const refuse = (message: string, remedy: string): KitbagError =>
    new KitbagError(Exit.usage, message, { path, remedy });
  if (!type) throw refuse("does not exist", "Check the path.");
  const repository = scan.repositoryOf(path);
  const kit = ownKit(machine, typed, profile);
  if (
    [kit, kitbagHome].some((own) =>
      isWithin(disk.real(own), disk.real(path)) || isWithin(disk.real(path), disk.real(own))
    )
  ) {
    throw refuse("is part of the kit or of kitbag's home, or holds one of them", "Name a dotfile.");
  }
  if (repository && !force) {
    const remedy = "--force takes it over all the same.";
    throw new KitbagError(Exit.conflict, `lives in the git work tree ${repository}`, { path, remedy });
  }
  const found: (readonly [string, FolderFile])[] = type === "folder"
    ? [...tree.files(path)].map(([name, file]) => [`/${name}`, file] as const)
    : [["", tree.file(path)] as const];
  if (found.length === 0) {
    throw new KitbagError(Exit.refused, "holds no file", { path, remedy: "Import it once it has one." });
  }
  const skill = found.map(([name]) => skillHolding(scan, path + name)).find(Boolean);
  if (skill) {
    throw new KitbagError(Exit.usage, "is a skill, which a kit holds as content and not as a dotfile", {
      path: skill,
      remedy: "`kitbag import` with no path takes it in.",
    });
  }
  if (addNativeFiles(scan, kit, path, found.map(([name]) => path + name))) return tree.notices;
  const editor = openManifest(machine, kit, profile);
  const declared = editor.get("files");
  const listed = isObject(declared) ? declared : {};
  if (Object.keys(listed).some((destination) => absolutePath(destination, home, "/") === path)) {
    const message = `is in the \`files\` of the profile ${profile} already, but not installed here`;
    throw new KitbagError(Exit.conflict, message, {
      path,
      remedy: `\`kitbag install files --profile ${profile}\` installs the kit's. ` +
        "For a version of this machine's own, give that destination a further entry with `when`.",
    });
  }
  const inKit = `files/${dotfileName(path, home)}`;
  if (machine.disk.typeOf(`${kit}/${inKit}`)) {
    const remedy = "Move it away, or list it under `files` yourself.";
    throw new KitbagError(Exit.conflict, "exists already", { path: `${kit}/${inKit}`, remedy });
  }
  const files = found.filter(([name, file]) => admits(scan, path + name, file));
  if (files.length === 0) return tree.notices;
  for (const [name, file] of files) copyToKit(scan, path + name, file, `${kit}/${inKit}${name}`);
  // Git keeps only the exec bit, so a private file's mode has to be written down.
  const modes = new Set(files.map(([name]) => (disk.status(disk.real(path + name))?.mode ?? 0) & 0o777));
  const hidden = files.find(([name]) => scan.isPrivate(path + name))?.[0];
  if (hidden !== undefined && modes.size > 1) throw privateAmongOthers(path + hidden);
  const paths = files.map(([name]) => path + name);
  const closed = closedModes(machine, [...paths.flatMap(foldersAbove), ...hidden === undefined ? paths : []]);
  const entry = {
    copy: inKit,
    ...hidden !== undefined && { mode: [...modes][0]?.toString(8) ?? "600" },
    ...closed.length > 0 && { modes: byHomePath(closed, home) },
  };
  editor.set("files", { ...listed, [abbreviateHome(path, home)]: entry });
  if (new ScopeInstalls(machine, USER).profiles.get(profile)?.kit !== kit) {
    install(machine, { installers: ["files"], kit, profile });
  }
  return tree.notices;
}

/** Adds the files that are new under `path` to the folders that the kit copies there, and gives their paths. */
export function addNewFiles(scan: ImportScan, installed: readonly Artifact[], path: string): string[] {
  const { machine, machine: { disk, context } } = scan;
  const tree = new SourceTree(disk, "/", true);
  const copies = [...new ScopeInstalls(machine, USER).profiles.values()].flatMap((profile) =>
    Object.entries(profile.files ?? {}).flatMap(([destination, entries]) =>
      entries.flatMap((entry) =>
        entry.copy === undefined || !applies(entry, profile, machine.contextAt(USER)) ? [] : {
          folder: absolutePath(destination, context.home, "/"),
          origin: absolutePath(entry.copy, context.home, profile.kit),
          mode: entry.mode,
          kit: profile.kit,
        }
      )
    )
  ).filter(({ folder, origin, kit }) =>
    isWithin(kit, origin) && [folder, origin].every((each) => disk.typeOf(each) === "folder") &&
    (isWithin(path, folder) || isWithin(folder, path))
  );
  const isNew = (file: string): boolean =>
    isWithin(path, file) && !scan.isOurs(file) && !installed.some((artifact) => isWithin(artifact.path, file));
  const isTaken = (file: string): boolean => isNew(file) && admits(scan, file, tree.file(file));
  const added = copies.flatMap(({ folder, origin, mode }) =>
    tree.walk(folder).filter((name) => isTaken(`${folder}/${name}`)).map((name) => {
      const file = `${folder}/${name}`;
      if (scan.isPrivate(file) && !mode?.endsWith("00")) throw privateAmongOthers(file);
      copyToKit(scan, file, tree.file(file), `${origin}/${name}`);
      return file;
    })
  );
  machine.settle();
  return added;
}
