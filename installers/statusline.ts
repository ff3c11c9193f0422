import type { Artifact } from "../core/artifact.ts";
import type { Profile } from "../kit/profile.ts";
import { claudeSettingsPath } from "./claude.ts";
import type { Facts } from "./seat.ts";
import { shimCommand } from "./shims.ts";

/** The profile's choices travel as flags, so that drawing the line never has to read a manifest. */
export function statuslineArtifacts(
  { statusline, path }: Profile,
  folder: string,
  owner: string,
  facts: Facts,
): Artifact[] {
  const flags = [
    ...statusline?.segments ? ["--segments", statusline.segments.join(",")] : [],
    ...statusline?.ascii ? ["--ascii"] : [],
  ];
  return [{
    kind: "entry",
    format: "json",
    path: claudeSettingsPath(folder, facts),
    key: ["statusLine"],
    value: { type: "command", command: shimCommand(facts.context, "statusline", ...flags) },
    label: "statusline",
    origin: path,
    owners: [owner],
    grants: true,
  }];
}
