import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { unknownName } from "../../base/nearest.ts";
import type { Notice } from "../../base/notice.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import type { ResolvedScope } from "../../engine/resolve.ts";
import { DEFAULT_PROFILE, profileNames } from "../../kit/kit.ts";
import { USER } from "../../state/state.ts";
import { ownInstructions } from "../import/find_content.ts";
import { ImportScan } from "../import/scan.ts";
import { install } from "../install/edit.ts";
import { hasKit, startKit } from "../shared/kit/new_kit.ts";

export interface InitOptions {
  kit: string;
  apply?: boolean;
  /** The profile that gets the installers that have one slot. */
  profile?: string;
  force?: boolean;
}

function installEveryProfile(machine: MachineDraft, { kit, profile, force }: InitOptions): Edit[] {
  const names = profileNames(machine.disk, kit);
  if (profile !== undefined && !names.includes(profile)) throw unknownName("profile", profile, names);
  const first = profile ?? DEFAULT_PROFILE;
  // A profile with nothing of its own to install is there to be extended.
  const installable = [...names.filter((name) => name === first), ...names.filter((name) => name !== first)].filter(
    (name) => {
      const { installers, files } = machine.profile(kit, name);
      return installers?.length || (files && !names.some((other) => machine.profile(kit, other).extends === name));
    },
  );
  if (installable.length === 0) {
    throw new KitbagError(Exit.refused, `no profile of ${kit} lists installers`, {
      remedy: `Name some, as in \`kitbag install claude codex --kit ${kit}\`.`,
    });
  }
  return installable.map((name) =>
    install(machine, { installers: [], kit, profile: name, force: force && name === first })
  );
}

/** Checks each profile's install. An empty one fails only if all are empty. */
function verifyAll(edits: readonly Edit[], resolved: ResolvedScope): void {
  const empty = edits.flatMap((edit) =>
    orElse(() => edit.verify?.(resolved), (error) => {
      if (error.cause !== "nothing-to-install") throw error;
      return error;
    }) ?? []
  );
  if (empty[0] && empty.length === edits.length) throw empty[0];
}

/** Warns of the user's own instruction files. They cause no conflict, but the kit was most likely made from them. */
function besideTheKit(machine: MachineDraft): Notice[] {
  return ownInstructions(new ImportScan(machine, false)).map((path) => ({
    level: "warning",
    path,
    message: "your own text here loads beside the kit's. `kitbag import` merges it, and equal text then loads once.",
  }));
}

export function init(machine: MachineDraft, options: InitOptions): Edit {
  const { kit, apply } = options;
  if (!hasKit(machine.disk, kit)) startKit(machine, kit, true);
  machine.config.kit = kit;
  const edits = apply ? installEveryProfile(machine, options) : [];
  return {
    scopes: [USER],
    notices: [...edits.flatMap(({ notices = [] }) => notices), ...apply ? besideTheKit(machine) : []],
    announces: () => edits.length > 0,
    verify: (resolved) => verifyAll(edits, resolved),
  };
}
