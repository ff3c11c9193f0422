import { absolutePath } from "../../base/context.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { tryDecode } from "../../base/text.ts";
import type { Machine } from "../../engine/machine.ts";
import type { Profile } from "../../kit/profile.ts";
import { vaultIn, vaultPath } from "../../kit/vault.ts";
import { USER } from "../../state/state.ts";
import { withRenames } from "../add/selection.ts";
import type { InstallOptions } from "./edit.ts";

function vaultOfClaude({ disk, context }: Machine): string | undefined {
  const folders = [context.env.CLAUDE_CONFIG_DIR || [], "~/.claude"].flat();
  return folders.map((folder) => `${absolutePath(folder, context.home, context.cwd)}/CLAUDE.md`)
    .filter((path) => disk.typeOf(path) === "file")
    .map((path) => vaultIn(tryDecode(disk.bytes(path) ?? new Uint8Array()) ?? "", context.home)).find(Boolean);
}

/** Remembers the flags and the environment of an install, so that no later sync depends on its own. */
export function recordChoices(machine: Machine, scope: string, profile: Profile, options: InstallOptions): void {
  const { home, cwd, env } = machine.context;
  const choices = machine.intent(scope).choices[profile.name] ??= {};
  if (options.vault !== undefined && scope !== USER) {
    throw new KitbagError(Exit.usage, "a project's files are shared, so they hold no vault", {
      remedy: "Give --vault without -p.",
    });
  }
  if (options.vault !== undefined) choices.vault = vaultPath(options.vault, home, cwd);
  if (scope === USER) choices.foundVault = vaultOfClaude(machine) ?? choices.foundVault;
  if (options.rename) choices.rename = withRenames(choices.rename, options.rename);
  // Renaming what was skipped asks for it again.
  const skip = [
    ...choices.skip?.filter((name) => !Object.hasOwn(options.rename ?? {}, name)) ?? [],
    ...options.skip ?? [],
  ];
  choices.skip = skip.length > 0 ? [...new Set(skip)] : undefined;
  choices.hadManifest = profile.path === undefined ? undefined : true;
  if (options.allowHidden) choices.allowHidden = true;
  if (env.KITBAG_INSTALL_INTERNAL === "1") choices.internal = true;
  if (env.GH_HOST) choices.githubHost = env.GH_HOST;
  if (options.cap !== undefined) machine.config.cap = options.cap;
  if (options.skillBudget !== undefined) machine.config.skillBudget = options.skillBudget;
}
