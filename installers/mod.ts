import type { Agent } from "../src/agents/agent.ts";
import { BUILT_IN_AGENTS } from "../src/agents/registry.ts";
import type { ProfileName } from "../src/kit/profile.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex/mod.ts";
import { content } from "./content/mod.ts";
import { dsh } from "./dsh.ts";
import { files } from "./files/mod.ts";
import { hook } from "./hook.ts";
import type { Installer } from "./installer.ts";
import { kitHooks } from "./kit_hooks/mod.ts";
import { native } from "./native/mod.ts";
import { plugins } from "./plugins.ts";
import { repository } from "./repository.ts";
import { statusline } from "./statusline.ts";
import { tracked } from "./tracked/mod.ts";
import { wezterm } from "./wezterm/mod.ts";

/** Every installer but the agents that need no code beside their declaration. Artifacts are planned in this order. */
const INSTALLERS: readonly Installer[] = [
  hook,
  content,
  native,
  repository,
  kitHooks,
  plugins,
  claude,
  codex,
  dsh,
  statusline,
  wezterm,
  files,
  tracked,
];

/** The installers of a machine that has these agents. */
export function installersFor(agents: readonly Agent[]): Installer[] {
  const isAgent = (id: string): boolean => agents.some((agent) => agent.id === id);
  const plain = agents.filter(({ id }) => !INSTALLERS.some((installer) => installer.id === id));
  return [
    ...INSTALLERS.map((installer) => isAgent(installer.id) ? { ...installer, agent: installer.id } : installer),
    ...plain.map(({ id }) => ({ id, agent: id })),
  ];
}

/** The names that a declared agent cannot have. */
export const TAKEN_IDS: readonly string[] = INSTALLERS.filter(({ id, implicit }) =>
  !implicit && !BUILT_IN_AGENTS.some((agent) => agent.id === id)
).map(({ id }) => id);

export function slotOf(installer: string, profile: ProfileName): string {
  return INSTALLERS.find(({ id }) => id === installer)?.hasOwnSlot?.(profile)
    ? `${installer}:${profile.name}`
    : installer;
}
