import { relative } from "node:path";
import { applies } from "../../../installers/files/entry.ts";
import { profileWideOwner } from "../../../installers/owners.ts";
import { skillFolders } from "../../agents/loading/places.ts";
import { Exit, KitbagError, type Notice, orElse } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { abbreviateHome, absolutePath, foldersAbove, isWithin } from "../../base/paths.ts";
import { HISTORY, secretFileKind } from "../../base/secret_files.ts";
import { kindOfDotfile, tokenLine } from "../../base/secret_scan.ts";
import type { NotSecret } from "../../base/secrets.ts";
import { decodeLossily } from "../../base/text.ts";
import type { Artifact, FolderFile } from "../../core/artifact.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { notSecretIn, notSecretRemedy } from "../../kit/not_secrets.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { SourceTree } from "../../sources/tree.ts";
import { USER } from "../../state/state.ts";
import { install } from "../install/edit.ts";
import { openManifest, ownKit } from "../shared/kit/own_kit.ts";
import { dotfileName } from "./file_homes.ts";
import { byHomePath, closedModes } from "./modes.ts";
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

/** `live` is the file where the text stands now, if it is not yet at `path`. */
export function refuseCredential(
  path: string,
  bytes: Uint8Array,
  notSecret?: NotSecret,
  live = { path, text: decodeLossily(bytes) },
  kind = kindOfDotfile(path),
): void {
  const line = tokenLine(decodeLossily(bytes), kind, notSecret);
  const isNamed = secretFileKind(path, "refuse");
  if (line === undefined && !isNamed) return;
  const liveLine = line && live.text.split("\n").indexOf(decodeLossily(bytes).split("\n")[line - 1] ?? "") + 1;
  throw new KitbagError(Exit.refused, "holds a credential, and a kit is shared", {
    path,
    line,
    remedy: [
      "Move it to the environment, or make the file a template whose variable is set with `kitbag config set vars.NAME VALUE`.",
      ...liveLine && !isNamed ? [notSecretRemedy(live.path, liveLine)] : [],
    ],
  });
}

function privateAmongOthers(path: string): KitbagError {
  return new KitbagError(Exit.refused, "is private, and a folder has one mode for all its files on another machine", {
    path,
    remedy: "Import the files one by one.",
  });
}

function refuseSecret(path: string, { bytes }: FolderFile, notSecret: NotSecret): void {
  if (secretFileKind(path, "refuse") === HISTORY) {
    throw new KitbagError(Exit.refused, "is a history, which may hold any secret that was typed, and a kit is shared", {
      path,
      remedy: "Keep it on this machine.",
    });
  }
  refuseCredential(path, bytes, notSecret);
}

/** The files that hold no secret. Each other one gets a notice, or is an error if it leaves nothing to take. */
export function shareable<T>(files: readonly T[], check: (file: T) => void, notices: Notice[]): T[] {
  const refusals = files.map((file) => orElse(() => check(file), (error) => error));
  if (refusals[0] && refusals.every(Boolean)) throw refusals[0];
  for (const { message, details: { path, remedy } } of refusals.filter((each) => each instanceof KitbagError)) {
    notices.push({ level: "warning", path, message: `left out: it ${message}. ${remedy?.replaceAll("\n", " ")}` });
  }
  return files.filter((_, index) => !refusals[index]);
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
  scan.notSecret = notSecretIn(disk, kit);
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
  if (addNativeFiles(scan, kit, path, found.map(([name]) => path + name))) return [...tree.notices, ...scan.notices];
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
  const files = shareable(found, ([name, file]) => refuseSecret(path + name, file, scan.notSecret), tree.notices);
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
export function addNewFiles(
  machine: MachineDraft,
  installed: readonly Artifact[],
  path: string,
  notices: Notice[],
): string[] {
  const { disk, context } = machine;
  const [scan, tree] = [new ImportScan(machine, false), new SourceTree(disk, "/", true)];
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
  const added = copies.flatMap(({ folder, origin, mode, kit }) =>
    shareable(
      tree.walk(folder).filter((name) => isNew(`${folder}/${name}`)),
      (name) => refuseSecret(`${folder}/${name}`, tree.file(`${folder}/${name}`), notSecretIn(disk, kit)),
      notices,
    ).map((name) => {
      const file = `${folder}/${name}`;
      if (scan.isPrivate(file) && !mode?.endsWith("00")) throw privateAmongOthers(file);
      copyToKit(scan, file, tree.file(file), `${origin}/${name}`);
      return file;
    })
  );
  machine.settle();
  return added;
}
