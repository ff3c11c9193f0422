import { Exit, KitbagError, orElse } from "../base/errors.ts";
import { basename } from "../base/path.ts";
import { shellQuote } from "../base/paths.ts";
import { unknownName } from "../base/words.ts";
import { addLine, commandLine } from "../engine/commands.ts";
import { movedFolders } from "../engine/installs.ts";
import { type LoadedSource, SourceLoader } from "../engine/load_sources.ts";
import type { Machine, MachineDraft, ScopeFlags } from "../engine/machine.ts";
import type { Edit } from "../engine/request.ts";
import { ResolvedScope } from "../engine/resolve.ts";
import { ScopeInstalls } from "../engine/scope_installs.ts";
import { addedKey, type SourceRef } from "../engine/source_refs.ts";
import { withOwnList } from "../formats/own_keys.ts";
import { DEFAULT_PROFILE, USER } from "../kit/names.ts";
import type { SourceEntry } from "../sources/entry.ts";
import type { Item } from "../sources/item.ts";
import { sourceId } from "../sources/location.ts";
import { isCalled } from "../sources/select.ts";
import { mainFileOf } from "../sources/skill.ts";
import { isDisabled } from "../state/state.ts";
import { agentIds, locate } from "./add/mod.ts";
import { listedRef } from "./add/record.ts";
import { union } from "./add/selection.ts";
import { ManifestEditor, savingHint } from "./kit/manifest_editor.ts";

type Installs = ScopeInstalls<MachineDraft>;

export interface EditOptions extends ScopeFlags {
  names: readonly string[];
  profile?: string;
  save?: boolean;
}

/** Whether `typed` names this source: by its id, its short name, or as it could have been added. */
export function namesSource(
  machine: Pick<Machine, "disk" | "context">,
  typed: string,
  { id, name, entry, location }: SourceRef,
): boolean {
  if ([id, name, entry.from].includes(typed)) return true;
  const { from } = locate(machine, typed);
  return sourceId({ from }) === sourceId({ from: entry.from }) ||
    (location.type === "folder" && location.path === from);
}

function sourcesNamed(scopeInstalls: ScopeInstalls, typed: string, profile: string | undefined): SourceRef[] {
  const refs = scopeInstalls.refs.filter((ref) =>
    (profile ?? ref.profile) === ref.profile && namesSource(scopeInstalls.machine, typed, ref)
  );
  const exact = refs.filter(({ id }) => id === typed);
  const named = exact.length > 0 ? exact : refs;
  const ofDefault = named.filter((ref) => ref.profile === DEFAULT_PROFILE);
  return ofDefault.length > 0 ? ofDefault : named;
}

function unknownIn(scopeInstalls: ScopeInstalls, what: string, typed: string, known: readonly string[]): KitbagError {
  const error = unknownName(what, typed, [...new Set(known)]);
  const isInProject = scopeInstalls.scope === USER && scopeInstalls.machine.coveredScopes({}).length > 1;
  return isInProject ? error.with({ remedy: [...error.remedies, "For this project's, give -p."] }) : error;
}

function requireSources(scopeInstalls: ScopeInstalls, { names, profile }: EditOptions): SourceRef[] {
  return names.flatMap((typed) => {
    const refs = sourcesNamed(scopeInstalls, typed, profile);
    if (refs.length === 0) throw unknownIn(scopeInstalls, "source", typed, scopeInstalls.refs.map(({ id }) => id));
    return refs;
  });
}

function editOf(machine: Machine, scope: string, { save, profile = DEFAULT_PROFILE }: EditOptions): Edit {
  return { scopes: [scope], notices: save ? [] : savingHint(machine, scope, profile) };
}

/** What a verb changes of one source: the agents that get it, or one more item to leave out. */
type Choice = { agents: string[] } | { skip: string };

