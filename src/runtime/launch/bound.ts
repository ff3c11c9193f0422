import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { Exit, KitbagError, orElse } from "../../base/errors.ts";
import { distinct } from "../../base/lists.ts";
import { absolutePath, shellQuote } from "../../base/paths.ts";
import { bindingsAt } from "../../kit/folders.ts";
import type { Client, Launchable, Survey } from "./client.ts";
import { onlyPrints, type Options } from "./options.ts";

/** The folders that the client will work in, its working folder first. */
function foldersOf(disk: Disk, home: string, start: string, client: Client, { args }: Options): string[] {
  const working = absolutePath(client.workingFolder?.(args) ?? ".", home, start);
  const added = client.addedFolders(args).map((folder) => absolutePath(folder, home, working));
  // A list of folders swallows a prompt that follows it, which may be too long for a path.
  return [working, ...added.filter((folder) => orElse(() => disk.real(folder)))];
}

/** The profile that the folders in which the client will work are bound to. */
export function boundProfile(
  disk: Disk,
  { home, cwd }: Context,
  client: Client,
  options: Options,
  { bindings }: Survey,
  project: string | undefined,
): string | undefined {
  const folders = foldersOf(disk, home, project ?? cwd, client, options);
  const found = folders.flatMap((folder) => bindingsAt(disk, bindings, folder));
  const [first, second] = distinct(found, ({ profile }) => profile);
  if (!first || !second || options.force) return first?.profile;
  const forced = `\`${client.id}-profile ${shellQuote(first.profile)} --force\``;
  if (disk.real(first.folder) === disk.real(second.folder)) {
    throw new KitbagError(Exit.refused, `${first.folder} is bound to both "${first.profile}" and "${second.profile}"`, {
      remedy: `Take it out of one's \`folders\`. Meanwhile: ${forced}`,
    });
  }
  const message = `${first.folder} is bound to "${first.profile}", and ${second.folder} to "${second.profile}"`;
  throw new KitbagError(Exit.refused, message, {
    remedy: `Open one in each session, or run ${forced} if you mean it.`,
  });
}

export function requireBound(
  { id, addedFolders }: Client,
  options: Options,
  bound: string | undefined,
  { name }: Launchable,
): void {
  if (bound === undefined || bound === name || options.force || onlyPrints(options)) return;
  const which = addedFolders(options.args).length > 0 ? "a folder of this session" : "this folder";
  throw new KitbagError(Exit.refused, `${which} is bound to the profile "${bound}", not "${name}"`, {
    remedy: `Run \`${id}-profile ${shellQuote(bound)}\`, or \`${id}-profile ${
      shellQuote(name)
    } --force\` if you mean it.`,
  });
}
