import { abbreviateHome } from "../../src/base/paths.ts";
import { type KitbagError, orElseLater } from "../../src/base/errors.ts";
import type { Artifact } from "../../src/core/artifact.ts";
import type { Profile } from "../../src/kit/profile.ts";
import { type InstallContext, type Installer } from "../installer.ts";
import { profileWideOwner } from "../owners.ts";

/** An inherited entry is left to the profile that declares it, if that is installed too. */
async function dotfilesOf(profile: Profile, context: InstallContext): Promise<Artifact[]> {
  const { applies, DotfileEntry } = await import("./entry.ts");
  const artifacts: Artifact[] = [];
  for (const [destination, entries] of Object.entries(profile.files ?? {})) {
    const declarer = profile.filesFrom[destination] ?? profile.name;
    if (declarer !== profile.name && context.profiles.has(declarer)) continue;
    for (const entry of entries.filter((each) => applies(each, profile, context))) {
      artifacts.push(...await new DotfileEntry(destination, entry, profile, context).artifacts());
    }
  }
  return artifacts.map((each) => ({
    label: "dotfile",
    subject: { kind: "file", name: abbreviateHome(each.path, context.home) },
    ...each,
    owners: [profileWideOwner(profile.name)],
    grants: true,
  }));
}

/** Ordinary dotfiles. They come with any installer of their profile, so its own name is for a profile that has no other. */
export const files: Installer = {
  id: "files",
  hasOwnSlot: () => true,
  userOnly: true,
  async artifacts(_installs, context) {
    const artifacts: Artifact[][] = [];
    for (const profile of context.root === undefined ? context.profiles.values() : []) {
      const freeze = (error: KitbagError): void => context.freeze(profileWideOwner(profile.name), error);
      if (profile.files) artifacts.push(await orElseLater(dotfilesOf(profile, context), freeze) ?? []);
    }
    return artifacts.flat();
  },
};