function withChoice(entry: Pick<SourceEntry, "skip">, choice: Choice): Pick<SourceEntry, "agents" | "skip"> {
  return "skip" in choice ? { skip: union(entry.skip, [choice.skip]) } : choice;
}

/** A manifest may list one source several times, each for other agents. */
function entriesOf({ refs }: Installs, { id, profile }: SourceRef): SourceRef[] {
  return refs.filter((each) => each.id === id && each.profile === profile);
}

/** Records a choice in the added source's entry, in the manifest, or as this machine's exception to the manifest. */
function choose(installs: Installs, ref: SourceRef, choice: Choice, save?: boolean): void {
  const { machine, scope, intent } = installs;
  const { added, id, profile } = ref;
  if (added && save) {
    const remedy = `\`${addLine(ref, scope, "--save")}\` moves it there.`;
    throw new KitbagError(Exit.usage, `${id} is recorded on this machine, not in the kit`, { remedy });
  }
  if (added) {
    Object.assign(added, withChoice(added, choice));
    if ("agents" in choice && scope === USER) added.folders = { ...added.folders, ...movedFolders(machine) };
  } else if (save) {
    const editor = new ManifestEditor(machine, scope, profile);
    const entries = entriesOf(installs, ref);
    const rest = entries.values();
    const isMeant = (): boolean => "skip" in choice || entries.length < 2 || rest.next().value === ref;
    editor.editSource(id, (entry) => entry && { ...entry, ...isMeant() && withChoice(entry, choice) });
    if ("agents" in choice) delete intent.choices[profile]?.agents?.[id];
  } else {
    const here = intent.choices[profile] ??= {};
    if ("agents" in choice) here.agents = { ...here.agents, [id]: choice.agents };
    else here.skip = union(here.skip, [choice.skip]);
  }
}

/** Changes the `agents` of an item of the user's kit. Tells whether there is one of that name. */
function linkItem(
  { machine, scope, sources, installs }: ResolvedScope<MachineDraft>,
  typed: string,
  named: string[],
  linked: boolean,
): boolean {
  const held = sources.all().flatMap(({ isOwn, ref, items }) =>
    items.filter((item) => isOwn && (isCalled(item, typed) || basename(item.origin, ".md") === typed)).map((item) => ({
      item,
      ref,
    }))
  );
  for (const { item, ref } of held) {
    const ofProfile = installs.filter(({ profile }) => profile.name === ref.profile);
    const installed = ofProfile.flatMap(({ installer }) => machine.agent(installer)?.id ?? []);
    const absent = named.filter((id) => linked && !installed.includes(id));
    if (absent.length > 0) throw notInProfile(`${item.kind} ${item.name}`, ref, absent[0] ?? "", scope);
    const listed = ofProfile[0]?.profile.installers?.flatMap((id) => machine.agent(id)?.id ?? []) ?? [];
    const present = item.agents ?? [...new Set([...listed, ...installed])];
    const agents = linked ? item.agents && union(present, named) : present.filter((id) => !named.includes(id));
    const path = mainFileOf(item);
    machine.write(path, withOwnList(machine.disk.text(path) ?? "", "agents", agents?.toSorted()), {
      label: `${item.kind} ${item.name}`,
    });
  }
  machine.settle();
  return held.length > 0;
}

function notInProfile(what: string, { profile }: SourceRef, agent: string, scope: string): KitbagError {
  const remedy = `Run \`${commandLine(["install", agent], scope, profile)}\`.`;
  return new KitbagError(Exit.usage, `${what} comes with the profile "${profile}", which ${agent} does not have`, {
    remedy,
  });
}

