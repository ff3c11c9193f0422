import { MADE } from "../src/core/origin.ts";
import { claudeFolder } from "../src/agents/claude/profiles.ts";
import { orElse } from "../src/base/errors.ts";
import { isObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import type { Install, InstallContext, Installer } from "./installer.ts";
import { mergedSettings, settingsLayers } from "./native/settings.ts";
import { shimCommand } from "./shims/mod.ts";

/** The profile's choices travel as flags, so that drawing the line never has to read a manifest. */
function entryOf(install: Install, context: InstallContext): Artifact {
  const { profile: { statusline }, folder, slot } = install;
  const flags = [
    ...statusline?.segments ? ["--segments", statusline.segments.join(",")] : [],
    ...statusline?.ascii ? ["--ascii"] : [],
    ...statusline?.color ? ["--color", statusline.color] : [],
  ];
  // A fault in the settings is reported with the rest of them.
  const options = orElse(() => mergedSettings(settingsLayers(install, "claude", context)).statusLine);
  return {
    kind: "entry",
    format: "json",
    path: `${folder}/settings.json`,
    key: ["statusLine"],
    value: { type: "command", ...isObject(options) && options, command: shimCommand(context, "statusline", ...flags) },
    label: "statusline",
    origin: MADE,
    owners: [slot],
    grants: true,
  };
}

/** The line under Claude's prompt. */
export const statusline: Installer = {
  id: "statusline",
  hasOwnSlot: () => true,
  userOnly: true,
  agent: "claude",
  folder: claudeFolder,
  needsShims: (installs) => installs.length > 0,
  artifacts: (installs, context) => installs.map((install) => entryOf(install, context)),
};
