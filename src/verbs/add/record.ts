// Where `add` writes a source down: in this machine's state, or in the kit's manifest.
import { relative } from "node:path";
import { absolutePath } from "../../base/context.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { abbreviateHome, isWithin } from "../../base/paths.ts";
import { movedFolders } from "../../engine/folders.ts";
import type { EditedWorld } from "../../engine/machine.ts";
import { ScopeContent } from "../../engine/resolve.ts";
import { Roster } from "../../engine/scope_installs.ts";
import { addedKey, addedUse, sourceId, type SourceUse } from "../../engine/source_refs.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { type AddedSource, USER } from "../../state/state.ts";
import { chooseKit } from "../install/edit.ts";
import { ManifestEditor } from "../shared/kit/manifest_editor.ts";
import { merged } from "./selection.ts";

interface Addition {
  world: EditedWorld;
  scope: string;
  profile: string;
  all: boolean;
  unpin: boolean;
}

function listedUse({ world, scope, profile }: Addition, id: string): SourceUse | undefined {
  return new Roster(world, scope).uses.find((use) => use.id === id && use.profile === profile && !use.added);
}

function changed({ all, unpin }: Addition, old: SourceEntry | undefined, entry: SourceEntry): SourceEntry {
  return { ...merged(old, entry, all), ...unpin && { pin: undefined } };
}

/** Asking for what this machine removed from a manifest's source takes back the removal. Gives what else is asked. */
function takeBackRemovals(addition: Addition, entry: SourceEntry): SourceEntry {
  const { world, scope, profile, all } = addition;
  const [use, choices] = [listedUse(addition, sourceId(entry)), world.intent(scope).choices[profile]];
  if (!use || !choices) return entry;
  if (choices.agents?.[use.id]?.length === 0) delete choices.agents[use.id];
  const { skip = [] } = choices;
  const content = all && skip.length > 0 ? new ScopeContent(world, scope) : undefined;
  const asked = content?.orFreeze(use.id, () => content.bundles.load(use).known) ?? entry.only ?? [];
  const left = skip.filter((name) => !asked.includes(name));
  choices.skip = left.length > 0 ? left : undefined;
  return entry.only?.every((name) => skip.includes(name)) ? { ...entry, only: undefined } : entry;
}

function withoutEmpty(entry: SourceEntry): object {
  return Object.fromEntries(
    Object.entries(entry).filter(([key, value]) =>
      value && (key === "agents" || typeof value !== "object" || Object.keys(value).length > 0)
    ),
  );
}

/** Starts from the source as it is here, also where that is the manifest's, and records nothing that is so already. */
export function recordHere(
  addition: Addition,
  typed: SourceEntry,
  { out, share }: { out?: string; share?: boolean },
  defaultAgents: () => string[] | undefined,
): void {
  const { world, scope, profile } = addition;
  const [intent, key] = [world.intent(scope), addedKey(typed, profile)];
  const entry = takeBackRemovals(addition, typed);
  const old = intent.sources[key];
  const before = old ? addedUse(old) : listedUse(addition, sourceId(entry));
  const next = changed(addition, before?.entry, entry);
  const isAsListed = before && !old &&
    sameJson(withoutEmpty({ ...next, from: before.entry.from }), withoutEmpty(before.entry));
  if (isAsListed && !share && out === undefined) return;
  const folders = scope === USER ? { ...old?.folders, ...movedFolders(world) } : {};
  const shared = share || old?.shared;
  // A kit's own folder is edited in place, and teammates read a shared one from their own clone.
  const isLive = entry.from.startsWith("/") &&
    (shared || isWithin(chooseKit(world, undefined, scope, profile), entry.from));
  const added: AddedSource = intent.sources[key] = {
    ...withoutEmpty(next),
    from: next.from,
    ...isLive && { link: true },
    agents: next.agents ?? (before ? undefined : out === undefined ? defaultAgents() : []),
    profile,
    out: out ?? old?.out,
    shared,
    ...Object.keys(folders).length > 0 && { folders },
  };
  if (share) world.relocks.add(key);
  // Other options may give it another place in the store, but only another pin moves it.
  const [revision, place] = [intent.revisions[before?.key ?? ""], addedUse(added).key];
  if (revision && place && added.pin === before?.entry.pin && (shared || added.pin)) intent.revisions[place] = revision;
}

/** Gives the source's id as the manifest spells it. */
export function saveToKit(addition: Addition, entry: SourceEntry): string {
  const { world, scope, profile } = addition;
  const editor = new ManifestEditor(world, scope, profile);
  if (scope !== USER && !new Roster(world, scope).profiles.has(profile)) {
    throw new KitbagError(Exit.usage, `--save edits the profile "${profile}", which this project does not have`, {
      remedy: "Give --share to have it travel with the project, or leave out -p to have it in your own set-up.",
    });
  }
  const intent = world.intent(scope);
  const old = intent.sources[addedKey(entry, profile)];
  const recorded = old && addedUse(old).entry;
  delete intent.sources[addedKey(entry, profile)];
  const inKit = isWithin(editor.kit, entry.from) &&
    (relative(editor.kit, entry.from) ? `./${relative(editor.kit, entry.from)}` : ".");
  // The manifest may spell the same folder in another way.
  const listed = world.profile(editor.kit, profile).sources?.find(({ from }) =>
    absolutePath(from, world.context.home, editor.kit) === entry.from
  );
  const from = listed?.from ?? (inKit || abbreviateHome(entry.from, world.context.home));
  const saved = {
    ...changed(addition, recorded, takeBackRemovals(addition, { ...entry, from })),
    ...inKit && { link: undefined },
  };
  editor.editSource(sourceId(saved), (present) => changed(addition, present, saved));
  delete intent.choices[profile]?.agents?.[sourceId(saved)];
  return sourceId(saved);
}
