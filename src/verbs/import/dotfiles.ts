import { relative } from "node:path";
import { applies } from "../../../installers/files/entry.ts";
import { profileWideOwner } from "../../../installers/owners.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { Exit, KitbagError, type Notice } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { abbreviateHome, absolutePath, isWithin } from "../../base/paths.ts";
import { HISTORY, secretFileKind } from "../../base/secret_files.ts";
import { kindOfDotfile, tokenLine } from "../../base/secret_scan.ts";
import { decodeLossily } from "../../base/text.ts";
import type { Artifact, FolderFile } from "../../core/artifact.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import { install } from "../install/edit.ts";
import { openManifest, ownKit } from "../shared/kit/own_kit.ts";
import { addNativeFiles } from "./native.ts";
import { ImportScan } from "./scan.ts";

export interface DotfileOptions {
  kit?: string;
  profile?: string;
  force?: boolean;
}

/** Whether it comes from a profile's `files`. */
export function isDotfile({ owners = [] }: Artifact): boolean {
  return owners.some((owner) => owner.startsWith(profileWideOwner("")));
}

export function refuseCredential(path: string, bytes: Uint8Array): void {
  const line = tokenLine(decodeLossily(bytes), kindOfDotfile(path));
  if (line === undefined && !secretFileKind(path, "refuse")) return;
  throw new KitbagError(Exit.refused, "holds a credential, and a kit is shared", {
    path,
    line,
    remedy:
      "Move it to the environment, or make the file a template whose variable is set with `kitbag config set vars.NAME VALUE`.",
  });
}

function privateAmongOthers(path: string): KitbagError {
  return new KitbagError(Exit.refused, "is private, and a folder has one mode for all its files on another machine", {
    path,
    remedy: "Import the files one by one.",
  });
}

function copyToKit(scan: ImportScan, path: string, { bytes, executable }: FolderFile, inKit: string): void {
  const { machine } = scan;
  if (secretFileKind(path, "refuse") === HISTORY) {
    throw new KitbagError(Exit.refused, "is a history, which may hold any secret that was typed, and a kit is shared", {
      path,
      remedy: "Import the other files one by one.",
    });
  }
  refuseCredential(path, bytes);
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
  machine: MachineDraft,
  path: string,
  { kit: typed, profile = DEFAULT_PROFILE, force = false }: DotfileOptions,
): Notice[] {
  const { disk, context: { home, kitbagHome } } = machine;
  const tree = new SourceTree(disk, "/", true);
  const type = tree.typeOf(path);
  const refuse = (message: string, remedy: string): KitbagError =>
    new KitbagError(Exit.usage, message, { path, remedy });
  if (!type) throw refuse("does not exist", "Check the path.");
  const scan = new ImportScan(machine, force);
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
  const files = type === "folder"
    ? [...tree.files(path)].map(([name, file]) => [`/${name}`, file] as const)
    : [["", tree.file(path)] as const];
  if (files.length === 0) {
    throw new KitbagError(Exit.refused, "holds no file", { path, remedy: "Import it once it has one." });
  }
  const skill = files.map(([name]) => skillHolding(scan, path + name)).find(Boolean);
  if (skill) {
    throw new KitbagError(Exit.usage, "is a skill, which a kit holds as content and not as a dotfile", {
      path: skill,
      remedy: "`kitbag import` with no path takes it in.",
    });
  }
  if (addNativeFiles(scan, kit, path, files.map(([name]) => path + name))) return [...tree.notices, ...scan.notices];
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
  const inKit = `files/${(isWithin(home, path) ? relative(home, path) : `root${path}`).replace(/^\./, "")}`;
  if (machine.disk.typeOf(`${kit}/${inKit}`)) {
    const remedy = "Move it away, or list it under `files` yourself.";
    throw new KitbagError(Exit.conflict, "exists already", { path: `${kit}/${inKit}`, remedy });
  }
  for (const [name, file] of files) copyToKit(scan, path + name, file, `${kit}/${inKit}${name}`);
  // Git keeps only the exec bit, so a private file's mode has to be written down.
  const modes = new Set(files.map(([name]) => (disk.status(disk.real(path + name))?.mode ?? 0) & 0o777));
  const hidden = files.find(([name]) => scan.isPrivate(path + name))?.[0];
  if (hidden !== undefined && modes.size > 1) throw privateAmongOthers(path + hidden);
  const entry = { copy: inKit, ...hidden !== undefined && { mode: [...modes][0]?.toString(8) ?? "600" } };
  editor.set("files", { ...listed, [abbreviateHome(path, home)]: entry });
  if (new ScopeInstalls(machine, USER).profiles.get(profile)?.kit !== kit) {
    install(machine, { installers: ["files"], kit, profile });
  }
  return tree.notices;
}

/** Adds the files that are new under `path` to the folders that the kit copies there, and gives their paths. */
export function addNewFiles(machine: MachineDraft, installed: readonly Artifact[], path: string): string[] {
  const { disk, context } = machine;
  const [scan, tree] = [new ImportScan(machine, false), new SourceTree(disk, "/", true)];
  const copies = [...new ScopeInstalls(machine, USER).profiles.values()].flatMap(({ kit, files = {} }) =>
    Object.entries(files).flatMap(([destination, entries]) =>
      entries.flatMap((entry) =>
        entry.copy === undefined || !applies(entry, context) ? [] : {
          folder: absolutePath(destination, context.home, "/"),
          origin: absolutePath(entry.copy, context.home, kit),
          mode: entry.mode,
          kit,
        }
      )
    )
  ).filter(({ folder, origin, kit }) =>
    isWithin(kit, origin) && [folder, origin].every((each) => disk.typeOf(each) === "folder") &&
    (isWithin(path, folder) || isWithin(folder, path))
  );
  const isNew = (file: string): boolean =>
    isWithin(path, file) && !scan.isOurs(file) && !installed.some((artifact) => isWithin(artifact.path, file));
  const added = copies.flatMap(({ folder, origin, mode }) =>
    tree.walk(folder).filter((name) => isNew(`${folder}/${name}`)).map((name) => {
      const file = `${folder}/${name}`;
      if (scan.isPrivate(file) && !mode?.endsWith("00")) throw privateAmongOthers(file);
      copyToKit(scan, file, tree.file(file), `${origin}/${name}`);
      return file;
    })
  );
  machine.settle();
  return added;
}
