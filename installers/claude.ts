import { claudeFolder } from "../src/agents/claude/profiles.ts";
import { findOnPath } from "../src/base/context.ts";
import type { Notice } from "../src/base/errors.ts";
import { shellQuote } from "../src/base/paths.ts";
import type { Artifact, Change } from "../src/core/artifact.ts";
import { MADE, type Origin } from "../src/core/origin.ts";
import { parseEnv } from "../src/formats/env.ts";
import { providerFile } from "../src/kit/claude_variables.ts";
import { DEFAULT_PROFILE, USER } from "../src/kit/names.ts";
import type { Profile } from "../src/kit/profile.ts";
import { declaredAt, type Install, type InstallContext, type Installer, profileMarker } from "./installer.ts";

/** The credential in provider.env is the user's, so it stays when the server beside it changes or goes. */
function strandedCredentials(changes: readonly Change[], { disk }: InstallContext): Notice[] {
  return changes.filter(({ subject, diff }) =>
    subject?.kind === "provider" && subject.name === "ANTHROPIC_BASE_URL" && diff?.before !== diff?.after
  )
    .flatMap(({ path, action }) => {
      const variables = parseEnv(disk.text(path) ?? "");
      const name = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((each) => variables.get(each));
      const party = action === "remove" ? "Anthropic" : "the new base URL";
      const message = `a launch now sends its ${name} to ${party}. If it is for another server, delete it first.`;
      return name ? [{ level: "warning", cause: "stranded-credential", path, message }] : [];
    });
}

export function providerOrigin(profile: Profile): Origin & { via: "entry" } {
  return { via: "entry", path: profile.path ?? profile.kit, declared: declaredAt(profile, "claude", "provider") };
}

/** The files by which the launcher knows a profile. */
function profileArtifacts(install: Install): Artifact[] {
  const { profile, folder, slot } = install;
  const { name, claude, wezterm } = profile;
  const common = { owners: [slot], grants: true } as const;
  const provider = Object.entries(claude?.provider ?? {}).map(([key, value]): Artifact => (
    {
      kind: "entry",
      format: "env",
      path: providerFile(folder),
      mode: 0o600,
      key: [key],
      value,
      label: `provider ${key}`,
      subject: { kind: "provider", name: key },
      origin: providerOrigin(profile),
      ...common,
    }
  ));
  const theme = {
    kind: "file",
    path: `${folder}/wezterm-theme`,
    label: "WezTerm theme",
    origin: MADE,
    ...common,
  } as const;
  return [
    ...provider,
    ...wezterm?.theme ? [{ ...theme, content: `${wezterm.theme}\n` }] : [],
    ...name === DEFAULT_PROFILE ? [] : [profileMarker(install)],
  ];
}

/** From a checkout, `claude-profile` is not on PATH yet. We print the step, since we never edit a shell's rc file. */
function launcherHint(context: InstallContext): Notice[] {
  if (context.root !== undefined) return [];
  if (findOnPath(context, "claude-profile") && !context.program.root.includes("/_npx/")) return [];
  const { home, kitbagHome, env } = context;
  const bin = `${shellQuote(kitbagHome)}/bin`;
  const step = env.PATH?.split(":").includes(`${home}/.local/bin`)
    ? `run: mkdir -p ~/.local/bin && ln -sf ${bin}/claude-profile ~/.local/bin/`
    : `add to your shell's profile: export PATH=${bin}:"$PATH"`;
  return [{ level: "info", message: `to get the claude-profile command, ${step}` }];
}

/** What Claude gets beyond any other agent. Each profile has a folder of its own, which the launcher starts it in. */
export const claude: Installer = {
  id: "claude",
  hasOwnSlot: () => true,
  folder: claudeFolder,
  needsShims: (installs, { scope }) => scope === USER && installs.length > 0,
  artifacts: (installs, context) => context.root === undefined ? installs.flatMap(profileArtifacts) : [],
  review: strandedCredentials,
  nextSteps: launcherHint,
};
