// How a verb finds the sources that it was given, and where it records a choice about one.
import { Exit, KitbagError } from "../../base/errors.ts";
import { unknownName } from "../../base/words.ts";
import { addLine } from "../../engine/commands.ts";
import { movedFolders } from "../../engine/installs.ts";
import type { Machine, MachineDraft, ScopeFlags } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import type { SourceRef } from "../../engine/source_refs.ts";
import { DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { sourceId } from "../../sources/location.ts";
import { locate } from "../add/mod.ts";
import { union } from "../add/selection.ts";
import { ManifestEditor, savingHint } from "../kit/manifest_editor.ts";

export type Installs = ScopeInstalls<MachineDraft>;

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

export function sourcesNamed(scopeInstalls: ScopeInstalls, typed: string, profile: string | undefined): SourceRef[] {
  const refs = scopeInstalls.refs.filter((ref) =>
    (profile ?? ref.profile) === ref.profile && namesSource(scopeInstalls.machine, typed, ref)
  );
  const exact = refs.filter(({ id }) => id === typed);
  const named = exact.length > 0 ? exact : refs;
  const ofDefault = named.filter((ref) => ref.profile === DEFAULT_PROFILE);
  return ofDefault.length > 0 ? ofDefault : named;
}

export function unknownIn(
  scopeInstalls: ScopeInstalls,
  what: string,
  typed: string,
  known: readonly string[],
): KitbagError {
  const error = unknownName(what, typed, [...new Set(known)]);
  const isInProject = scopeInstalls.scope === USER && scopeInstalls.machine.coveredScopes({}).length > 1;
  return isInProject ? error.with({ remedy: [...error.remedies, "For this project's, give -p."] }) : error;
}

export function requireSources(scopeInstalls: ScopeInstalls, { names, profile }: EditOptions): SourceRef[] {
  return names.flatMap((typed) => {
    const refs = sourcesNamed(scopeInstalls, typed, profile);
    if (refs.length === 0) throw unknownIn(scopeInstalls, "source", typed, scopeInstalls.refs.map(({ id }) => id));
    return refs;
  });
}

export function editOf(machine: Machine, scope: string, { save, profile = DEFAULT_PROFILE }: EditOptions): Edit {
  return { scopes: [scope], notices: save ? [] : savingHint(machine, scope, profile) };
}

/** What a verb changes of one source: the agents that get it, or one more item to leave out. */
type Choice = { agents: string[] } | { skip: string };

function withChoice(entry: Pick<SourceEntry, "skip">, choice: Choice): Pick<SourceEntry, "agents" | "skip"> {
  return "skip" in choice ? { skip: union(entry.skip, [choice.skip]) } : choice;
}

/** A manifest may list one source several times, each for other agents. */
export function entriesOf({ refs }: Installs, { id, profile }: SourceRef): SourceRef[] {
  return refs.filter((each) => each.id === id && each.profile === profile);
}

/** Records a choice in the added source's entry, in the manifest, or as this machine's exception to the manifest. */
export function choose(installs: Installs, ref: SourceRef, choice: Choice, save?: boolean): void {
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
