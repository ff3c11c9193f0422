import { Exit, KitbagError } from "../../base/errors.ts";
import { unknownName } from "../../base/nearest.ts";
import { movedFolders } from "../../engine/folders.ts";
import { Bundles, type Loaded } from "../../engine/load_sources.ts";
import type { EditedWorld, ScopeFlags, World } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ScopeContent } from "../../engine/resolve.ts";
import { Roster } from "../../engine/scope_installs.ts";
import { addedKey, sourceId, type SourceUse } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { isCalled } from "../../sources/select.ts";
import { USER } from "../../state/state.ts";
import { agentIds, locate } from "../add/edit.ts";
import { union } from "../add/selection.ts";
import { ManifestEditor, savingHint } from "../shared/kit/manifest_editor.ts";

export interface EditOptions extends ScopeFlags {
  names: readonly string[];
  profile?: string;
  save?: boolean;
}

/** Whether `typed` names this source: by its id, its short name, or as it could have been added. */
export function namesSource(
  world: Pick<World, "disk" | "context">,
  typed: string,
  { id, name, entry, location }: SourceUse,
): boolean {
  if ([id, name, entry.from].includes(typed)) return true;
  const { from } = locate(world, typed);
  return sourceId({ from }) === sourceId({ from: entry.from }) ||
    (location.type === "folder" && location.path === from);
}

function sourcesNamed(roster: Roster, typed: string, profile: string | undefined): SourceUse[] {
  const uses = roster.uses.filter((use) =>
    (profile ?? use.profile) === use.profile && namesSource(roster.world, typed, use)
  );
  const exact = uses.filter(({ id }) => id === typed);
  const named = exact.length > 0 ? exact : uses;
  const ofDefault = named.filter((use) => use.profile === DEFAULT_PROFILE);
  return ofDefault.length > 0 ? ofDefault : named;
}

function unknownIn(roster: Roster, what: string, typed: string, known: readonly string[]): KitbagError {
  const error = unknownName(what, typed, [...new Set(known)]);
  if (roster.scope === USER && roster.world.coveredScopes({}).length > 1) {
    error.details.remedy += " For this project's, give -p.";
  }
  return error;
}

function requireSources(roster: Roster, { names, profile }: EditOptions): SourceUse[] {
  return names.flatMap((typed) => {
    const uses = sourcesNamed(roster, typed, profile);
    if (uses.length === 0) throw unknownIn(roster, "source", typed, roster.uses.map(({ id }) => id));
    return uses;
  });
}

function editOf(world: World, scope: string, { save, profile = DEFAULT_PROFILE }: EditOptions): Edit {
  return { scopes: [scope], notices: save ? [] : savingHint(world, scope, profile) };
}

/** Records the agents of a source: in its own entry, in the manifest, or as this machine's exception to the manifest. */
function setAgents(
  { world, scope, intent }: Roster<EditedWorld>,
  use: SourceUse,
  agents: string[],
  save: boolean | undefined,
): void {
  if (use.added && save) throw notInKit(use);
  if (use.added) {
    Object.assign(
      use.added,
      { agents },
      scope === USER && { folders: { ...use.added.folders, ...movedFolders(world) } },
    );
  } else if (save) {
    new ManifestEditor(world, scope, use.profile).editSource(use.id, (entry) => entry && { ...entry, agents });
    delete intent.choices[use.profile]?.agents?.[use.id];
  } else ((intent.choices[use.profile] ??= {}).agents ??= {})[use.id] = agents;
}

function notInKit({ id, entry }: SourceUse): KitbagError {
  return new KitbagError(Exit.usage, `${id} is recorded on this machine, not in the kit`, {
    remedy: `\`kitbag add ${entry.from} --save\` moves it there.`,
  });
}

