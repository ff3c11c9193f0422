import type { Machine } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { USER } from "../../kit/names.ts";
import { untrackedRepositories } from "../../take/untracked.ts";
import type { Listing } from "../shared/listing.ts";

/** Something that a new machine would not get from the kit. */
export interface LocalThing {
  kind:
    | "source"
    | "installer"
    | "disabled"
    | "skipped"
    | "renamed"
    | "vault"
    | "variable"
    | "original"
    | "kept"
    | "untracked"
    | "ignored";
  name: string;
}

function things(kind: LocalThing["kind"], names: Iterable<string>): LocalThing[] {
  return [...new Set(names)].map((name) => ({ kind, name }));
}

function ofScope(machine: Machine, scope: string, listed: Listing): LocalThing[] {
  const scopeInstalls = new ScopeInstalls(machine, scope);
  const { intent, installs } = scopeInstalls;
  const choices = Object.values(intent.choices);
  // A profile's `files` come with any of its installers, listed or not.
  const unlisted = installs.filter(({ installer, profile }) =>
    installer !== "files" && profile.installers &&
    !profile.installers.some((id) => (machine.agent(id)?.id ?? id) === installer)
  );
  const hasOwnHook = intent.hook && installs.some(({ profile }) => !profile.hooks?.includes("session-start"));
  const added = listed.sources.filter((source) => source.scope === scope && source.recordedIn === "machine");
  return [
    ...things("source", added.map(({ source }) => source)),
    ...things("installer", [...unlisted.map(({ slot }) => slot), ...hasOwnHook ? ["hook"] : []]),
    ...things("kept", intent.kept ?? []),
    ...things("untracked", scope === USER ? untrackedRepositories(machine) : []),
    ...things("disabled", Object.keys(intent.disabled)),
    ...things("skipped", choices.flatMap(({ skip = [] }) => skip)),
    ...things("renamed", choices.flatMap(({ rename = {} }) => Object.entries(rename).map((pair) => pair.join("=")))),
    ...things("vault", choices.flatMap(({ vault }) => vault ?? [])),
    // Only the name: a variable is where a secret for a template goes.
    ...things("variable", scope === USER ? Object.keys(machine.config.vars ?? {}) : []),
    ...things("original", Object.values(intent.originals ?? {}).flatMap(Object.keys)),
  ];
}

export function localOnly(machine: Machine, scopes: readonly string[], listed: Listing): LocalThing[] {
  return scopes.flatMap((scope) => ofScope(machine, scope, listed));
}
