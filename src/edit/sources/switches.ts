// Switches an item on or off, and a project's source between shared and personal.
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { addLine, commandLine } from "../../engine/commands.ts";
import { type LoadedSource, SourceLoader } from "../../engine/load_sources.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { addedKey } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import type { Item } from "../../sources/item.ts";
import { isCalled } from "../../sources/select.ts";
import { ManifestEditor } from "../kit/manifest_editor.ts";
import { editOf, type EditOptions, requireSources, unknownIn } from "./choices.ts";
import { refuseItemOfPlugin } from "./remove.ts";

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
