import { kitHooksFile } from "../../installers/kit_hooks/mod.ts";
import { slotOf } from "../../installers/mod.ts";
import { isSourceOwner, profileOwner, sourceOwner } from "../../installers/owners.ts";
import { Exit, KitbagError } from "../base/errors.ts";
import { unknownName } from "../base/words.ts";
import type { ScopeFlags } from "../engine/machine.ts";
import type { ResolvedScope } from "../engine/resolve.ts";
import { DEFAULT_PROFILE } from "../kit/names.ts";
import { nativeOf, type Profile } from "../kit/profile.ts";
import { freshRenames } from "./add/selection.ts";

export interface InstallOptions extends ScopeFlags {
  installers: readonly string[];
  profile?: string;
  kit?: string;
  vault?: string;
  rename?: Record<string, string>;
  skip?: readonly string[];
  skillBudget?: number | "off";
  cap?: number;
  allowHidden?: boolean;
  force?: boolean;
}

/** Throws for a name in `--skip` or `--rename` that no item has. */
function checkNames(
  { sources, intent }: ResolvedScope,
  { rename, skip = [], profile = DEFAULT_PROFILE }: InstallOptions,
): void {
  const known = sources.all().flatMap((loaded) => loaded.known);
  const unknown = [...freshRenames(rename, intent.choices[profile]?.rename), ...skip].find((name) =>
    !known.includes(name)
  );
  if (unknown !== undefined) {
    throw unknownName("name", unknown, sources.all().flatMap(({ readable }) => readable.map(({ name }) => name)));
  }
}

function comesToNothing(
  { agentInstalls, machine, context }: ResolvedScope,
  profile: Profile,
  slots: readonly string[],
): boolean {
  const { name, vault, hooks, mcp, files } = profile;
  const hasNative = machine.agentIds.some((id) => Object.keys(nativeOf(profile, id)).length > 0);
  // A named Claude profile is worth having for its folder alone.
  const hasFolder = name !== DEFAULT_PROFILE && slots.includes(slotOf("claude", profile));
  if (hasFolder || hasNative || kitHooksFile(profile, context) || (vault ?? hooks ?? mcp ?? files) !== undefined) {
    return false;
  }
  return slots.length > 0 && slots.every((slot) => {
    const install = agentInstalls.find(({ owner }) => owner === slot);
    return install && !install.vault?.chosen && install.hooks.length === 0 &&
      install.sources.every(({ items }) => items.length === 0);
  });
}

/** Throws if a profile or source is unreadable. A fetched source that is out of reach holds up only itself. */
export function verifyInstall(resolved: ResolvedScope, profile: Profile, options: InstallOptions): void {
  const { name } = profile;
  const { installers } = options;
  const slots = [...resolved.records]
    .filter(([, install]) =>
      install.profile === name && (installers.length === 0 || installers.includes(install.installer))
    )
    .map(([slot]) => slot);
  const faults = [...resolved.frozen].filter(([owner]) =>
    owner === profileOwner(name) || slots.some((slot) => owner === slot || owner.startsWith(sourceOwner(slot, "")))
  );
  const isFetched = (owner: string): boolean => resolved.refs.some(({ id, key }) => key && isSourceOwner(owner, id));
  // Without that source, a name cannot be checked, and there may be nothing to install.
  const needsAll = options.skip || options.rename || comesToNothing(resolved, profile, slots);
  for (const [owner, error] of faults) {
    if (needsAll || error.exit !== Exit.unreachable || !isFetched(owner)) throw error;
  }
  checkNames(resolved, options);
  for (const installer of resolved.machine.installers) {
    const isAskedFor = installer.implicit || resolved.installsOf(installer).some(({ slot }) => slots.includes(slot));
    if (isAskedFor) resolved.context.notices.push(...installer.nextSteps?.(resolved.context) ?? []);
  }
  if (options.skip || !comesToNothing(resolved, profile, slots)) return;
  const message = `nothing to install: the profile "${name}" of ${profile.kit} has no skills or rules`;
  throw new KitbagError(Exit.refused, message, {
    cause: "nothing-to-install",
    remedy: "A source holds skills/NAME/SKILL.md and rules/NAME.md, and a profile lists its sources under `sources:`.",
  });
}