export function link(
  machine: MachineDraft,
  options: EditOptions & { agents: readonly string[] },
  linked: boolean,
): Edit {
  const scopeInstalls = new ScopeInstalls(machine, machine.editedScope(options));
  const named = agentIds(machine, options.agents);
  const isSource = (typed: string): boolean => sourcesNamed(scopeInstalls, typed, options.profile).length > 0;
  const names = options.names.filter((typed) =>
    isSource(typed) || !linkItem(new ResolvedScope(machine, scopeInstalls.scope), typed, named, linked)
  );
  if (names.length === 0) return { scopes: [scopeInstalls.scope] };
  for (const ref of requireSources(scopeInstalls, { ...options, names })) {
    if (!options.save && entriesOf(scopeInstalls, ref).length > 1) {
      const remedy = "Give --save, which changes each entry.";
      throw new KitbagError(Exit.usage, `${ref.id} has several entries in the manifest`, { remedy });
    }
    const present = ref.entry.agents ? agentIds(machine, ref.entry.agents) : scopeInstalls.agentsOf(ref);
    const absent = !ref.added && linked &&
      named.find((id) =>
        !scopeInstalls.installs.some(({ installer, profile }) => installer === id && profile.name === ref.profile)
      );
    if (absent) throw notInProfile(ref.id, ref, absent, scopeInstalls.scope);
    const agents = linked ? agentIds(machine, [...present, ...named]) : present.filter((id) => !named.includes(id));
    choose(scopeInstalls, ref, { agents }, options.save);
  }
  return editOf(machine, scopeInstalls.scope, options);
}

function removeSource(installs: Installs, ref: SourceRef, save?: boolean): void {
  const { machine, scope, intent } = installs;
  if (ref.added) {
    delete intent.sources[addedKey(ref.entry, ref.profile)];
    // The manifest's entry for the same source would take its place.
    const listed = listedRef({ machine, scope, profile: ref.profile }, ref.id);
    if (listed) removeSource(installs, listed, save);
    return;
  }
  const isTakenOut = save && new ManifestEditor(machine, scope, ref.profile).editSource(ref.id, () => undefined);
  // An entry that stays in the manifest, or that the profile inherits, goes to no agent.
  if (!isTakenOut) choose(installs, ref, { agents: [] }, save);
}

function removeItem(installs: Installs, { ref, items }: LoadedSource, name: string, save?: boolean): void {
  const isLastItem = items.every((item) => item.name === name);
  if (ref.added && isLastItem) removeSource(installs, ref, save);
  else choose(installs, ref, { skip: name }, save);
}

/** An agent loads all of a whole plugin, so none of its items can go alone. */
function refuseItemOfPlugin({ sources }: ResolvedScope, typed: string, verb: string): void {
  const holds = (isWhole: boolean): Item | undefined =>
    sources.all().filter(({ plugins }) => Boolean(plugins) === isWhole).flatMap(({ items }) => items)
      .find((item) => isCalled(item, typed));
  const plugin = holds(true)?.plugin.name;
  if (!plugin || holds(false) || sources.all().some(({ plugins }) => plugins?.some(({ name }) => name === typed))) {
    return;
  }
  const remedy = `Run \`kitbag ${verb} ${shellQuote(plugin)}\` for all of it, or install its parts, without \`whole\`.`;
  throw new KitbagError(Exit.usage, `${typed} comes with the whole plugin ${plugin}`, { remedy });
}

/** Removes a whole plugin from its source, and tells whether there is one of that name. */
function removePlugin(resolved: ResolvedScope<MachineDraft>, typed: string, save?: boolean): boolean {
  const holders = resolved.sources.all().filter(({ plugins }) => plugins?.some(({ name }) => name === typed));
  for (const { ref, plugins = [] } of holders) {
    const plugin = plugins.map(({ name }) => name).filter((name) => name !== typed);
    if (plugin.length === 0) removeSource(resolved, ref, save);
    else if (ref.added) ref.added.plugin = plugin;
    else if (!save) resolved.intent.disabled[typed] = true;
    else {
      const editor = new ManifestEditor(resolved.machine, resolved.scope, ref.profile);
      editor.editSource(ref.id, (entry) => entry && { ...entry, plugin });
    }
  }
  return holders.length > 0;
}

