import { currentFolder, defaultFolder } from "../../agents/registry.ts";
import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { byText, shellQuote } from "../../base/paths.ts";
import { suggestion } from "../../base/words.ts";
import { folderBindings, ownKits } from "../../engine/bindings.ts";
import { installRecords, recordedProfile } from "../../engine/installs.ts";
import { Machine } from "../../engine/machine.ts";
import { kitFolder, manifestFiles, profileNames } from "../../kit/kit.ts";
import { modeNames } from "../../kit/mode.ts";
import { BUILTIN, DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { loadPresets, type Preset } from "../../kit/presets.ts";
import type { Profile } from "../../kit/profile.ts";
import { requireUsable } from "../../sources/tree.ts";
import { type InstallRecord, recordedProfiles } from "../../state/state.ts";
import type { Client, Launchable, Survey } from "./client.ts";

/** The profiles and presets of this machine. A manifest is read on use, so a broken one stops only its own profile. */
export class Catalog {
  readonly #machine: Machine | undefined;
  readonly #installs = new Map<string, Pick<InstallRecord, "kit" | "folder">>();
  /** The kits that this machine knows, the preferred one first. */
  readonly #kits: string[] = [];
  /** The kit of every recorded profile, whichever agents it has. */
  readonly #recorded = new Map<string, string>();
  /** Where the folder that profiles share was when it was installed. */
  readonly #shared: { folder?: string } | undefined;

  constructor(readonly disk: Disk, readonly context: Context, readonly client: Client, readonly noKit = false) {
    const open = (): Machine => new Machine(disk, context);
    const machine = noKit ? orElse(open) : this.withWayAround(undefined, open);
    if (!machine) return;
    const intent = machine.intent(USER);
    const unreadable: string[] = [];
    const records = installRecords(machine, USER, (profile) => unreadable.push(profile));
    // What writes into the client's folder stands in where the client's own install is missing.
    const beside = machine.installers.filter(({ id, agent }) => agent === client.id && id !== agent);
    for (const { id } of [...beside, client]) {
      for (const install of records.values()) {
        if (install.installer === id) this.#installs.set(install.profile, install);
      }
    }
    for (const [name, { kit, folders }] of Object.entries(intent.follows)) {
      if (unreadable.includes(name) && !this.#installs.has(name)) {
        this.#installs.set(name, { kit, folder: folders[client.id] });
      }
    }
    this.#shared = records.get(client.id) ?? this.#installs.get(DEFAULT_PROFILE);
    if (noKit) return;
    for (const { profile, kit } of recordedProfiles(intent)) if (kit !== BUILTIN) this.#recorded.set(profile, kit);
    this.#kits = ownKits(machine);
    this.#machine = machine;
  }

  /** Adds the way around a kit that cannot be read, so that it never stands between a person and their client. */
  withWayAround<T>(profile: string | undefined, read: () => T): T {
    return orElse(read, (error) => {
      const command = `${this.client.id}-profile ${profile === undefined ? "" : `${shellQuote(profile)} `}--no-kit`;
      throw error.with({ remedy: [...error.remedies, `To start ${this.client.agent.name} meanwhile: \`${command}\``] });
    });
  }

  /** `config set profile`. */
  get usual(): string | undefined {
    return this.#machine?.config.profile;
  }

  /** `default`, then the installed profiles, the folders made by hand, and what brings only a provider. */
  profileNames(): string[] {
    const { disk, context, client } = this;
    const bringsProvider = (name: string): boolean => {
      const manifest = orElse(() => this.#manifest(name));
      const own = manifest?.[client.id];
      return Boolean(manifest && (own?.provider ?? own?.keyCommand) && !client.ownFolder(manifest, context));
    };
    const names = [
      ...this.#installs.keys(),
      ...client.handMade(disk, context.home),
      ...this.#inKits().filter(bringsProvider),
    ];
    return [...new Set([DEFAULT_PROFILE, ...names.sort(byText)])];
  }

  #inKits(): string[] {
    return this.#kits.flatMap((kit) => [...orElse(() => profileNames(this.disk, kitFolder(this.context, kit))) ?? []]);
  }

  /** A manifest that cannot be read stops `strictly`, if it may bind this folder to another account. */
  survey(strictly: boolean): Survey {
    const { disk, context } = this;
    const bindings = this.#machine && folderBindings(this.#machine, (kit, name, error) => {
      const text = orElse(() => disk.text(manifestFiles(disk, kitFolder(context, kit)).get(name) ?? ""));
      if (!strictly || !/\bfolders\b/.test(text ?? "")) return;
      throw error.with({ remedy: [...error.remedies, "It may bind this folder, so name a profile meanwhile."] });
    });
    return {
      bindings: bindings ?? [],
      profiles: [...new Set([DEFAULT_PROFILE, ...this.#installs.keys(), ...this.#inKits()])],
      modes: orElse(() => modeNames(disk, context, this.kitFolderOf(DEFAULT_PROFILE))) ?? [],
    };
  }

  #kitOf(profile: string): string {
    if (this.noKit) return BUILTIN;
    return this.#installs.get(profile)?.kit ?? this.#recorded.get(profile) ?? this.#kits[0] ?? BUILTIN;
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

  #handMadeFolder(name: string): string {
    return `${defaultFolder(this.client.agent, this.context)}-${name}`;
  }

  /** Any folder may be launched by its name, though it is not listed. */
  knows(name: string): boolean {
    return name === DEFAULT_PROFILE || this.#installs.has(name) ||
      !name.includes("/") && this.disk.typeOf(this.#handMadeFolder(name)) === "folder" ||
      profileNames(this.disk, this.kitFolderOf(name)).includes(name);
  }

  /** The profile, other than `default`, whose own folder this is. */
  ownerOf(folder: string): string | undefined {
    const { disk, context, client } = this;
    if (folder === defaultFolder(client.agent, context) || folder === this.#shared?.folder) return undefined;
    return this.profileNames().slice(1).find((name) => {
      const own = this.#ownFolder(name, orElse(() => this.#manifest(name)));
      return own !== undefined && disk.real(own) === disk.real(folder);
    });
  }

  #ownFolder(name: string, manifest: Profile | undefined): string | undefined {
    if (manifest) return this.client.ownFolder(manifest, this.context);
    return name === DEFAULT_PROFILE ? undefined : this.#handMadeFolder(name);
  }

  #sharedFolder(): string {
    const { client: { agent }, context } = this;
    const current = this.#shared ? this.#shared.folder : currentFolder(agent, context);
    return current === undefined || this.ownerOf(current) ? defaultFolder(agent, context) : current;
  }

  unknown(name: string, others: readonly string[] = []): KitbagError {
    const remedy = [
      suggestion(name, [...this.profileNames(), ...others]),
      `\`kitbag new profile ${shellQuote(name)}\` makes it. A prompt of one word goes after --.`,
    ];
    return new KitbagError(Exit.usage, `unknown profile "${name}"`, { remedy });
  }

  profile(name: string): Launchable {
    const { disk, context, client: { id, agent } } = this;
    if (!this.knows(name)) throw this.unknown(name);
    const manifest = this.withWayAround(name, () => this.#manifest(name));
    const { kit = this.kitFolderOf(name), path, claude, codex, secrets, wezterm } = manifest ?? {};
    const own = this.#ownFolder(name, manifest);
    const folder = own ?? this.#sharedFolder();
    const isUsualFolder = (!own || name === DEFAULT_PROFILE) && folder === defaultFolder(agent, context);
    if (!own || name === DEFAULT_PROFILE || disk.typeOf(folder) === "folder") {
      return { name, kit, path, claude, codex, secrets, wezterm, folder, isUsualFolder };
    }
    throw new KitbagError(Exit.usage, `the profile "${name}" has no folder at ${folder}`, {
      remedy: this.noKit
        ? `If its ${id}.dir is elsewhere, run \`${agent.home.variables?.[0]?.name}=THAT-FOLDER command ${id}\`.`
        : `Run \`kitbag install ${id} --profile ${shellQuote(name)} --kit ${shellQuote(kit)}\`.`,
    });
  }

  /** The presets of every known kit. Of two with one name, the one in the profile's kit wins. */
  presets(profile: string): Map<string, Preset> {
    const kits = [...new Set([this.#kitOf(profile), ...this.#kits])].reverse();
    return new Map(kits.flatMap((kit) => [...loadPresets(this.disk, kitFolder(this.context, kit))]));
  }
}
