import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath, isWithin } from "../../base/paths.ts";
import type { Machine, MachineDraft } from "../../engine/machine.ts";
import { profileNames } from "../../kit/kit.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { discover } from "../../sources/discover.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import type { Item } from "../../sources/item.ts";
import { sourceId } from "../../sources/location.ts";
import { select } from "../../sources/select.ts";
import { SourceTree } from "../../sources/tree.ts";
import { recordedProfiles } from "../../state/state.ts";
import { chooseKit } from "../install.ts";
import { ManifestEditor } from "./manifest_editor.ts";
import { hasKit, isKit, newKitFolder, refuseToReplace, SCHEMA_LINE, startKit, writeSchema } from "./new_kit.ts";

/** Holds a folder of content for each set of profiles that share some. */
export const SHARED_FOLDER = "content/shared-by";

/** The user's kit, started if there is none. Whoever has the starter installed keeps its content. */
export function ownKit(machine: MachineDraft, typed: string | undefined, profile: string): string {
  const chosen = chooseKit(machine, typed, USER, profile);
  const kit = chosen === BUILTIN ? newKitFolder(machine.context, undefined) : chosen;
  const usesStarter = recordedProfiles(machine.intent(USER)).some(({ kit }) => kit === BUILTIN);
  if (!hasKit(machine.disk, kit)) startKit(machine, kit, usesStarter);
  if ((machine.config.kit ?? BUILTIN) === BUILTIN) machine.config.kit = kit;
  return kit;
}

/** Opens a profile's manifest, which starts as `body` if the kit has no such profile. */
export function openManifest(machine: MachineDraft, kit: string, profile: string, body = ""): ManifestEditor {
  if (!profileNames(machine.disk, kit).includes(profile)) {
    refuseToReplace(machine, kit, profile);
    // The first manifest ends a kit's implicit profile, so that is written out first.
    if (!machine.disk.typeOf(`${kit}/profiles`)) new ManifestEditor(machine, USER, DEFAULT_PROFILE, kit);
    machine.write(`${kit}/profiles/${profile}.yaml`, SCHEMA_LINE + body, { label: `profile ${profile}` });
    writeSchema(machine, kit, "schema, for editors");
    machine.settle();
  }
  return new ManifestEditor(machine, USER, profile, kit);
}

/** A profile's sources that are folders of the kit, for all its agents. */
function kitFolders(
  machine: Machine,
  kit: string,
  profile: string,
): { folder: string; entry: SourceEntry; isInherited: boolean }[] {
  const { sources = [], extends: parent } = machine.profile(kit, profile);
  const inherited = (parent === undefined ? [] : machine.profile(kit, parent).sources ?? []).map(sourceId);
  return sources.filter(({ agents, subdir, paths }) => !(agents ?? subdir ?? paths)).map((entry) => ({
    folder: absolutePath(entry.from, machine.context.home, kit),
    entry,
    isInherited: inherited.includes(sourceId(entry)),
  })).filter(({ folder }) => isWithin(kit, folder));
}

/** Those that the profile lists itself, and takes whole. */
export function ownFolders(machine: Machine, kit: string, profile: string): string[] {
  return kitFolders(machine, kit, profile).filter(({ entry, isInherited }) => entry.rule && !entry.only && !isInherited)
    .map(({ folder }) => folder);
}

/** Whether `default` gets a folder that this other profile lists too. */
function isDefaultsToo(machine: Machine, kit: string, profile: string, folder: string): boolean {
  if (profile === DEFAULT_PROFILE || !profileNames(machine.disk, kit).includes(DEFAULT_PROFILE)) return false;
  return kitFolders(machine, kit, DEFAULT_PROFILE).some((each) => each.folder === folder);
}

/** The folder of the kit where a profile's own content goes. One is added to its manifest if it has none. */
export function contentFolder(machine: MachineDraft, kit: string, profile: string): string {
  const own = ownFolders(machine, kit, profile).find((path) =>
    !isWithin(`${kit}/${SHARED_FOLDER}`, path) && machine.disk.typeOf(path) === "folder" &&
    !isDefaultsToo(machine, kit, profile, path)
  );
  if (own) return own;
  const editor = new ManifestEditor(machine, USER, profile, kit);
  editor.set("sources", [...[editor.get("sources") ?? []].flat(), { from: `./content/${profile}`, rule: true }]);
  return `${kit}/content/${profile}`;
}

export function itemsIn({ disk }: MachineDraft, folder: string, entry: SourceEntry): Item[] {
  const tree = new SourceTree(disk, "/", true);
  return tree.typeOf(folder) ? select(discover(tree, folder, "kit", entry).candidates, entry).items : [];
}

/** What a profile gets, as it stands, from the folders of the kit that its parent lists. Those names are taken. */
export function inheritedItems(machine: MachineDraft, kit: string, profile: string): Item[] {
  return kitFolders(machine, kit, profile).filter(({ isInherited }) => isInherited)
    .flatMap(({ folder, entry }) => itemsIn(machine, folder, entry));
}

/** The kit that a verb works in. Throws if the user has none of their own, or it is missing. */
export function existingKit(machine: Machine, typed: string | undefined): string {
  const kit = chooseKit(machine, typed, USER, DEFAULT_PROFILE);
  if (kit !== BUILTIN && isKit(machine.disk, kit)) return kit;
  const remedy = "`kitbag import` makes one from your set-up, and `kitbag init GIT-URL` clones yours.";
  throw new KitbagError(Exit.usage, kit === BUILTIN ? "there is no kit of your own yet" : `${kit} is not a kit`, {
    remedy,
  });
}
