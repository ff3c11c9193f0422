// The launcher's own checks, without a launch. No key command runs.
import { edit } from "../agents/loading/findings.ts";
import { type AgentView, findingOf } from "../agents/loading/view.ts";
import { type Notice, orElse } from "../base/errors.ts";
import type { Profile } from "../kit/profile.ts";
import { inheritanceOf } from "../runtime/launch/claude/account.ts";
import { guardCredential, guardWithheldKey, settingsNotices } from "../runtime/launch/claude/guard.ts";
import { checkCommandsParty } from "../runtime/launch/claude/party.ts";
import { loadProvider } from "../runtime/launch/claude/provider.ts";
import { settingsOf, stateFile } from "../runtime/launch/claude/settings.ts";
import type { ExaminedHome } from "./model.ts";

export function checkProvider(
  view: AgentView,
  { folder, profile: name = "" }: ExaminedHome,
  profile: Profile | undefined,
): void {
  const { context, context: { disk } } = view;
  const isUsualFolder = folder === `${context.home}/.claude`;
  const notices: Notice[] = [];
  orElse(() => {
    const launchable = { name, kit: "", path: undefined, ...profile, folder, isUsualFolder };
    const provider = loadProvider(disk, launchable, notices);
    if (provider) checkCommandsParty(disk, context.kitbagHome, launchable, provider);
    const settings = settingsOf(disk, context, folder, context.cwd).filter(({ path }) => !view.broken.has(path));
    const state = stateFile(disk, context, launchable);
    const { inherited, withheld } = inheritanceOf({ disk, context, profile: launchable }, provider);
    if (!provider?.credential) guardWithheldKey(settings, withheld, context, folder);
    guardCredential(disk, provider, folder, state, settings, inherited);
    notices.push(...settingsNotices(settings, provider, provider?.variables ?? {}, "the profile's provider.env"));
  }, (error) => {
    if (!view.broken.has(error.details.path ?? "")) view.report({ ...findingOf(error), code: "provider" });
  });
  for (const { level, path = folder, message, remedy } of notices) {
    const fault = { path, reason: message, remedy: remedy?.text ?? edit(path, "Unless that is meant, change it") };
    view.report({ level: level === "info" ? "note" : "problem", code: "provider", ...fault });
  }
}
