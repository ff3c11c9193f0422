import { claudeFolder } from "../src/agents/claude/profiles.ts";
import { isObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import { claudeSettingsPath } from "./claude.ts";
import type { Install, InstallContext, Installer } from "./installer.ts";
import { shimCommand } from "./shims/mod.ts";

/** The profile's choices travel as flags, so that drawing the line never has to read a manifest. */
function entryOf({ profile: { statusline, claude, path }, folder, slot }: Install, context: InstallContext): Artifact {
  const flags = [
    ...statusline?.segments ? ["--segments", statusline.segments.join(",")] : [],
    ...statusline?.ascii ? ["--ascii"] : [],
  ];
  const options = claude?.settings?.statusLine;
  return {
    kind: "entry",
    format: "json",
    path: claudeSettingsPath(folder, context),
    key: ["statusLine"],
    value: { type: "command", ...isObject(options) && options, command: shimCommand(context, "statusline", ...flags) },
    label: "statusline",
    origin: path,
    owners: [slot],
    grants: true,
  };
}

/** The line under Claude's prompt. */
export const statusline: Installer = {
  id: "statusline",
  slots: "profile",
  userOnly: true,
  agent: "claude",
  folder: claudeFolder,
  needsShims: (installs) => installs.length > 0,
  artifacts: (installs, context) => installs.map((install) => entryOf(install, context)),
};
