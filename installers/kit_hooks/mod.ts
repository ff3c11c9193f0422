import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { type Notice, orElse } from "../../src/base/errors.ts";
import type { Profile } from "../../src/kit/profile.ts";
import type { InstallContext, Installer } from "../installer.ts";
import { KIT_HOOK } from "../owners.ts";
import defer * as hooks from "./hooks.ts";

/** The hooks.json of a profile's kit, if it has one. No source's is ever read. */
export function kitHooksFile({ kit }: Profile, { disk }: ScopeContext): string | undefined {
  return disk.typeOf(`${kit}/hooks/hooks.json`) ? `${kit}/hooks/hooks.json` : undefined;
}

function installsWithHooks(context: InstallContext): hooks.HookInstall[] {
  return context.agentInstalls.flatMap((install) => {
    const { profile } = install;
    const origin = profile && kitHooksFile(profile, context);
    return profile && origin ? { ...install, profile, origin } : [];
  });
}

const told = new WeakSet<InstallContext>();

/** What the agents cannot do. It is said once in a run, and only by an install or when the hooks change. */
function limits(context: InstallContext): Notice[] {
  if (told.has(context)) return [];
  told.add(context);
  const messages = installsWithHooks(context).flatMap((install) =>
    orElse(() => hooks.limitsOf(install, context)) ?? []
  );
  return [...new Set(messages)].map((message) => ({ level: "warning", message }));
}

/** A kit's `hooks/hooks.json`, for every agent that can run it. */
export const kitHooks: Installer = {
  id: "the kit's hooks",
  implicit: true,
  artifacts: (_installs, context) =>
    installsWithHooks(context).flatMap((install) =>
      orElse(() => hooks.hookArtifacts(install, context), (error) => context.freeze(install.owner, error)) ?? []
    ),
  review: (changes, context) =>
    changes.some(({ label, action, kind }) => action !== "remove" && kind === "entry" && label === KIT_HOOK)
      ? limits(context)
      : [],
  nextSteps: limits,
};
