import { claudeFolder, profileFolders } from "../../agents/claude/profiles.ts";
import { claude } from "../../agents/declarations/claude.ts";
import { currentFolder } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { byText, shellQuote } from "../../base/paths.ts";
import { unknownName } from "../../base/words.ts";
import { installRecords, recordedProfile } from "../../engine/installs.ts";
import { Machine } from "../../engine/machine.ts";
import { kitFolder, profileNames } from "../../kit/kit.ts";
import { BUILTIN, DEFAULT_PROFILE } from "../../kit/names.ts";
import { loadPresets, type Preset } from "../../kit/presets.ts";
import type { Profile } from "../../kit/profile.ts";
import { requireUsable } from "../../sources/tree.ts";
import { type InstallRecord, USER } from "../../state/state.ts";

/** A profile that can be launched. One made by hand has no manifest, and so no `path`. */
export interface Launchable extends Pick<Profile, "name" | "kit" | "path" | "claude"> {
  folder: string;
  /** `default` in ~/.claude. Naming that folder would make Claude look for its login elsewhere. */
  isClaudesDefault: boolean;
}

/** Adds the way around a kit that cannot be read, so that it never stands between a person and Claude. */
export function withWayAround<T>(profile: string | undefined, read: () => T): T {
  return orElse(read, (error) => {
    const command = `claude-profile ${profile === undefined ? "" : `${shellQuote(profile)} `}--no-kit`;
    throw error.with({ remedy: [...error.remedies, `To start Claude meanwhile: \`${command}\``] });
  });
}

/** The profiles and presets of this machine. A manifest is read on use, so a broken one stops only its own profile. */
export class Catalog {
  readonly #machine: Machine | undefined;
  readonly #installs = new Map<string, Pick<InstallRecord, "kit" | "folder">>();
  /** The kits that this machine knows, the preferred one first. */
  readonly #kits: string[] = [];

  constructor(readonly disk: Disk, readonly context: Context, readonly noKit = false) {
    const open = (): Machine => new Machine(disk, context);
    const machine = noKit ? orElse(open) : withWayAround(undefined, open);
    if (!machine) return;
    const intent = machine.intent(USER);
    const unreadable: string[] = [];
    const installs = [...installRecords(machine, intent, (profile) => unreadable.push(profile)).values()];
    // The statusline's install stands in where Claude's own is missing.
    for (const id of ["statusline", claude.id]) {
      for (const install of installs) if (install.installer === id) this.#installs.set(install.profile, install);
    }
    for (const [name, { kit, folders }] of Object.entries(intent.follows)) {
      if (unreadable.includes(name) && !this.#installs.has(name)) {
        this.#installs.set(name, { kit, folder: folders[claude.id] });
      }
    }
    if (noKit) return;
    const recorded = [...this.#installs.values(), ...installs, ...Object.values(intent.follows)].map(({ kit }) => kit);
    const ownKits = new Set(recorded.filter((kit) => kit !== BUILTIN));
    this.#kits = [...new Set([...machine.config.kit ? [machine.config.kit] : [], ...ownKits])];
    this.#machine = machine;
  }

  /** `default`, then the installed profiles and the folders made by hand. */
  profileNames(): string[] {
    const handMade = profileFolders(this.disk, this.context.home).filter(({ use }) => use !== "foreign")
      .map(({ name }) => name);
    return [...new Set([DEFAULT_PROFILE, ...[...this.#installs.keys(), ...handMade].sort(byText)])];
  }

  #kitOf(profile: string): string {
    return this.noKit ? BUILTIN : this.#installs.get(profile)?.kit ?? this.#kits[0] ?? BUILTIN;
  }

  /** Where a profile's modes are. */
  kitFolderOf(profile: string): string {
    return kitFolder(this.context, this.#kitOf(profile));
  }

  #manifest(name: string): Profile | undefined {
    const [machine, kit] = [this.#machine, this.#kitOf(name)];
    if (!machine) return undefined;
    if (this.#installs.has(name)) return recordedProfile(machine, machine.intent(USER), { kit, profile: name });
    if (kit !== BUILTIN) requireUsable(this.disk, kit, "kit");
    return profileNames(this.disk, this.kitFolderOf(name)).includes(name) ? machine.profile(kit, name) : undefined;
  }

  profile(name: string): Launchable {
    const { disk, context } = this;
    const install = this.#installs.get(name);
    // Any folder may be launched by its name, though it is not listed.
    const isKnown = name === DEFAULT_PROFILE || install !== undefined ||
      !name.includes("/") && disk.typeOf(claudeFolder({ name }, undefined, context)) === "folder";
    if (!isKnown && !profileNames(disk, this.kitFolderOf(name)).includes(name)) {
      throw unknownName("profile", name, this.profileNames());
    }
    const profile: Profile = withWayAround(name, () => this.#manifest(name)) ??
      { name, kit: this.kitFolderOf(name), path: undefined, filesFrom: {} };
    const folder = claudeFolder(profile, install ? install.folder : currentFolder(claude, context), context);
    if (name === DEFAULT_PROFILE || disk.typeOf(folder) === "folder") {
      const isClaudesDefault = name === DEFAULT_PROFILE && folder === `${context.home}/.claude`;
      return { name, kit: profile.kit, path: profile.path, claude: profile.claude, folder, isClaudesDefault };
    }
    throw new KitbagError(Exit.usage, `the profile "${name}" has no folder at ${folder}`, {
      remedy: this.noKit
        ? "If its claude.dir is elsewhere, run `CLAUDE_CONFIG_DIR=THAT-FOLDER claude`."
        : `Run \`kitbag install claude --profile ${shellQuote(name)} --kit ${shellQuote(profile.kit)}\`.`,
    });
  }

  /** The presets of every known kit. Of two with one name, the one in the profile's kit wins. */
  presets(profile: string): Map<string, Preset> {
    const kits = [...new Set([this.#kitOf(profile), ...this.#kits])].reverse();
    return new Map(kits.flatMap((kit) => [...loadPresets(this.disk, kitFolder(this.context, kit))]));
  }
}
