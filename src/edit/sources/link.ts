// Gives a source, or an item of the kit, to further agents, or takes it from some.
import { Exit, KitbagError } from "../../base/errors.ts";
import { basename } from "../../base/path.ts";
import { commandLine } from "../../engine/commands.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import type { SourceRef } from "../../engine/source_refs.ts";
import { withOwnList } from "../../formats/own_keys.ts";
import { isCalled } from "../../sources/select.ts";
import { mainFileOf } from "../../sources/skill.ts";
import { agentIds } from "../add/mod.ts";
import { union } from "../add/selection.ts";
import { choose, editOf, type EditOptions, entriesOf, requireSources, sourcesNamed } from "./choices.ts";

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
