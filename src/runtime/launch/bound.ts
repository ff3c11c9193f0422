import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath, shellQuote } from "../../base/paths.ts";
import { bindingsAt } from "../../kit/folders.ts";
import type { Launchable, Survey } from "./catalog.ts";
import type { Client } from "./client.ts";
import { onlyPrints, type Options } from "./options.ts";

/** The profile that the folder in which the client will work is bound to. */
export function boundProfile(
  disk: Disk,
  { home, cwd }: Context,
  client: Client,
  options: Options,
  { bindings }: Survey,
  project: string | undefined,
): string | undefined {
  const folder = absolutePath(client.workingFolder?.(options.args) ?? ".", home, project ?? cwd);
  const [first, second] = bindingsAt(disk, bindings, folder);
  if (!first || !second || options.force) return first?.profile;
  throw new KitbagError(Exit.refused, `${first.folder} is bound to both "${first.profile}" and "${second.profile}"`, {
    remedy: `Take it out of one's \`folders\`. Meanwhile: \`${client.id}-profile ${
      shellQuote(first.profile)
    } --force\``,
  });
}

export function requireBound({ id }: Client, options: Options, bound: string | undefined, { name }: Launchable): void {
  if (bound === undefined || bound === name || options.force || onlyPrints(options)) return;
  throw new KitbagError(Exit.refused, `this folder is bound to the profile "${bound}", not "${name}"`, {
    remedy: `Run \`${id}-profile ${shellQuote(bound)}\`, or \`${id}-profile ${
      shellQuote(name)
    } --force\` if you mean it.`,
  });
}
