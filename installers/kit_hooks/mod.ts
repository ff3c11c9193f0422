import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { type Notice, orElse } from "../../src/base/errors.ts";
import type { Profile } from "../../src/kit/profile.ts";
import type { InstallContext, Installer } from "../installer.ts";
import { isSourceOwner } from "../owners.ts";
import defer * as hooks from "./hooks.ts";

/** The hooks.json of a profile's kit, if it has one. */
export function kitHooksFile({ kit }: Profile, { disk }: ScopeContext): string | undefined {
  return disk.typeOf(`${kit}/hooks/hooks.json`) ? `${kit}/hooks/hooks.json` : undefined;
}

function hookSets(context: InstallContext): hooks.HookSet[] {
  return context.agentInstalls.flatMap((install) => {
    const { profile } = install;
    const origin = profile && kitHooksFile(profile, context);
    return [
      ...profile && origin ? [hooks.kitSet({ ...install, profile, origin }, context)] : [],
      ...install.sources.flatMap((source) => source.hooks?.length ? hooks.pluginSets(install, source, context) : []),
    ];
  });
}

function warnings(sets: readonly hooks.HookSet[], messagesOf: (set: hooks.HookSet) => string[]): Notice[] {
  const messages = sets.flatMap((set) => orElse(() => messagesOf(set)) ?? []);
  return [...new Set(messages)].map((message) => ({ level: "warning", message }));
}

/** What the agents cannot do. It is said only by an install, or when the hooks change. */
function limits(sets: readonly hooks.HookSet[], context: InstallContext): Notice[] {
  return warnings(sets, (set) => hooks.limitsOf(set, context));
}

/** A kit's `hooks/hooks.json`, and the sources' hooks that were asked for, for every agent that can run them. */
export const kitHooks: Installer = {
  id: "the kit's hooks",
  implicit: true,
  artifacts: (_installs, context) =>
    hookSets(context).flatMap((set) => {
      const owner = set.owners.at(-1) ?? "";
      const source = set.install.sources.find(({ id }) => isSourceOwner(owner, id))?.id;
      const artifacts = orElse(() => hooks.hookArtifacts(set, context), (error) => context.freeze(owner, error)) ?? [];
      // Where no hook arrives, no change would tell of them.
      if (source && artifacts.length === 0) {
        context.sourceNotices.push(...limits([set], context).map((notice) => ({ source, notice })));
      }
      return artifacts;
    }),
  review(changes, context) {
    const entries = changes.filter(({ kind }) => kind === "entry");
    if (entries.length === 0) return [];
    return warnings(hookSets(context), (set) => {
      const own = entries.filter(({ label }) => label === set.label);
      if (own.some(({ action }) => action !== "remove")) return hooks.limitsOf(set, context);
      // A hook that gains a key which the agent lacks shows only as a removal.
      return own.length > 0 ? hooks.omissionsOf(set) : [];
    });
  },
  nextSteps: (context) => limits(hookSets(context), context),
};
