import { PROFILE_BLOCK } from "../../installers/installer.ts";
import { basename, relative } from "../base/path.ts";
import { absolutePath, isWithin } from "../base/paths.ts";
import { Whereabouts } from "../core/journal/moved_home.ts";
import type { Profile } from "../kit/profile.ts";
import type { SourceEntry } from "../sources/entry.ts";
import { slug } from "../sources/item.ts";
import { isGitUrl, type Location, refuseOddSource, repositoryId, shorthandUrl, sourceId } from "../sources/location.ts";
import { storeKey } from "../sources/store.ts";
import type { AddedSource, Choices, ScopeIntent } from "../state/state.ts";
import type { Machine } from "./machine.ts";

/** A source as one profile uses it, wherever it was written down. */
export interface SourceRef {
  /** Names it to a person. It does not depend on the disk, so a source that vanishes is still the same source. */
  id: string;
  /** Names its rule files, and is the same on every machine. */
  name: string;
  block: string;
  profile: string;
  entry: SourceEntry;
  location: Location;
  /** Its place in the store, unless it is read live. */
  key: string | undefined;
  /** The kit, for a folder inside it. Links may then lead anywhere in the kit, and no cap applies. */
  kit?: string;
  /** A project's own kit lists it, so the project's lock has its commit. */
  isLocked?: boolean;
  /** The folder of a kit that has the user's patches for it, or would have. */
  patches?: string;
  /** The names that its profile switches off. */
  disabled?: readonly string[];
  /** Set for a repository's own files. */
  inPlace?: Profile["inPlace"];
  /** Set for a source that `add` recorded. */
  added?: AddedSource;
}

export function addedKey(entry: Pick<SourceEntry, "from" | "subdir">, profile: string): string {
  return `${profile}:${sourceId(entry)}`;
}

function nameOf(location: Location, { subdir = "" }: SourceEntry): string {
  // A repository's owner is part of its name. A local path's parent differs from machine to machine.
  const base = location.type === "folder" || location.url.startsWith("file:")
    ? basename(location.type === "folder" ? location.path : repositoryId(location.url))
    : repositoryId(location.url).split(/[/:]/).slice(-2).join("-");
  return asciiName(`${base} ${subdir}`);
}

function asciiName(text: string): string {
  return slug(text).replace(/[^\w.]+/g, "-").replace(/^-|-$/g, "") || "source";
}

function refOf(entry: SourceEntry, location: Location, profile: string, name = nameOf(location, entry)): SourceRef {
  const key = location.type === "folder" && location.live ? undefined : storeKey(location, entry);
  return { id: sourceId(entry), name, block: `source-${name}`, profile, entry, location, key };
}

/** A local source that moved with the home keeps the place in the store that its installed revision has. */
export function withRecordedKey({ disk, context }: Machine, { revisions }: ScopeIntent, ref: SourceRef): SourceRef {
  const { key, location, entry } = ref;
  if (key === undefined || key in revisions) return ref;
  const keys = new Whereabouts(disk, context).formerSpellings(location.type === "git" ? location.url : location.path)
    .map((where) =>
      storeKey(location.type === "git" ? { ...location, url: where } : { ...location, path: where }, entry)
    );
  return { ...ref, key: keys.find((each) => each in revisions) ?? key };
}

export function addedRef(added: AddedSource, scope?: string): SourceRef {
  const { profile, folders: _folders, out: _out, shared: _shared, ...entry } = added;
  refuseOddSource(entry.from);
  const url = isGitUrl(entry.from) ? entry.from : shorthandUrl(entry.from);
  const location: Location = url
    ? { type: "git", url }
    : { type: "folder", path: entry.from, live: entry.link ?? false };
  // Each clone of a project has a folder name of its own.
  const name = entry.from === scope ? asciiName(`project ${entry.subdir ?? ""}`) : undefined;
  return { ...refOf(entry, location, profile, name), added };
}

/** A folder that is read live is edited where it is. */
export function withPatches({ context }: Machine, ref: SourceRef, kit: string | undefined): SourceRef {
  return ref.key && kit && kit !== context.program.root ? { ...ref, patches: `${kit}/patches/${ref.name}` } : ref;
}

function listedLocation(
  { disk, context }: Machine,
  { from, link }: SourceEntry,
  kit: string,
  host: string | undefined,
): Location {
  refuseOddSource(from);
  const isKitFolder = !from.startsWith("@") && disk.typeOf(`${kit}/${from.split("/")[0]}`) === "folder";
  const url = isGitUrl(from) ? from : isKitFolder ? undefined : shorthandUrl(from, host);
  if (url) return { type: "git", url };
  const path = absolutePath(from, context.home, kit);
  return { type: "folder", path, live: link ?? (!/^[~/]/.test(from) || isWithin(kit, path)) };
}

/** A manifest's sources, with this machine's choices laid over them. One that `add` recorded too gives way. */
export function listedRefs(machine: Machine, profile: Profile, intent: ScopeIntent): SourceRef[] {
  const choices: Choices = intent.choices[profile.name] ?? {};
  return (profile.sources ?? []).filter((listed) => !intent.sources[addedKey(listed, profile.name)]).map((listed) => {
    const entry = {
      ...listed,
      rename: { ...listed.rename, ...choices.rename },
      skip: [...listed.skip ?? [], ...choices.skip ?? []],
      allowHidden: listed.allowHidden || choices.allowHidden,
      internal: listed.internal || choices.internal,
      agents: choices.agents?.[sourceId(listed)] ?? listed.agents,
    };
    const location = listedLocation(machine, listed, profile.kit, choices.githubHost);
    const ref = {
      ...withRecordedKey(machine, intent, refOf(entry, location, profile.name)),
      block: PROFILE_BLOCK,
      disabled: profile.disabled,
    };
    if (location.type !== "folder" || !isWithin(profile.kit, location.path)) {
      return withPatches(machine, ref, profile.kit);
    }
    const name = profile.kit === machine.context.program.root
      ? "starter"
      : asciiName(`kit ${relative(profile.kit, location.path)} ${listed.subdir ?? ""}`);
    return { ...ref, name, kit: profile.kit };
  });
}

/** What `list` and `doctor` call a source. */
export function sourceLabel({ kit, name, id }: SourceRef): string {
  return kit ? name : id;
}
