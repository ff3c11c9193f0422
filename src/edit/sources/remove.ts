// Removes a source, a whole plugin or an item.
import { Exit, KitbagError } from "../../base/errors.ts";
import { shellQuote } from "../../base/paths.ts";
import type { LoadedSource } from "../../engine/load_sources.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { addedKey, type SourceRef } from "../../engine/source_refs.ts";
import type { Item } from "../../sources/item.ts";
import { isCalled } from "../../sources/select.ts";
import { isDisabled } from "../../state/state.ts";
import { listedRef } from "../add/record.ts";
import { ManifestEditor } from "../kit/manifest_editor.ts";
import { choose, editOf, type EditOptions, type Installs, sourcesNamed, unknownIn } from "./choices.ts";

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
export function refuseItemOfPlugin({ sources }: ResolvedScope, typed: string, verb: string): void {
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
