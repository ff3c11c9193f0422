// The profile that a verb writes to when none is named. Other profiles extend `default`, so what is written there from
// a work session would reach every account.
import { currentFolder } from "../../agents/registry.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import type { FollowedProfile } from "../../edit/followed_profile.ts";
import type { Machine } from "../../engine/machine.ts";
import { bindingsAt } from "../../kit/folders.ts";
import { DEFAULT_PROFILE } from "../../kit/names.ts";
import { Catalog } from "./catalog.ts";
import { client as claude } from "./claude/mod.ts";
import { client as codex } from "./codex/mod.ts";
import { folderVariables } from "./environment.ts";

/** A launched session names its profile. One that went around the launcher has only its folder. */
function profileOfSession(catalog: Catalog): string | undefined {
  const { client, context } = catalog;
  const launched = context.env[folderVariables(client).profile];
  if (launched) return catalog.knows(launched) ? launched : undefined;
  return catalog.ownerOf(currentFolder(client.agent, context));
}

function onlyOne(
  names: readonly (string | undefined)[],
  reason: FollowedProfile["reason"],
): FollowedProfile | undefined {
  const [name, other] = distinct(names.filter((each) => each && each !== DEFAULT_PROFILE), String);
  if (other === undefined) return name === undefined ? undefined : { name, reason };
  throw new KitbagError(Exit.usage, `this ${reason} belongs to both "${name}" and "${other}"`, {
    remedy: "Name one with --profile.",
  });
}

/** Returns the session's profile, else the working folder's. It returns nothing where that is `default`. */
export function followedProfile({ disk, context }: Machine): FollowedProfile | undefined {
  const ofClaude = new Catalog(disk, context, claude);
  const ofSession = onlyOne([ofClaude, new Catalog(disk, context, codex)].map(profileOfSession), "session");
  if (ofSession) return ofSession;
  const bindings = bindingsAt(disk, ofClaude.survey(true).bindings, context.cwd);
  return onlyOne(bindings.map(({ profile }) => profile), "folder");
}