/** Forgets that removed items were disabled, so that they are on if they are added again. */
function forgetDisabled({ machine, scope, intent, sources }: ResolvedScope): void {
  const wereOff = sources.all().flatMap(({ items }) => items.map(({ name }) => name)).filter((name) =>
    isDisabled(intent, name)
  );
  if (wereOff.length === 0) return;
  const left = new ResolvedScope(machine, scope).sources.all().flatMap(({ items }) => items.map(({ name }) => name));
  for (const name of wereOff) if (!left.includes(name)) delete intent.disabled[name];
}

/** Reads a scope as its manifests have it, so that what was removed on this machine can be removed from the kit too. */
function withoutOwnRemovals(machine: MachineDraft, scope: string): ResolvedScope<MachineDraft> {
  const intent = machine.intent(scope);
  const { choices } = intent;
  intent.choices = Object.fromEntries(
    Object.entries(choices).map(([profile, own]) => [profile, { ...own, skip: undefined, agents: undefined }]),
  );
  try {
    return new ResolvedScope(machine, scope);
  } finally {
    intent.choices = choices;
  }
}

/** Removes sources, or single items from their source's selection. */
export function remove(machine: MachineDraft, options: EditOptions & { all?: boolean }): Edit {
  if (Boolean(options.all) === options.names.length > 0) {
    const remedy = "`kitbag list` shows the sources and their items.";
    throw new KitbagError(Exit.usage, "name what to remove, or give --all, but not both", { remedy });
  }
  const scope = machine.editedScope(options);
  const resolved = options.save ? withoutOwnRemovals(machine, scope) : new ResolvedScope(machine, scope);
  const inProfile = (ref: SourceRef): boolean => (options.profile ?? ref.profile) === ref.profile;
  const refs = options.all ? resolved.refs.filter((ref) => ref.added && inProfile(ref)) : [];
  for (const typed of options.names) {
    if (removePlugin(resolved, typed, options.save)) continue;
    refuseItemOfPlugin(resolved, typed, "remove");
    const sources = sourcesNamed(resolved, typed, options.profile);
    // A name that both an item and a source have means the item.
    const holders = sources.some(({ id }) => id === typed)
      ? []
      : resolved.sources.all().flatMap((loaded) =>
        loaded.items.filter((item) => inProfile(loaded.ref) && isCalled(item, typed)).map(({ name }) => ({
          loaded,
          name,
        }))
      );
    if (sources.length + holders.length === 0) {
      throw unknownIn(resolved, "source or item", typed, [
        ...resolved.refs.map(({ id }) => id),
        ...resolved.sources.all().flatMap(({ items }) => items.map(({ name }) => name)),
      ]);
    }
    if (holders.length === 0) refs.push(...sources);
    for (const { loaded, name } of holders) removeItem(resolved, loaded, name, options.save);
  }
  for (const ref of refs) removeSource(resolved, ref, options.save);
  forgetDisabled(resolved);
  return refs.length > 0 && refs.every(({ added }) => added)
    ? { scopes: [resolved.scope] }
    : editOf(machine, resolved.scope, options);
}

/** The newest revisions that were refused. Disabling one of their items may be what lets them in. */
function latestRevisions({ machine, intent, refs, sources: { store } }: ResolvedScope): LoadedSource[] {
  return refs.flatMap((ref) => {
    const { latest } = ref.key === undefined ? {} : store.record(machine.disk, ref.key);
    if (ref.key === undefined || latest === undefined || latest === intent.revisions[ref.key]) return [];
    const newest = { ...intent, revisions: { [ref.key]: latest } };
    return orElse(() => new SourceLoader(machine, newest, store, { root: undefined, sourceNotices: [] }).load(ref)) ??
      [];
  });
}

