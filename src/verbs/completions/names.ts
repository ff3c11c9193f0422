import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { chooseKit } from "../../edit/install.ts";
import { installerIds } from "../../engine/installs.ts";
import { Machine } from "../../engine/machine.ts";
import { kitFolder, profileNames } from "../../kit/kit.ts";
import { modeNames } from "../../kit/mode.ts";
import { DEFAULT_PROFILE, USER } from "../../kit/names.ts";
import { Catalog } from "../../runtime/launch/catalog.ts";
import type { Client } from "../../runtime/launch/client.ts";
import { type Listing, listing } from "../shared/listing.ts";

/** The names on this machine, read when Tab is pressed. */
export class LiveNames {
  readonly #disk = new Disk();

  constructor(readonly context: Context, readonly client: Client) {}

  /** Gives no names for a broken kit: the command, when it runs, says what is wrong. */
  #read(names: (machine: Machine) => Iterable<string>): string[] {
    return orElse(() => [...names(new Machine(this.#disk, this.context))]) ?? [];
  }

  #catalog(): Catalog {
    return new Catalog(this.#disk, this.context, this.client);
  }

  #listed(names: (listed: Listing) => string[]): string[] {
    return this.#read((machine) => names(listing(machine, machine.coveredScopes({}))));
  }

  agents(): string[] {
    return this.#read(({ agents }) => agents.map(({ id }) => id));
  }

  installers(): string[] {
    return this.#read(installerIds);
  }

  /** Those of the kit, installed or not. */
  profiles(kit: string | undefined): string[] {
    return this.#read((machine) => [
      ...profileNames(this.#disk, kitFolder(this.context, chooseKit(machine, kit, USER, DEFAULT_PROFILE))),
      ...kit === undefined ? Object.values(machine.intent(USER).installs).map(({ profile }) => profile) : [],
    ]);
  }

  launchable(): string[] {
    return this.#read(() => this.#catalog().profileNames());
  }

  modes(profile = DEFAULT_PROFILE): string[] {
    return this.#read(() => modeNames(this.#disk, this.context, this.#catalog().kitFolderOf(profile)));
  }

  presets(profile = DEFAULT_PROFILE): string[] {
    return this.#read(() => this.#catalog().presets(profile).keys());
  }

  variables(): string[] {
    return this.#read(({ config }) => Object.keys(config.vars ?? {}));
  }

  sources(): string[] {
    return this.#listed(({ sources }) => sources.map(({ source }) => source));
  }

  items(): string[] {
    return this.#listed(({ items }) => items.map(({ name }) => name));
  }
}
