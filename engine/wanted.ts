import { defaultFolder } from "../agents/registry.ts";
import type { Artifact } from "../core/artifact.ts";
import type { Notice } from "../core/change.ts";
import { Exit, KitbagError } from "../core/errors.ts";
import { byText } from "../core/paths.ts";
import { agentArtifacts } from "../installers/agent.ts";
import { claudeArtifacts } from "../installers/claude.ts";
import { type Bundle, type Facts, type Seat, sourceOwner } from "../installers/seat.ts";
import { shimArtifacts } from "../installers/shims.ts";
import { statuslineArtifacts } from "../installers/statusline.ts";
import { weztermArtifacts, weztermFolder } from "../installers/wezterm.ts";
import { claudeFolder } from "../kit/claude_folder.ts";
import { MissingProfile } from "../kit/kit.ts";
import type { Profile } from "../kit/profile.ts";
import { type Install, type ScopeIntent, USER } from "../kit/state.ts";
import { vaultPath } from "../kit/vault.ts";
import { Bundles, profileSources, refuseClashes } from "./bundles.ts";
import { installsOf, isPerProfile, profileOwner, recordedProfile } from "./installs.ts";
import type { World } from "./world.ts";

/** An install whose profile could be read. */
export interface Active extends Omit<Install, "profile"> {
  slot: string;
  profile: Profile;
  folder: string;
}

/** What one scope's intent comes to. It is worked out anew by every run. */
export class ScopeContent {
  readonly facts: Facts;
  readonly intent: ScopeIntent;
  readonly installs: Map<string, Install>;
  readonly active: Active[] = [];
  readonly seats: Seat[] = [];
  /** The owners whose input cannot be read, each with the reason. What they installed stays as it is. */
  readonly frozen: Map<string, KitbagError> = new Map();
  readonly #bundles: Bundles;

  constructor(readonly world: World, readonly scope: string) {
    const { disk, context, config } = world;
    const notices: Notice[] = [];
    this.facts = { disk, context, config, root: scope === USER ? undefined : scope, notices };
    this.intent = world.intent(scope);
    this.#bundles = new Bundles(world, notices);
    this.installs = installsOf(world, this.intent, (name, error) => this.#freeze(profileOwner(name), error));
    // In name order, so that the order of installing leaves no trace on the disk.
    for (const [slot, install] of [...this.installs].sort(([a], [b]) => byText(a, b))) {
      this.#orFreeze(slot, () => this.#activate(slot, install));
    }
  }

  artifacts(): Artifact[] {
    const callers = this.active.filter(({ installer }) => isPerProfile(installer)).map(({ slot }) => slot);
    const artifacts = [
      ...agentArtifacts(this.seats, this.facts),
      ...this.active.flatMap((active) => this.#ownArtifacts(active)),
      ...this.scope === USER && callers.length > 0 ? shimArtifacts(this.facts, callers) : [],
    ];
    // An unreadable profile lists no installers, so what it followed must be known by the profile's own name.
    const followed = (owner: string): string[] => {
      const install = this.installs.get(owner);
      return install && !this.intent.installs[owner] ? [profileOwner(install.profile)] : [];
    };
    return artifacts.map((artifact) => ({
      ...artifact,
      owners: [...new Set(artifact.owners?.flatMap((owner) => [owner, ...followed(owner)]))],
    }));
  }

  #ownArtifacts({ installer, profile, folder, slot }: Active): Artifact[] {
    if (installer === "claude") return claudeArtifacts(profile, folder, slot, this.facts);
    if (this.scope !== USER) return [];
    if (installer === "statusline") return statuslineArtifacts(profile, folder, slot, this.facts);
    if (installer !== "wezterm") return [];
    // One WezTerm shows every profile, so each adds its schemes, and the installing profile has the last word.
    const profiles = [...this.active.map((each) => each.profile), profile];
    return weztermArtifacts(
      this.facts,
      Object.assign({}, ...profiles.map(({ wezterm }) => wezterm?.schemes)),
      slot,
      folder,
    );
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

  #folderOf({ installer, folder }: Install, profile: Profile): string {
    const { context } = this.world;
    if (isPerProfile(installer)) return claudeFolder(context, profile, folder);
    if (installer === "wezterm") return folder ?? weztermFolder({ ...context, env: {} });
    const agent = this.world.agent(installer);
    if (agent) return folder ?? defaultFolder(agent, context);
    throw new KitbagError(Exit.unreachable, `the agent "${installer}" is no longer declared`, {
      remedy: `Declare it again, or run \`kitbag uninstall ${installer}\`.`,
    });
  }

  #activate(slot: string, install: Install): void {
    const { world, intent } = this;
    const profile = recordedProfile(world, intent, install);
    const folder = this.#folderOf(install, profile);
    const agent = world.agent(install.installer);
    if (agent) {
      const choices = intent.choices[install.profile] ?? {};
      const bundles = profileSources(world, profile, choices)
        .flatMap((use): Bundle | [] => this.#orFreeze(sourceOwner(slot, use.id), () => this.#bundles.load(use)) ?? []);
      refuseClashes(bundles);
      const chosen = choices.vault ?? (profile.vault && vaultPath(profile.vault, world.context.home, profile.kit));
      const vault = this.scope === USER ? chosen ?? choices.foundVault : undefined;
      this.seats.push({
        agent,
        folder,
        owner: slot,
        bundles,
        vault: vault ? { path: vault, chosen: chosen !== undefined } : undefined,
      });
    }
    this.active.push({ ...install, slot, profile, folder });
  }
}