export function link(world: EditedWorld, options: EditOptions & { agents: readonly string[] }, linked: boolean): Edit {
  const roster = new Roster(world, world.editedScope(options));
  const named = agentIds(world, options.agents);
  for (const use of requireSources(roster, options)) {
    const present = use.entry.agents ? agentIds(world, use.entry.agents) : roster.agentsOf(use);
    const absent = !use.added && linked &&
      named.find((id) =>
        !roster.active.some(({ installer, profile }) => installer === id && profile.name === use.profile)
      );
    if (absent) {
      throw new KitbagError(
        Exit.usage,
        `${use.id} comes with the profile "${use.profile}", which ${absent} does not have`,
        {
          remedy: `Run \`kitbag install ${absent} --profile ${use.profile}\`.`,
        },
      );
    }
    setAgents(
      roster,
      use,
      linked ? agentIds(world, [...present, ...named]) : present.filter((id) => !named.includes(id)),
      options.save,
    );
  }
  return editOf(world, roster.scope, options);
}

function removeSource(roster: Roster<EditedWorld>, use: SourceUse, save: boolean | undefined): void {
  if (use.added) {
    delete roster.intent.sources[addedKey(use.entry, use.profile)];
    // The manifest's entry for the same source would take its place.
    const listed = new Roster(roster.world, roster.scope).uses.find(({ id, profile }) =>
      id === use.id && profile === use.profile
    );
    if (listed) removeSource(roster, listed, save);
  } else if (!save) setAgents(roster, use, [], false);
  else if (!new ManifestEditor(roster.world, roster.scope, use.profile).editSource(use.id, () => undefined)) {
    setAgents(roster, use, [], true);
  }
}

function removeItem(
  roster: Roster<EditedWorld>,
  { use, items }: Loaded,
  name: string,
  save: boolean | undefined,
): void {
  const skipping = (skip: readonly string[] | undefined): string[] | undefined => union(skip, [name]);
  if (use.added && items.every((item) => item.name === name)) removeSource(roster, use, save);
  else if (use.added && save) throw notInKit(use);
  else if (use.added) use.added.skip = skipping(use.added.skip);
  else if (save) {
    new ManifestEditor(roster.world, roster.scope, use.profile).editSource(
      use.id,
      (entry) => entry && { ...entry, skip: skipping(entry.skip) },
    );
  } else (roster.intent.choices[use.profile] ??= {}).skip = skipping(roster.intent.choices[use.profile]?.skip);
}

/** What was removed must not come back switched off, with nothing left to show why. */
function forgetDisabled({ world, scope, intent, bundles }: ScopeContent): void {
  const wereOff = bundles.all().flatMap(({ items }) => items.map(({ name }) => name)).filter((name) =>
    intent.disabled[name]
  );
  if (wereOff.length === 0) return;
  const left = new ScopeContent(world, scope).bundles.all().flatMap(({ items }) => items.map(({ name }) => name));
  for (const name of wereOff) if (!left.includes(name)) delete intent.disabled[name];
}

/** Removes sources, or single items from their source's selection. */
export function remove(world: EditedWorld, options: EditOptions & { all?: boolean }): Edit {
  if (Boolean(options.all) === options.names.length > 0) {
    throw new KitbagError(Exit.usage, "name what to remove, or give --all, but not both", {
      remedy: "`kitbag list` shows the sources and their items.",
    });
  }
  const content = new ScopeContent(world, world.editedScope(options));
  const inProfile = (use: SourceUse): boolean => (options.profile ?? use.profile) === use.profile;
  const uses = options.all ? content.uses.filter((use) => use.added && inProfile(use)) : [];
  for (const typed of options.names) {
    const sources = sourcesNamed(content, typed, options.profile);
    // A name that both an item and a source go by means the smaller of the two.
    const holders = sources.some(({ id }) => id === typed)
      ? []
      : content.bundles.all().flatMap((loaded) =>
        loaded.items.filter((item) => inProfile(loaded.use) && isCalled(item, typed)).map(({ name }) => ({
          loaded,
          name,
        }))
      );
    if (sources.length + holders.length === 0) {
      throw unknownIn(content, "source or item", typed, [
        ...content.uses.map(({ id }) => id),
        ...content.bundles.all().flatMap(({ items }) => items.map(({ name }) => name)),
      ]);
    }
    if (holders.length === 0) uses.push(...sources);
    for (const { loaded, name } of holders) removeItem(content, loaded, name, options.save);
  }
  for (const use of uses) removeSource(content, use, options.save);
  forgetDisabled(content);
  return uses.length > 0 && uses.every(({ added }) => added)
    ? { scopes: [content.scope] }
    : editOf(world, content.scope, options);
}

