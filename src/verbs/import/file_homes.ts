// Where a kit keeps a file that was imported: in an agent's `ID.files`, or in the profile's `files`.
import { placeholdersOf } from "../../../installers/installer.ts";
import { nativeFiles } from "../../../installers/native/mod.ts";
import { profileWideOwner } from "../../../installers/owners.ts";
import { membersOf } from "../../agents/mcp_shapes.ts";
import { type Json, sameJson, valueAt } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { abbreviateHome, absolutePath, foldersAbove, isWithin } from "../../base/paths.ts";
import type { ManifestEditor } from "../../edit/kit/manifest_editor.ts";
import type { Placeholders } from "../../kit/placeholders.ts";
import { nativeOf } from "../../kit/profile.ts";
import { USER } from "../../state/state.ts";
import { nativeName, nativeValue, setNativeValue } from "./kit_settings.ts";
import { byHomePath, closedModes } from "./modes.ts";
import type { ImportedHome } from "./scan.ts";

export interface FileHome {
  kit: string;
  /** Who installs its files. */
  owner: string;
  /** The installs with whose end their originals come back. */
  slots: readonly string[];
  /** What their names are relative to. */
  folder: string;
  /** By installed path, the kit's file. */
  origins: ReadonlyMap<string, string>;
  placeholders: Placeholders | undefined;
  /** Where a new file goes in the kit. */
  placeFor(path: string): string;
  /** Notes a file that was written to the kit. `mode` is absent where it is the usual one. */
  record(path: string, mode: string | undefined): void;
  forget(path: string): void;
  /** Writes the notes to the manifest. */
  save(): void;
}

export function nativeHome(editor: ManifestEditor, agentHome: ImportedHome): FileHome {
  const { machine, kit } = editor;
  const { agent: { id }, folder, slot } = agentHome;
  const [profile, context] = [machine.profile(kit, editor.profile), machine.contextAt(USER)];
  const listed = [nativeValue(editor, id, "files") ?? []].flat().map(String);
  const own = absolutePath(listed.at(-1) ?? nativeName(agentHome), context.home, kit);
  const modes = new Map(membersOf(nativeValue(editor, id, "modes")));
  const holdsFile = (path: string): boolean =>
    machine.disk.typeOf(path) === "file" || machine.disk.list(path).some((name) => holdsFile(`${path}/${name}`));
  return {
    kit,
    owner: slot,
    slots: [slot],
    folder,
    origins: new Map([...nativeFiles(profile, id, context)].map(([name, origin]) => [`${folder}/${name}`, origin])),
    placeholders: placeholdersOf(profile, folder, context),
    placeFor: (path) => `${own}/${relative(folder, path)}`,
    record: (path, mode) => {
      if (mode) modes.set(relative(folder, path), mode);
      else modes.delete(relative(folder, path));
      const closed = closedModes(machine, foldersAbove(path).filter((above) => isWithin(folder, above)));
      for (const [above, its] of closed) modes.set(relative(folder, above) || ".", its);
    },
    forget: (path) => void modes.delete(relative(folder, path)),
    save: () => {
      setNativeValue(editor, id, "modes", modes.size > 0 ? Object.fromEntries(modes) : undefined);
      // Git keeps no empty folder, so one is never listed.
      if (holdsFile(own) === listed.length > 0) return;
      const inherited = (nativeOf(profile, id).files ?? []).filter((named) => !listed.includes(named));
      const folders = listed.length > 0 ? listed.slice(0, -1) : [...inherited, nativeName(agentHome)];
      setNativeValue(editor, id, "files", folders.length > 1 ? folders : folders[0]);
    },
  };
}

/** A dotfile's usual name below a kit's `files/`. */
export function dotfileName(path: string, home: string): string {
  return (isWithin(home, path) ? relative(home, path) : `root${path}`).replace(/^\./, "");
}

/** The paths in the kit that a value of `files` installs whole. */
function namedBy(value: Json): string[] {
  return [value].flat().flatMap((entry) => [entry, ...["copy", "link", "template"].map((key) => valueAt(entry, [key]))])
    .filter((named) => typeof named === "string");
}

/** It knows only the entries that copy one file on every machine. */
export function dotfileHome(editor: ManifestEditor, slots: readonly string[]): FileHome {
  const { machine, kit } = editor;
  const { home } = machine.context;
  const before = editor.get("files");
  const entries = new Map(membersOf(before));
  const keyOf = (path: string): string =>
    entries.keys().find((key) => absolutePath(key, home, "/") === path) ?? abbreviateHome(path, home);
  const origins = new Map([...entries].flatMap(([destination, entry]) => {
    const copy = typeof entry === "string" ? entry : valueAt(entry, ["when"]) ? undefined : valueAt(entry, ["copy"]);
    const origin = typeof copy === "string" ? absolutePath(copy, home, kit) : undefined;
    return origin && machine.disk.typeOf(origin) === "file" ? [[absolutePath(destination, home, "/"), origin]] : [];
  }));
  // `~/bin/x` and `~/.bin/x` have one name.
  const placeFor = (path: string, count = 1): string => {
    const place = `${kit}/files/${count > 1 ? `${count}/` : ""}${dotfileName(path, home)}`;
    const isAnothers = [...entries].some(([destination, entry]) =>
      !isWithin(absolutePath(destination, home, "/"), path) &&
      namedBy(entry).some((named) => isWithin(absolutePath(named, home, kit), place))
    );
    return isAnothers || machine.disk.typeOf(place) ? placeFor(path, count + 1) : place;
  };
  return {
    kit,
    owner: profileWideOwner(editor.profile),
    slots,
    folder: home,
    origins,
    placeholders: placeholdersOf(machine.profile(kit, editor.profile), undefined, machine.contextAt(USER)),
    placeFor,
    record: (path, mode) => {
      const [copy, closed] = [
        relative(kit, origins.get(path) ?? placeFor(path)),
        closedModes(machine, foldersAbove(path)),
      ];
      entries.set(keyOf(path), {
        copy,
        ...mode && { mode },
        ...closed.length > 0 && { modes: byHomePath(closed, home) },
      });
    },
    forget: (path) => void entries.delete(keyOf(path)),
    save: () => {
      const files: Json = Object.fromEntries(entries);
      if (!sameJson(files, before ?? {})) editor.set("files", files);
    },
  };
}
