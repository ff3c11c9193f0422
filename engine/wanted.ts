import { defaultFolder } from "../agents/registry.ts";
import type { Artifact } from "../core/artifact.ts";
import type { Notice } from "../core/change.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { agentArtifacts } from "../installers/agent.ts";
import { type Bundle, type Facts, type Seat, sourceOwner } from "../installers/seat.ts";
import { MissingProfile } from "../kit/kit.ts";
import type { Profile } from "../kit/profile.ts";
import { type Install, USER } from "../kit/state.ts";
import { vaultPath } from "../kit/vault.ts";
import { Bundles, profileSources, refuseClashes } from "./bundles.ts";
import { installsOf, profileOwner, recordedProfile } from "./installs.ts";
import type { World } from "./world.ts";

/** What one scope's intent comes to. It is worked out anew by every run. */
export class ScopeContent {
  readonly facts: Facts;
  readonly seats: Seat[] = [];
  readonly installs: Map<string, Install>;
  /** The owners whose input cannot be read, each with the reason. What they installed stays as it is. */
  readonly frozen: Map<string, KitbagError> = new Map();
  readonly #bundles: Bundles;

  constructor(readonly world: World, readonly scope: string) {
    const { disk, context, config } = world;
    const notices: Notice[] = [];
    this.facts = { disk, context, config, root: scope === USER ? undefined : scope, notices };
    this.#bundles = new Bundles(world, notices);
    this.installs = installsOf(world, world.intent(scope), (name, error) => this.#freeze(profileOwner(name), error));
    for (const [slot, install] of this.installs) {
      this.#orFreeze(slot, () => this.#seat(slot, install, recordedProfile(world, world.intent(scope), install)));
    }
  }

  artifacts(): Artifact[] {
    const named = this.world.intent(this.scope).installs;
    // An unreadable profile lists no installers, so what it followed must be known by the profile's own name.
    const followed = (owner: string): string[] => {
      const install = this.installs.get(owner);
      return install && !named[owner] ? [profileOwner(install.profile)] : [];
    };
    return agentArtifacts(this.seats, this.facts).map((artifact) => ({
      ...artifact,
      owners: [...new Set(artifact.owners?.flatMap((owner) => [owner, ...followed(owner)]))],
    }));
  }

  #freeze(owner: string, error: KitbagError): void {
    // A profile that a kit has lost is out of reach, not a mistake in the command.
    this.frozen.set(
      owner,
      error instanceof MissingProfile ? new KitbagError(Exit.unreachable, error.message, error.details) : error,
    );
  }

  #orFreeze<T>(owner: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof KitbagError)) throw error;
      this.#freeze(owner, error);
    }
  }

  #seat(owner: string, install: Install, profile: Profile): void {
    const { world } = this;
    const agent = world.agent(install.installer);
    if (!agent) {
      throw new KitbagError(Exit.unreachable, `the agent "${install.installer}" is no longer declared`, {
        remedy: `Declare it again, or run \`kitbag uninstall ${install.installer}\`.`,
      });
    }
    const choices = world.intent(this.scope).choices[install.profile] ?? {};
    const bundles = profileSources(world, profile, choices)
      .flatMap((use): Bundle | [] => this.#orFreeze(sourceOwner(owner, use.id), () => this.#bundles.load(use)) ?? []);
    refuseClashes(bundles);
    const chosenVault = choices.vault ?? (profile.vault && vaultPath(profile.vault, world.context.home, profile.kit));
    const vault = this.scope === USER ? chosenVault ?? choices.foundVault : undefined;
    this.seats.push({
      agent,
      folder: install.folder ?? defaultFolder(agent, world.context),
      owner,
      bundles,
      vault: vault ? { path: vault, chosen: chosenVault !== undefined } : undefined,
    });
  }
}
