// Who hears which prompts. A fault stops a sync, but takes from a session only what it makes unreadable.
import { hasContextChannel } from "../../../installers/content/hooks.ts";
import { promptsOf, promptText } from "../../../installers/content/prompts.ts";
import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { KitbagError } from "../../base/errors.ts";
import { World } from "../../engine/machine.ts";
import { ScopeContent } from "../../engine/resolve.ts";
import { kitFolder, loadProfile } from "../../kit/kit.ts";
import type { Profile } from "../../kit/profile.ts";
import type { Audience } from "./briefing.ts";

/** For a step whose fault the sync has already reported. */
function unlessFaulty<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof KitbagError)) throw error;
  }
}

/** Takes what is valid of a broken profile. Nothing is ever planned from it. */
class ForgivingWorld extends World {
  override profile(kit: string, name: string): Profile {
    const folder = kitFolder(this.context, kit);
    return unlessFaulty(() => super.profile(kit, name)) ?? {
      name,
      kit: folder,
      path: folder,
      filesFrom: {},
      // The key that is lost may be the one that asked for this hook.
      hooks: ["session-start"],
      ...unlessFaulty(() => loadProfile(this.disk, this.context, kit, name, () => {})),
    };
  }
}

/** Every scope of a session: as it was planned where that went well, and else as far as it can be read. */
export function readableContents(context: Context, planned: readonly ScopeContent[]): ScopeContent[] {
  const sound = planned.filter(({ frozen }) => frozen.size === 0);
  const world = new ForgivingWorld(new Disk(), context);
  return world.coveredScopes({}).flatMap((scope) =>
    sound.find((content) => content.scope === scope) ?? unlessFaulty(() => new ScopeContent(world, scope)) ?? []
  );
}

export function folderOf({ facts: { root, disk } }: ScopeContent, folder: string): string | undefined {
  return root === undefined ? disk.real(folder) : undefined;
}

export function audiencesOf(content: ScopeContent): Audience[] {
  const layout = unlessFaulty(() => content.layout());
  return [...content.posts].map(([slot, { agent, folder, profile }]) => {
    const seat = content.seats.find(({ owner }) => owner === slot);
    const prompts = seat && unlessFaulty(() => hasContextChannel(seat, content.facts)) ? promptsOf([seat]) : [];
    const read = seat && layout ? layout.readBy(seat) : [];
    return {
      agent: agent.id,
      folder: folderOf(content, folder),
      prompts: prompts.map((prompt) => ({ name: `${prompt.item.name}.md`, text: promptText(prompt) })),
      inRuleFiles: read.filter(({ kind }) => kind === "prompt").map(({ text }) => text),
      vault: seat?.vault?.path,
      checks: profile?.checks ?? [],
    };
  });
}
