import { profileWideOwner } from "../../installers/owners.ts";
import { isObject, type Json, type JsonObject, sameJson, withValueAt } from "../base/json.ts";
import { relative } from "../base/path.ts";
import { abbreviateHome, absolutePath, foldersAbove, isWithin } from "../base/paths.ts";
import type { Artifact } from "../core/artifact.ts";
import { type ManifestPlace, pathsOf } from "../core/origin.ts";
import { textsIn } from "../gate/mod.ts";
import { profileNames } from "../kit/kit.ts";
import { DEFAULT_PROFILE } from "../kit/names.ts";
import { nativeOf } from "../kit/profile.ts";
import type { Home } from "./homes.ts";
import { KitWriter } from "./kit_writer.ts";
import { portableBytes } from "./portable.ts";
import { Survey } from "./survey.ts";

// Where a kit keeps a whole file: in an agent's `ID.files`, or in a profile's `files`.

/** Returns a mode as a manifest has it, unless it is the usual one. Git keeps only the exec bit. */
function unusualMode(mode: number): string | undefined {
  return mode === 0o644 || mode === 0o755 ? undefined : mode.toString(8).padStart(3, "0");
}

/** Returns the folders above `path` that are less open than an install would make them. The home is never made. */
function closedFolders(survey: Survey, path: string): [folder: string, mode: string][] {
  return foldersAbove(path).filter((folder) => !isWithin(folder, survey.context.home)).flatMap((folder) => {
    const mode = unusualMode(survey.modeOf(folder));
    return mode === undefined ? [] : [[folder, mode]];
  });
}

/** Returns the name in a kit of a home's folder of files, and without its extension of its settings. */
export function nativeName({ agent, profile }: Home): string {
  return `native/${agent.id}${profile === DEFAULT_PROFILE ? "" : `-${profile}`}`;
}

function listAt(kit: KitWriter, place: ManifestPlace): string[] {
  return [kit.get(place) ?? []].flat().map(String);
}

function setList(kit: KitWriter, place: ManifestPlace, list: string[]): void {
  kit.set(place, list.length > 1 ? list : list[0]);
}

/** Writes down the permissions of a file in an agent's folder, and of the folders that lead to it. */
export function recordNativeModes(survey: Survey, kit: KitWriter, home: Home, path: string): void {
  const modeAt = (of: string): ManifestPlace =>
    kit.at(home.profile, home.agent.id, "modes", relative(home.folder, of) || ".");
  kit.set(modeAt(path), unusualMode(survey.modeOf(path)));
  for (const [folder, mode] of closedFolders(survey, path)) {
    if (isWithin(home.folder, folder)) kit.set(modeAt(folder), mode);
  }
}

/** Returns where the kit is to keep a new file of an agent's folder, and has the manifest list that folder. */
export function nativePlace(kit: KitWriter, home: Home, path: string): string {
  const place = kit.at(home.profile, home.agent.id, "files");
  const parent = kit.parentOf(place);
  const inherited = parent && nativeOf(parent, home.agent.id).files || [];
  const listed = kit.get(place) === undefined ? inherited : listAt(kit, place);
  const own = listed.findLast((named) => !inherited.includes(named));
  if (own === undefined) setList(kit, place, [...listed, nativeName(home)]);
  return `${absolutePath(own ?? nativeName(home), kit.machine.context.home, kit.kit)}/${relative(home.folder, path)}`;
}

/** Whether an agent's file or instructions come from the profile that this one builds on. */
export function isInherited(kit: KitWriter, { origin }: Artifact, declared: ManifestPlace): boolean {
  const parent = kit.parentOf(declared);
  if (!parent || declared.key[0] === "files") return false;
  const { files = [], instructions = [] } = nativeOf(parent, declared.key[0] ?? "");
  const inherited = declared.key[1] === "files" ? files : kit.get(declared) === undefined ? [instructions].flat() : [];
  return inherited.some((named) =>
    isWithin(absolutePath(named, kit.machine.context.home, declared.kit), pathsOf(origin)[0] ?? "")
  );
}

/** Git keeps no empty folder, so one that has lost its last file is no longer listed by any profile. */
function unlistEmptyFolders(kit: KitWriter, { kit: folder, key }: ManifestPlace): void {
  const { disk, context: { home } } = kit.machine;
  for (const profile of profileNames(disk, folder)) {
    const place = { kit: folder, profile, key };
    const listed = listAt(kit, place);
    const kept = listed.filter((named) => kit.holdsFile(absolutePath(named, home, folder)));
    if (kept.length < listed.length) setList(kit, place, kept);
  }
}

