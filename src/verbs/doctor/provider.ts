// The launcher's own checks, without a launch. No key command runs.
import { KitbagError } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import type { Profile } from "../../kit/profile.ts";
import { guardCredential, settingsNotices } from "../../runtime/launch/guard.ts";
import { loadProvider } from "../../runtime/launch/provider.ts";
import { settingsFile, settingsOf } from "../../runtime/launch/settings.ts";
import type { Subject } from "./model.ts";
import { findingOf, type Probe } from "./probe.ts";
import { edit } from "./wording.ts";

export function checkProvider(
  probe: Probe,
  { folder, profile: name = "" }: Subject,
  profile: Profile | undefined,
): void {
  const context = probe.context;
  const { disk } = context;
  const isClaudesDefault = folder === `${context.home}/.claude`;
  const notices: Notice[] = [];
  try {
    const provider = loadProvider(
      disk,
      context.kitbagHome,
      { name, kit: "", path: undefined, ...profile, folder, isClaudesDefault },
      notices,
    );
    const settings = settingsOf(disk, context, folder, context.cwd).filter(({ path }) => !probe.broken.has(path));
    const state = settingsFile(disk, `${isClaudesDefault ? context.home : folder}/.claude.json`);
    guardCredential(disk, provider, folder, state, settings, provider ? {} : context.env);
    notices.push(...settingsNotices(settings, provider, provider?.variables ?? {}));
  } catch (error) {
    if (!(error instanceof KitbagError)) throw error;
    if (!probe.broken.has(error.details.path ?? "")) probe.report({ ...findingOf(error), code: "provider" });
  }
  for (const { level, path = folder, message } of notices) {
    const [reason = message, command] = message.replace("this launch's own", "the profile's provider.env").split(
      / (?=Run `)/,
    );
    probe.report({
      level: level === "info" ? "note" : "problem",
      code: "provider",
      path,
      reason: reason.replace(/\.$/, ""),
      remedy: command ?? edit(path, "Unless that is meant, change it"),
    });
  }
}
