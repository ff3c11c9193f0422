// The prompts and checks of each installed agent. Errors are dropped here: the sync has reported them, and a session
// should still get whatever can be read.
import defer * as tracked from "../../../installers/tracked/context.ts";
import { promptsOf, promptText } from "../../../installers/content/prompts.ts";
import { ruleLayoutOf } from "../../../installers/content/rules/mod.ts";
import { hasContextChannel } from "../../../installers/hook.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { Machine } from "../../engine/machine.ts";
import { ResolvedScope } from "../../engine/resolve.ts";
import { kitFolder, loadProfile } from "../../kit/kit.ts";
import type { Profile } from "../../kit/profile.ts";
import type { InstallBriefing } from "./briefing.ts";

/** Reads the valid keys of a broken profile. Nothing is ever planned from it. */
class LenientMachine extends Machine {
  override profile(kit: string, name: string): Profile {
    const folder = kitFolder(this.context, kit);
    return orElse(() => super.profile(kit, name)) ?? {
      name,
      kit: folder,
      path: folder,
      filesFrom: {},
      // The broken key may be `hooks`, and this hook is running.
      hooks: ["session-start"],
      ...orElse<Profile>(() =>
        loadProfile(this.disk, this.context, kit, name, { agentIds: this.agentIds, onFault() {} })
      ),
    };
  }
}

/** Every scope of a session: as it was planned where that went well, and else as far as it can be read. */
export function readableScopes(context: Context, planned: readonly ResolvedScope[]): ResolvedScope[] {
  const sound = planned.filter(({ frozen }) => frozen.size === 0);
  const machine = new LenientMachine(new Disk(), context);
  return machine.coveredScopes({}).flatMap((scope) =>
    sound.find((resolved) => resolved.scope === scope) ?? orElse(() => new ResolvedScope(machine, scope)) ?? []
  );
}

export function folderOf({ context: { root, disk } }: ResolvedScope, folder: string): string | undefined {
  return root === undefined ? disk.real(folder) : undefined;
}

export function installBriefings(resolved: ResolvedScope): InstallBriefing[] {
  const layout = orElse(() => ruleLayoutOf(resolved.context));
  return [...resolved.agentSources].map(([slot, { agent, folder, profile }]) => {
    const install = resolved.agentInstalls.find(({ owner }) => owner === slot);
    const prompts = install && orElse(() => hasContextChannel(install, resolved.context)) ? promptsOf([install]) : [];
    const read = install && layout ? layout.readBy(install) : [];
    return {
      agent: agent.id,
      folder: folderOf(resolved, folder),
      prompts: prompts.map((prompt) => ({ name: `${prompt.item.name}.md`, text: promptText(prompt) })),
      inRuleFiles: read.filter(({ kind }) => kind === "prompt").map(({ text }) => text),
      vault: install?.vault?.path,
      checks: profile?.checks ?? [],
      personal: resolved.intent.tracked && orElse(() => tracked.personalContext(resolved, resolved.context, slot)),
    };
  });
}