/** Returns the place of a dotfile's entry. A destination has a list only if it has several entries. */
export function dotfilePlace(kit: KitWriter, declared: ManifestPlace): ManifestPlace {
  const destination = { ...declared, key: declared.key.slice(0, 2) };
  return Array.isArray(kit.get(destination)) ? declared : { ...declared, key: declared.key.toSpliced(2, 1) };
}

/** Takes a file that a manifest lists out of the kit. `name` is its path in its agent's folder. */
export function removeListed(kit: KitWriter, origin: string, declared: ManifestPlace, name: string): void {
  const [id = "", key] = declared.key;
  const { disk, context: { home } } = kit.machine;
  if (id !== "files" && key === "files") {
    kit.remove(origin, "file");
    kit.set({ ...declared, key: [id, "modes", name] }, undefined);
    return unlistEmptyFolders(kit, declared);
  }
  const pathOf = (named: string): string => absolutePath(named, home, declared.kit);
  const place = id === "files" ? dotfilePlace(kit, declared) : declared;
  const folder = textsIn(kit.get(place) ?? null).map(pathOf).find((path) => path !== origin && isWithin(path, origin));
  if (folder === undefined) {
    kit.unset(place);
    const isStillNamed = profileNames(disk, declared.kit).some((profile) =>
      [...kit.machine.agentIds, "files"].some((top) =>
        textsIn(kit.get({ ...declared, profile, key: [top] }) ?? null).map(pathOf).includes(origin)
      )
    );
    if (isStillNamed) return;
  }
  kit.remove(origin, id === "files" ? "dotfile" : "instructions");
  if (folder !== undefined && !kit.holdsFile(folder)) kit.unset(place);
}

/** Writes down the new permissions of a file that a manifest lists. */
export function recordMode(survey: Survey, kit: KitWriter, artifact: Artifact, declared: ManifestPlace): void {
  const mode = survey.modeOf(artifact.path);
  const [id = "", destination = ""] = declared.key;
  if (id !== "files") {
    return kit.set({ ...declared, key: [id, "modes", artifact.subject?.name ?? ""] }, unusualMode(mode));
  }
  const place = dotfilePlace(kit, declared);
  const written = kit.get(place);
  const entry: JsonObject = isObject(written) ? written : { copy: written ?? "" };
  const { home } = survey.context;
  const isWholeEntry = absolutePath(destination, home, "/") === artifact.path;
  const changed = isWholeEntry ? withValueAt(entry, ["mode"], unusualMode(mode)) : withValueAt(
    entry,
    ["modes", abbreviateHome(artifact.path, home)],
    entry.mode ? mode.toString(8) : unusualMode(mode),
  );
  if (!sameJson(changed, entry)) kit.set(place, changed);
}

/** Returns a dotfile's usual name below a kit's `files/`. */
export function dotfileName(path: string, home: string): string {
  return (isWithin(home, path) ? relative(home, path) : `root${path}`).replace(/^\./, "");
}

/** Copies a file into the kit as a dotfile. `destination` is that file, or a folder that holds it. */
export function addDotfile(survey: Survey, kit: KitWriter, profile: string, destination: string, path: string): void {
  const { disk, context: { home } } = survey;
  const listed = Object.keys(kit.get(kit.at(profile, "files")) ?? {});
  const key = listed.find((each) => absolutePath(each, home, "/") === destination) ?? abbreviateHome(destination, home);
  const place = kit.at(profile, "files", key);
  // `~/bin/x` and `~/.bin/x` have one name.
  const freeName = (count: number): string => {
    const name = `files/${count > 1 ? `${count}/` : ""}${dotfileName(destination, home)}`;
    const isInAnother = listed.some((other) =>
      textsIn(kit.get(kit.at(profile, "files", other)) ?? null).some((named) => name.startsWith(`${named}/`))
    );
    return isInAnother || !kit.isFree(`${kit.kit}/${name}`) ? freeName(count + 1) : name;
  };
  const written = kit.get(place) ?? { copy: freeName(1) };
  const entry: JsonObject = isObject(written) ? written : { copy: written };
  const mode = survey.modeOf(path);
  const bytes = portableBytes(disk.bytes(path) ?? new Uint8Array(), survey.valuesFor(profileWideOwner(profile)));
  kit.write(absolutePath(String(entry.copy), home, kit.kit) + path.slice(destination.length), bytes, "dotfile", mode);

  const own = entry.mode === undefined ? unusualMode(mode) : mode.toString(8);
  const modes = [...closedFolders(survey, path), ...own && path !== destination ? [[path, own] as const] : []];
  const changed = modes.reduce<Json | undefined>(
    (rest, [each, its]) => withValueAt(rest, ["modes", abbreviateHome(each, home)], its),
    own && path === destination ? { ...entry, mode: own } : entry,
  );
  if (kit.get(place) === undefined || !sameJson(changed, entry)) kit.set(place, changed);
}