/** Agents read a repository's own file where it lies, so kitbag has nothing to take away. */
function refuseOwnFile(items: readonly Item[]): void {
  const [first] = items;
  if (!first || !items.every(({ lies }) => lies)) return;
  const remedy = "Switch it off in the agent. To take it from the whole team, delete it and run `kitbag import -p`.";
  const message = "is the repository's own, and agents read it where it lies";
  throw new KitbagError(Exit.usage, message, { path: first.origin, remedy });
}

/** Switches items off or on in one scope. Their selection stays as it is. */
export function setEnabled(machine: MachineDraft, options: EditOptions, enabled: boolean): Edit {
  const resolved = new ResolvedScope(machine, machine.editedScope(options));
  const { disabled } = resolved.intent;
  const items = resolved.sources.all().flatMap((loaded) => loaded.items);
  if (!options.names.every((typed) => disabled[typed] || items.some(({ name }) => name === typed))) {
    items.push(...latestRevisions(resolved).flatMap((loaded) => loaded.items));
  }
  for (const typed of enabled ? [] : options.names) {
    refuseItemOfPlugin(resolved, typed, "disable");
    refuseOwnFile(items.filter((item) => isCalled(item, typed)));
  }
  const plugins = resolved.sources.all().flatMap((loaded) => loaded.plugins ?? []);
  const known = [...Object.keys(disabled), ...[...items, ...plugins].map(({ name }) => name)];
  const names = options.names.map((typed) =>
    known.includes(typed) ? typed : items.find((item) => isCalled(item, typed))?.name ?? typed
  );
  for (const name of names) {
    if (!known.includes(name) && resolved.frozen.size === 0) throw unknownIn(resolved, "item", name, known);
    const holder = resolved.installs.find(({ profile }) => profile.disabled?.includes(name))?.profile;
    if (enabled && holder && !options.save) {
      const remedy = `Run \`${commandLine(["enable", name, "--save"], resolved.scope, holder.name)}\`.`;
      throw new KitbagError(Exit.usage, `${name} is disabled in the manifest`, { path: holder.path, remedy });
    }
    if (enabled || options.save) delete disabled[name];
    else disabled[name] = true;
  }
  if (options.save) {
    const editor = new ManifestEditor(machine, resolved.scope, options.profile ?? DEFAULT_PROFILE);
    // A list replaces the one that it inherits, so it starts from that one, and an empty one may have to stay.
    const { disabled: before = [], extends: parent } = machine.profile(editor.kit, editor.profile);
    const list = enabled ? before.filter((name) => !names.includes(name)) : [...new Set([...before, ...names])];
    const inherits = parent !== undefined && machine.profile(editor.kit, parent).disabled?.length;
    editor.set("disabled", list.length > 0 || inherits ? list : undefined);
  }
  return editOf(machine, resolved.scope, options);
}

export function setShared(machine: MachineDraft, options: EditOptions, shared: boolean): Edit {
  const scopeInstalls = new ScopeInstalls(machine, machine.editedScope({ ...options, project: true }));
  const refs = options.names.length > 0
    ? requireSources(scopeInstalls, options)
    : scopeInstalls.refs.filter(({ added }) => added);
  if (refs.length === 0) {
    const remedy = "`kitbag add SOURCE -p --share` adds and shares one.";
    throw new KitbagError(Exit.refused, "this project has no added sources", { remedy });
  }
  for (const ref of refs) {
    if (!ref.added) {
      const remedy = `Run \`${addLine(ref, scopeInstalls.scope, "--share")}\`.`;
      throw new KitbagError(Exit.usage, `${ref.id} comes with your kit, which teammates do not have`, { remedy });
    }
    ref.added.shared = shared || undefined;
    // Teammates read a shared folder from their own clone, and so does this machine from now on.
    if (shared && ref.location.type === "folder") ref.added.link = true;
    if (shared) machine.relocks.add(addedKey(ref.entry, ref.profile));
  }
  return { scopes: [scopeInstalls.scope] };
}
