// Where `add` writes a source down: in this machine's state, or in the kit's manifest.
import { Exit, KitbagError } from "../../base/errors.ts";
import { sameJson } from "../../base/json.ts";
import { relative } from "../../base/path.ts";
import { abbreviateHome, absolutePath, isWithin, projectKit } from "../../base/paths.ts";
import { movedFolders } from "../../engine/installs.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { addedKey, addedRef, type SourceRef } from "../../engine/source_refs.ts";
import { USER } from "../../kit/names.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { sourceId } from "../../sources/location.ts";
import type { AddedSource } from "../../state/state.ts";
import { chooseKit } from "../install.ts";
import { ManifestEditor } from "../kit/manifest_editor.ts";
import { merged } from "./selection.ts";

interface Addition {
  machine: MachineDraft;
  scope: string;
  profile: string;
  all: boolean;
  unpin: boolean;
}

/** The source as the profile's manifest lists it. */
export function listedRef(
  { machine, scope, profile }: Omit<Addition, "all" | "unpin">,
  id: string,
): SourceRef | undefined {
  return new ScopeInstalls(machine, scope).refs.find((ref) => ref.id === id && ref.profile === profile && !ref.added);
}

function changed({ all, unpin }: Addition, old: SourceEntry | undefined, entry: SourceEntry): SourceEntry {
  return { ...merged(old, entry, all), ...unpin && { pin: undefined } };
}

/** Undoes this machine's `remove` of the items that are asked for again. Gives the entry less those. */
function takeBackRemovals(addition: Addition, entry: SourceEntry): SourceEntry {
  const { machine, scope, profile, all } = addition;
  const [ref, choices] = [listedRef(addition, sourceId(entry)), machine.intent(scope).choices[profile]];
  if (!ref || !choices) return entry;
  if (choices.agents?.[ref.id]?.length === 0) delete choices.agents[ref.id];
  const { skip = [] } = choices;
  const resolved = all && skip.length > 0 ? new ResolvedScope(machine, scope) : undefined;
  const asked = resolved?.orFreeze(ref.id, () => resolved.sources.load(ref).known) ?? entry.only ?? [];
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

/** Records the source in this machine's state, unless the manifest already says the same. */
export function recordHere(
  addition: Addition,
  typed: SourceEntry,
  { out, share }: { out?: string; share?: boolean },
  defaultAgents: () => string[] | undefined,
): void {
  const { machine, scope, profile } = addition;
  const [intent, key] = [machine.intent(scope), addedKey(typed, profile)];
  const entry = takeBackRemovals(addition, typed);
  const old = intent.sources[key];
  const before = old ? addedRef(old) : listedRef(addition, sourceId(entry));
  const next = changed(addition, before?.entry, entry);
  const isAsListed = before && !old &&
    sameJson(withoutEmpty({ ...next, from: before.entry.from }), withoutEmpty(before.entry));
  if (isAsListed && !share && out === undefined) return;
  const folders = scope === USER ? { ...old?.folders, ...movedFolders(machine) } : {};
  const shared = share || old?.shared;
  // A kit's own folder is edited in place, and teammates read a shared one from their own clone.
  const isLive = entry.from.startsWith("/") &&
    (shared || isWithin(chooseKit(machine, undefined, scope, profile), entry.from));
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
  if (share) machine.relocks.add(key);
  // Other options may give it another place in the store, but only another pin moves it.
  const [revision, place] = [intent.revisions[before?.key ?? ""], addedRef(added).key];
  if (revision && place && added.pin === before?.entry.pin && (shared || added.pin)) intent.revisions[place] = revision;
}

/** Gives the source's id as the manifest spells it. */
export function saveToKit(addition: Addition, entry: SourceEntry): string {
  const { machine, scope, profile } = addition;
  const editor = new ManifestEditor(machine, scope, profile);
  if (scope !== USER && !new ScopeInstalls(machine, scope).profiles.has(profile)) {
    throw new KitbagError(Exit.usage, `--save edits the profile "${profile}", which this project does not have`, {
      remedy:
        "`kitbag init -p` starts the project's kit, and `kitbag install` follows one. Or give --share, or leave out -p.",
    });
  }
  const intent = machine.intent(scope);
  const old = intent.sources[addedKey(entry, profile)];
  const recorded = old && addedRef(old).entry;
  delete intent.sources[addedKey(entry, profile)];
  const inKit = isWithin(editor.kit, entry.from) &&
    (relative(editor.kit, entry.from) ? `./${relative(editor.kit, entry.from)}` : ".");
  const inProject = editor.kit === projectKit(scope) && isWithin(scope, entry.from) && relative(editor.kit, entry.from);
  // The manifest may spell the same folder in another way.
  const listed = machine.profile(editor.kit, profile).sources?.find(({ from }) =>
    absolutePath(from, machine.context.home, editor.kit) === entry.from
  );
  const from = listed?.from ?? (inKit || inProject || abbreviateHome(entry.from, machine.context.home));
  const saved = {
    ...changed(addition, recorded, takeBackRemovals(addition, { ...entry, from })),
    ...inKit && { link: undefined },
  };
  editor.editSource(sourceId(saved), (present) => changed(addition, present, saved));
  delete intent.choices[profile]?.agents?.[sourceId(saved)];
  return sourceId(saved);
}