/** The fetched revisions that were not taken. Switching an item off may be what gets one past its refusal. */
function latestRevisions({ world, intent, uses, bundles: { store } }: ScopeContent): Loaded[] {
  return uses.flatMap((use) => {
    const { latest } = use.key === undefined ? {} : store.record(world.disk, use.key);
    if (use.key === undefined || latest === undefined || latest === intent.revisions[use.key]) return [];
    try {
      const bundles = new Bundles(world, { ...intent, revisions: { [use.key]: latest } }, store, {
        root: undefined,
        remarks: [],
      });
      return [bundles.load(use)];
    } catch (error) {
      if (error instanceof KitbagError) return [];
      throw error;
    }
  });
}

/** Switches items off or on in one scope. Their selection stays as it is. */
export function setEnabled(world: EditedWorld, options: EditOptions, enabled: boolean): Edit {
  const content = new ScopeContent(world, world.editedScope(options));
  const { disabled } = content.intent;
  const items = content.bundles.all().flatMap((loaded) => loaded.items);
  if (!options.names.every((typed) => disabled[typed] || items.some(({ name }) => name === typed))) {
    items.push(...latestRevisions(content).flatMap((loaded) => loaded.items));
  }
  const known = [...Object.keys(disabled), ...items.map(({ name }) => name)];
  const names = options.names.map((typed) =>
    known.includes(typed) ? typed : items.find((item) => isCalled(item, typed))?.name ?? typed
  );
  for (const name of names) {
    if (!known.includes(name) && content.frozen.size === 0) throw unknownIn(content, "item", name, known);
    const holder = content.active.find(({ profile }) => profile.disabled?.includes(name))?.profile;
    if (enabled && holder && !options.save) {
      throw new KitbagError(Exit.usage, `${name} is disabled in the manifest`, {
        path: holder.path,
        remedy: `Run \`kitbag enable ${name} --save --profile ${holder.name}\`.`,
      });
    }
    if (enabled || options.save) delete disabled[name];
    else disabled[name] = true;
  }
  if (options.save) {
    const editor = new ManifestEditor(world, content.scope, options.profile ?? DEFAULT_PROFILE);
    // A list replaces the one that it inherits, so it starts from that one, and an empty one may have to stay.
    const { disabled: before = [], extends: parent } = world.profile(editor.kit, editor.profile);
    const list = enabled ? before.filter((name) => !names.includes(name)) : [...new Set([...before, ...names])];
    const inherits = parent !== undefined && world.profile(editor.kit, parent).disabled?.length;
    editor.set("disabled", list.length > 0 || inherits ? list : undefined);
  }
  return editOf(world, content.scope, options);
}

export function setShared(world: EditedWorld, options: EditOptions, shared: boolean): Edit {
  const roster = new Roster(world, world.editedScope({ ...options, project: true }));
  const uses = options.names.length > 0 ? requireSources(roster, options) : roster.uses.filter(({ added }) => added);
  if (uses.length === 0) {
    throw new KitbagError(Exit.refused, "this project has no added sources", {
      remedy: "`kitbag add SOURCE -p --share` adds and shares one.",
    });
  }
  for (const use of uses) {
    if (!use.added) {
      throw new KitbagError(Exit.usage, `${use.id} comes with your kit, which teammates do not have`, {
        remedy: `Run \`kitbag add ${use.entry.from} -p --share\`.`,
      });
    }
    use.added.shared = shared || undefined;
    // Teammates read a shared folder from their own clone, and so does this machine from now on.
    if (shared && use.location.type === "folder") use.added.link = true;
    if (shared) world.relocks.add(addedKey(use.entry, use.profile));
  }
  return { scopes: [roster.scope] };
}
