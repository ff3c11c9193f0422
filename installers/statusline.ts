import { isObject } from "../src/base/json.ts";
import type { Artifact } from "../src/core/artifact.ts";
import type { Profile } from "../src/kit/profile.ts";
import { claudeSettingsPath } from "./claude.ts";
import type { InstallContext } from "./installer.ts";
import { shimCommand } from "./shims/mod.ts";

/** A setting such as `statusLine.padding`, which the statusline's own entry carries. */
export function isStatuslineOption(artifact: Artifact): boolean {
  return artifact.kind === "entry" && artifact.key[0] === "statusLine" && artifact.key[1] !== "command";
}

/** The profile's choices travel as flags, so that drawing the line never has to read a manifest. */
export function statuslineArtifacts(
  { statusline, claude, path }: Profile,
  folder: string,
  owner: string,
  context: InstallContext,
): Artifact[] {
  const flags = [
    ...statusline?.segments ? ["--segments", statusline.segments.join(",")] : [],
    ...statusline?.ascii ? ["--ascii"] : [],
  ];
  const options = claude?.settings?.statusLine;
  return [{
    kind: "entry",
    format: "json",
    path: claudeSettingsPath(folder, context),
    key: ["statusLine"],
    value: {
      type: "command",
      ...isObject(options) && options,
      command: shimCommand(context, "statusline", ...flags),
    },
    label: "statusline",
    origin: path,
    owners: [owner],
    grants: true,
  }];
}
